package vendure

import "testing"

// Allocated is how many units of a variant are set aside for orders.
func (s *Server) Allocated(t testing.TB, variantID string) int {
	t.Helper()
	var reply struct{ ProductVariant struct{ StockAllocated int } }
	s.Admin(t, `query($id: ID!) { productVariant(id: $id) { stockAllocated } }`, object{"id": variantID}, &reply)
	return reply.ProductVariant.StockAllocated
}

// LeaveInStock makes it so that a variant has this many units that no order has.
func (s *Server) LeaveInStock(t testing.TB, variantID string, units int) {
	t.Helper()
	s.UpdateVariant(t, variantID, object{"stockOnHand": s.Allocated(t, variantID) + units})
}

// UpdateVariant sets members of an UpdateProductVariantInput.
func (s *Server) UpdateVariant(t testing.TB, variantID string, changes map[string]any) {
	t.Helper()
	changes["id"] = variantID
	s.mutate(t, `mutation($input: UpdateProductVariantInput!) { updateProductVariant(input: $input) { id } }`, object{"input": changes})
}
