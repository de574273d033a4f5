package e2e

import "testing"

func TestAnEbookBesideCoffeeIsNotShipped(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.start()
	p := s.newPlatform()
	id := p.create(with(coffeeByPAC, object{"line_items": []object{line("ebook", 1), line("cafe-500g", 1)}})).
		expect("status", "ready_for_complete", "fulfillment/methods/0/line_item_ids/*", "li_2").text("id")
	s.pay(p.complete(id))
	p.awaitWebhook(1).expect("fulfillment/expectations/*/method_type", "shipping digital", "fulfillment/expectations/1/line_items/*/id", "li_1")
}
