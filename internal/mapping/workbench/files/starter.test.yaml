# Examples of the mapping beside this file. `caddy bcp adapter test` runs them with
# no shop. What an example leaves out is not checked. The reference is
# docs/adapter-tools.md.
settings: {token: made-up} # Never a real secret.

examples:
  - name: prices a basket
    operation: quote
    input:
      items: [{id: caneca, quantity: 2}]
      coupons: [DEZ]
      buyer: {first_name: Ana, last_name: Lima, email: ana@example.com}
      address: {line1: "Av. Paulista, 1000", city: São Paulo, postal_code: 01310-100}
      shipping_option: pac
    calls: # Each request that the mapping should make, and the shop's reply.
      - post: /quotes
        headers: {Authorization: Bearer made-up}
        json: {lines: [{sku: caneca, units: 2}], coupons: [DEZ], postal_code: "01310100", shipping: pac}
        reply: # Paste what `caddy bcp adapter try` shows.
          json:
            lines: [{sku: caneca, name: Caneca, units: 2, price: 39.90}]
            discounts: [{coupon: DEZ, amount: 7.98}]
            rates: [{code: pac, name: PAC, price: 15.00}]
            total: 86.82
    result: # Amounts are in reais.
      items: [{id: caneca, quantity: 2, subtotal: 79.80}]
      shipping: 15.00
      total: 86.82
      problems: []

  - name: places the order
    after: prices a basket # The same checkout goes on.
    operation: place
    calls:
      - post: /orders
        json: {external_id: 0123456789abcdef0123456789abcdef, customer: {name: Ana Lima}, address: {state: SP}}
        reply:
          status: 201
          json: &order {id: 7, external_id: 0123456789abcdef0123456789abcdef, status: pending, total: 86.82}
    result: {id: 7, status: held, total: 86.82}

  - name: tells the shop of the payment
    after: places the order
    operation: mark_paid
    input: {payment: {id: E123, amount: 86.82}}
    calls:
      - {post: /orders/7/payments, json: {pix: E123, amount: "86.82"}, reply: {status: 204}}

  - name: cancels the order
    after: places the order
    operation: cancel
    calls: [{post: /orders/7/cancel, reply: {status: 204}}]

  - name: reads the order
    after: places the order
    operation: order
    calls: [{get: /orders/7, reply: {json: {id: 7, status: shipped, total: 86.82}}}]
    result: {status: shipped}

  - name: passes a refusal on
    after: prices a basket
    operation: place
    calls: [{post: /orders, reply: {status: 422, json: {error: out_of_stock, sku: caneca}}}]
    failure: {kind: refuse, problems: [{code: out_of_stock, key: caneca}]}

  - name: is unsure when the reply is lost
    after: prices a basket
    operation: place
    calls: [{post: /orders, reply: lost}]
    failure: {kind: unknown}

  - name: then finds the order
    after: is unsure when the reply is lost
    operation: find
    calls:
      - get: /orders
        query: {external_id: 0123456789abcdef0123456789abcdef}
        reply: {json: {orders: [*order]}}
    result: {found: true, order: {id: 7}}
