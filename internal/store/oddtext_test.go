package store

import (
	"crypto/rand"
	"testing"
)

func TestAnIDThatIsNoTextIsLikeAnyOther(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.create("chk")
	for _, id := range []string{"chk\x00", "chk\xff\xfe, in Latin-1 \xe9"} {
		_, byID := r.Checkout(ctx, id)
		_, byOrder := r.CheckoutOfOrder(ctx, id)
		_, byLink := r.CheckoutOfLink(ctx, id)
		_, byConversation := r.CheckoutOfConversation(ctx, Conversation{id, id})
		_, lease := r.Lease(ctx, id, minute(1))
		for _, err := range []error{byID, byOrder, byLink, byConversation, lease} {
			wantError(t, err, ErrNotFound)
		}

		// These ids are the shop's and the PSP's, and money hangs on them.
		reference := rand.Text()
		r.create(reference, &Attempt{Reference: reference, ChargeID: id, ShopOrderID: id, Payments: []Payment{{ID: id, Amount: 1999}}})
		equal(t, r.get(reference).Attempts[0].Payments[0].Amount, 1999)
		check(t, r.Wake(ctx, SubjectCharge, id))
		woken := queued[WakeJob](r)
		equal(t, woken[len(woken)-1].Reference, reference)
	}
}

// incompressible matters because PostgreSQL compresses what it indexes.
func incompressible(length int) (text string) {
	for len(text) < length {
		text += rand.Text()
	}
	return text[:length]
}

func TestTheLongestNamesFitAnIndex(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	const longestHost, longestKey, longestURL = 253, len("key ") + 255, 2048
	r.Shop = r.db.Shop(incompressible(longestHost))
	// The second is a URL all of whose characters were escaped.
	for _, length := range []int{longestIndexed, len("anonymous ") + 3*longestURL} {
		owner := incompressible(length)
		asked := &Claim{Owner: owner, Operation: incompressible(64), Keys: []string{incompressible(longestKey)}, Reply: &Reply{Status: 201, Body: []byte("done")}}
		conversation := Conversation{owner, incompressible(255)}
		c := &Checkout{ID: rand.Text(), Owner: owner}
		check(t, r.Commit(ctx, c, Commit{Claim: asked, Conversation: conversation}))
		r.wantReplay(asked, "done")
		id, err := r.CheckoutOfConversation(ctx, conversation)
		check(t, err)
		equal(t, id, c.ID)
		equal(t, r.get(c.ID).Owner, owner)

		asked.Owner = owner[:length-1] + "/"
		r.wantReplay(asked, "")
	}
}
