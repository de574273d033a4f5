package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func measurePayments(l *lab) error { return l.payOn(l.newDatabase()) }

// payOn makes purchases one at a time, at the address to which the bank calls back.
func (l *lab) payOn(database string) error {
	s, err := l.start(func(s *server) (string, error) {
		s.url = l.URLs.Gateway
		return l.configuration(s, database)
	})
	if err != nil {
		return err
	}
	g, err := l.meet(s)
	if err != nil {
		return err
	}
	before, err := cpuOf(s.process.Process.Pid)
	if err != nil {
		return err
	}
	waits := make([]time.Duration, max(l.requests/40, 1))
	for i := range waits {
		if waits[i], err = l.purchase(g); err != nil {
			return err
		}
	}
	after, err := cpuOf(s.process.Process.Pid)
	slices.Sort(waits)
	fmt.Printf("From the payment to the platform's verified webhook, in %d purchases: median %s, slowest %s. CPU for each purchase, with its first polls: %s.\n\n",
		len(waits), millis(median(waits)), millis(slices.Max(waits)), millis((after-before)/time.Duration(len(waits))))
	return err
}

func (l *lab) purchase(g gateway) (wait time.Duration, _ error) {
	c, err := g.buyer.Write(l.ctx, http.MethodPost, "/checkout-sessions", basket{items: []commerce.Item{{ID: "ebook", Quantity: 1}}}.checkout())
	if err != nil {
		return 0, err
	}
	pix := object{"payment": object{"instruments": []object{{"id": "pix", "handler_id": g.shop.PixHandlerID, "type": "pix"}}}}
	if c, err = g.buyer.Write(l.ctx, http.MethodPost, "/checkout-sessions/"+c.ID+"/complete", pix); err != nil {
		return 0, err
	}
	paid := time.Now()
	if _, err := fetch(l.URLs.Bank+"/control/pay", object{"copia_e_cola": c.PixCode()}); err != nil {
		return 0, err
	}
	select {
	case order := <-g.buyer.Webhooks:
		if order.CheckoutID != c.ID {
			return 0, errors.New("the webhook is of another checkout")
		}
		return time.Since(paid), nil
	case <-time.After(30 * time.Second):
		return 0, errors.Join(errors.New("no webhook came"), g.buyer.Rejection())
	}
}
