package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
)

// readInput lays the input file over the saved checkout, and the command line over both.
func (s *session) readInput(op operation.Operation) error {
	c := &s.saved.Checkout
	placedAs := c.Purchase
	if op.Name == adapters.OpCancel {
		c.Payment = nil // The gateway cancels only what the shop has taken no payment for.
	}
	if s.InputFile != "" {
		content, err := os.ReadFile(s.InputFile)
		if err != nil {
			return fmt.Errorf("reading the input: %w", err)
		}
		file, err := source.Parse(s.InputFile, content)
		if err != nil {
			return err
		}
		if c.Read(file.Root); file.Err() != nil {
			return file.Err()
		}
	}
	c.Reference = cmp.Or(s.Reference, c.Reference)
	takesBasket := slices.Contains([]adapters.Operation{operation.Quote, adapters.OpPlace, adapters.OpHandOver}, op.Name)
	switch {
	case takesBasket && s.saved.Placed:
		return fmt.Errorf("%s belongs to an order that is, or may be, placed already; go on with find, order, mark_paid or cancel, or name a new file", s.StateFile)
	case takesBasket:
		return s.readBasket(op)
	case s.Coupons != nil || s.Shipping != "":
		return fmt.Errorf("%s takes no --coupon and no --shipping", op.Name)
	}
	if err := s.readArguments(op); err != nil {
		return err
	}
	if s.saved.Placed && (c.Reference != placedAs.Reference || c.OrderID != cmp.Or(placedAs.OrderID, c.OrderID)) {
		return fmt.Errorf("%s belongs to another order; leave out --state, or the order's id and reference", s.StateFile)
	}
	return nil
}

func (s *session) readBasket(op operation.Operation) error {
	c := &s.saved.Checkout
	if len(s.Arguments) > 0 {
		c.Basket.Items = nil
	}
	for _, argument := range s.Arguments {
		id, quantity := argument, "1"
		if i := strings.LastIndex(argument, "="); i >= 0 {
			id, quantity = argument[:i], argument[i+1:]
		}
		if err := c.AddItem(id, quantity); err != nil {
			return err
		}
	}
	if s.Coupons != nil {
		c.Basket.Coupons = s.Coupons
	}
	c.Basket.ShippingOption = cmp.Or(s.Shipping, c.Basket.ShippingOption)
	if op.Name == adapters.OpPlace {
		c.Pay() // For the check; placing decides again once there is a total.
	}
	return nil
}

func (s *session) readArguments(op operation.Operation) error {
	c, given := &s.saved.Checkout, len(s.Arguments)
	if (op.Name == adapters.OpMarkPaid || op.Name == adapters.OpRecordRefund) && c.Payment == nil && c.Quoted {
		c.Pay()
	}
	switch {
	case op.Name == adapters.OpFind && !s.saved.Placed && s.Reference == "" && s.InputFile == "":
		return errors.New("find needs the --state of a place, or a --reference")
	case op.Name == adapters.OpFindHandOver && len(c.Basket.Items) == 0 && s.Reference == "" && s.InputFile == "":
		return errors.New("find_handed_over needs the --state of a hand_over, or a --reference")
	case given == 0:
	case op.Name == adapters.OpSearch:
		c.Query.Words = br.SearchWords(strings.Join(s.Arguments, " "))
	case op.Name == adapters.OpLookup:
		c.IDs = s.Arguments
	case op.Name == adapters.OpFind || op.Name == adapters.OpFindHandOver || op.Name == adapters.OpNotify:
		return fmt.Errorf("%s takes no argument", op.Name)
	case given > 1:
		return fmt.Errorf("%s takes one argument, the order's id", op.Name)
	default:
		c.OrderID = s.Arguments[0]
	}
	return nil
}
