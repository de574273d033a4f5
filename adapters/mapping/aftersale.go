package mapping

import (
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

var invoiceFields = []expression.Field[commerce.Invoice]{
	expression.TextField("access_key", func(i *commerce.Invoice) *string { return &i.AccessKey }).Stated(),
	expression.TextField("danfe_url", func(i *commerce.Invoice) *string { return &i.DANFEURL }),
	expression.TextField("xml_url", func(i *commerce.Invoice) *string { return &i.XMLURL }),
	expression.TimeField("issued_at", func(i *commerce.Invoice) *time.Time { return &i.IssuedAt }),
}

var returnedItemFields = []expression.Field[commerce.Item]{
	expression.TextField("id", func(i *commerce.Item) *string { return &i.ID }).Required(),
	expression.IntegerField("quantity", func(i *commerce.Item) *int { return &i.Quantity }).Required(),
}

var returnStatuses = []commerce.ReturnStatus{commerce.ReturnPending, commerce.ReturnCompleted, commerce.ReturnFailed}

var returnFields = []expression.Field[commerce.Return]{
	expression.TextField("id", func(r *commerce.Return) *string { return &r.ID }).Required(),
	expression.ChoiceField("status", returnStatuses, func(r *commerce.Return) *commerce.ReturnStatus { return &r.Status }).Required(),
	expression.TextField("reason", func(r *commerce.Return) *string { return &r.Reason }),
	expression.ListField("items", returnedItemFields, func(r *commerce.Return) *[]commerce.Item { return &r.Items }),
	expression.TextField("shipping_code", func(r *commerce.Return) *string { return &r.ShippingCode }),
	expression.TextField("carrier", func(r *commerce.Return) *string { return &r.Carrier }),
	expression.TimeField("deadline", func(r *commerce.Return) *time.Time { return &r.Deadline }),
}
