# A mapping of an imagined shop. Change its paths and names to your shop's, one
# operation at a time. The reference is docs/mapping.md, and docs/tutorial.md
# shows the way.
#
#   caddy bcp adapter try quote ITEM --mapping FILE --url URL --set token=…
#   caddy bcp adapter test FILE
#
# $(…) holds an expression; the rest is taken as written.
mapping: 1

settings: # Their values are given in the Caddyfile, never here.
  token: {secret: true}

requires: []        # What else the shop needs: last_name, phone, tax_id, number, district.
emails_buyer: false # Say true once you have seen the shop mail a buyer the confirmation.

auth: # Or basic, headers, query, oauth2, login.
  bearer: $(settings.token)

errors: # What the shop's errors mean. Say refuse only where it has surely done nothing.
  - when: $(body.error == "out_of_stock")
    then: refuse
    problem: {code: out_of_stock, field: item, key: $(body.sku), message: Estoque insuficiente.}

quote: # The only operation that is required. It holds no stock and mails nobody.
  steps:
    - name: price
      post: /quotes
      json: # What the buyer has not given yet is left out.
        lines: &lines
          - {for_each: $(items), sku: $(each.id), units: $(each.quantity)}
        coupons: $(coupons)
        postal_code: $(address.postal_code)
        shipping: $(shipping_option)
      let: {cart: $(body)}
  result: # reais() reads 39.9, "39.90" and "R$ 39,90"; centavos() reads 3990.
    items:
      - for_each: $(cart.lines)
        id: $(each.sku)
        title: $(each.name)
        quantity: $(each.units)
        unit_price: $(reais(each.price))
        subtotal: $(reais(each.price) * each.units)
    discounts:
      - {for_each: $(cart.discounts), code: $(each.coupon), title: Cupom $(each.coupon), amount: $(reais(each.amount))}
    shipping_options:
      - {for_each: $(cart.rates), id: $(each.code), title: $(each.name), price: $(reais(each.price))}
    total: $(reais(cart.total)) # The shop's own. The gateway checks that the rest adds up to it.

# Without all that follows, buyers finish in the shop's own checkout.

shop_order: # How to read an order, wherever one comes back.
  id: $(order.id)
  reference: $(order.external_id)
  total: $(reais(order.total))
  status: $(order.status)
  statuses: {held: pending, paid: paid, shipped: shipped, delivered: delivered, canceled: canceled, refunded: refunded}

place: # Makes the order, unpaid.
  steps:
    - name: create
      post: /orders
      json:
        external_id: $(reference) # By this, find tells the order from all others.
        note: Pedido feito pelo agente $(agent)
        customer: {name: $(buyer.name), email: $(buyer.email)}
        address:
          line1: $(address.line1)
          line2: $(address.line2)
          city: $(address.city)
          state: $(address.state)
          postal_code: $(address.postal_code)
        lines: *lines
        coupons: $(coupons)
        shipping: $(shipping_option)
  result: $(steps.create.body)

find: # If the reply to place is lost, the gateway looks instead of ordering again.
  steps: [{name: search, get: /orders, query: {external_id: $(reference)}}]
  result: $(steps.search.body.orders)

mark_paid: # Without mark_paid and cancel, the order is placed only once it is paid.
  steps:
    - name: pay
      post: /orders/$(order_id)/payments
      json: {pix: $(payment.id), amount: $(to_decimal(payment.amount))}

cancel:
  steps: [{name: cancel, post: /orders/$(order_id)/cancel}]

order:
  steps: [{name: read, get: /orders/$(order_id)}]
  result: $(steps.read.body)

# Further on: product, search and lookup (the catalog), hand_over, find_handed_over, record_refund, add_note, webhook.
