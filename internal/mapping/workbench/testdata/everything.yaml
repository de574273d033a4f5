# Every kind of map that the language has, for the test of its schema.
mapping: 1
settings:
  key: {secret: true}
  mode: {default: live, one_of: [live, test]}
requires: tax_id
auth:
  - {name: basic, basic: {username: gateway, password: $(settings.key)}}
  - {name: signed, oauth1: {consumer_key: gateway, consumer_secret: $(settings.key), signature: hmac_sha1}}
  - name: session
    login: {steps: [{name: enter, post: /login, reply: text}], token: $(steps.enter.body)}

quote:
  steps: [{name: price, get: /price, query: {q: ação}, charset: ISO-8859-1}]
  result:
    items: [{id: a, title: A, quantity: 1, unit_price: &one $(reais(1)), subtotal: *one, ncm: 0901.21.00}]
    taxes: [{item: a, type: icms, authority: state, amount: $(centavos(18))}]
    shipping_options: [{id: pac, title: PAC, price: *one, pickup: true}]
    fees: [{title: Embalagem, amount: *one}]
    total: $(reais(2))

shop_order:
  id: $(order.id)
  total: *one
  status: pago
  statuses: {paid: pago}
  notes: [Obrigado]
  nfe: {access_key: $(order.key), issued_at: $(order.issued)}
  returns: [{id: R1, status: pending, items: [{id: a, quantity: 1}]}]
place:
  steps:
    - name: create
      post: /orders
      json:
        customer: $(customer.id)
        news: $(consent.marketing)
        tracking: $(consent.analytics)
        club: $("br.com.loja.clube" in claims)
        ip: $(signals["br.dev.bcp.buyer_ip"])
        campaign: $(attribution.campaign_id)
        card: $(extensions.gift?.card)
  result: $(steps.create.body)
cancels_paid: true
cancel: {steps: [{name: drop, delete: /orders/$(order_id)}]}
order: {steps: [{name: read, get: /orders/$(order_id)}], result: $(steps.read.body)}
issue_pix: {steps: [{name: issue, post: /orders/$(order_id)/pix}], result: {code: $(steps.issue.body.code)}}
charge_card:
  steps: [{name: pay, post: /orders/$(order_id)/card, json: {token: $(card_token), times: $(card.installments), own: $(paying_by.in_shop), cavv: $(card_cryptogram), tds: $(card.authentication)}}]
  result: {challenge_url: $(steps.pay.body.url)}
callback: {json: {id: "$(path[0])"}}
add_note: {steps: [{name: note, post: /orders/$(order_id)/notes, json: {id: $(note.id), text: $(note.text)}}]}
record_refund: {steps: [{name: note, post: /orders/$(order_id)/refunds, json: {id: $(refund.id), amount: $(to_centavos(refund.amount))}}]}

product:
  visible: true
  id: $(product)
  title: A
  images: &images [{url: "https://shop.example/a.png"}]
  variants: [{id: $(product), price: *one, available: true, options: [{name: Cor, label: Azul}], images: *images}]
search:
  steps:
    - name: list
      get: /products
      query: {q: $(query.text), after: $(page.cursor), max: $(to_decimal(query.max_price))}
      paging: {by: cursor, items: $(body.ids), next: $(body.next)}
  result: $(steps.list.items)

hand_over:
  steps: [{name: open, post: /carts, keep: {cart: $(body.id)}}]
  result: {path: /cart, cookies: [{name: cart, value: $(kept.cart)}]}
find_handed_over: {steps: [{name: look, get: /carts/$(kept.cart)/orders}], result: $(steps.look.body)}
