settings: {key: made-up}
examples:
  - name: quote
    settings: {mode: test}
    operation: quote
    input: {items: [{id: a}], buyer: {tax_id: 19.131.243/0001-97, tax_id_kind: cnpj}}
    calls: [{get: /price, query: {q: ação}, charset: ISO-8859-1, reply: {json: {}}}]
    result: {fees: [{amount: 1}], shipping_options: [{id: pac, pickup: true}], taxes: [{type: icms, amount: 0.18, on_top: false}]}
  - name: place
    after: quote
    operation: place
    input:
      payment: {amount: 2}
      customer: {id: c7}
      consent: {marketing: false}
      claims: br.com.loja.clube
      signals: {br.dev.bcp.buyer_ip: 203.0.113.7}
      attribution: {campaign_id: natal}
      extensions: {gift: {card: 12}}
    calls:
      - post: /orders
        json: {customer: c7, news: false, tracking: null, club: true, ip: 203.0.113.7, campaign: natal, card: 12}
        reply: {json: {id: 7, key: "3526", issued: "2026-01-31T09:00:00-03:00"}}
    result: {notes: [Obrigado], nfe: {access_key: "3526", issued_at: "2026-01-31T12:00:00Z"}, returns: [{status: pending, items: [{id: a}]}]}
  - name: record_refund
    after: place
    operation: record_refund
    input: {refund: {id: D1, amount: 0.50}}
    calls: [{post: /orders/7/refunds, json: {id: D1, amount: 50}, reply: {status: 204}}]
  - name: add_note
    after: place
    operation: add_note
    input: {note: {id: N1, text: Confira o pedido}}
    calls: [{post: /orders/7/notes, json: {id: N1, text: Confira o pedido}, reply: {status: 204}}]
  - name: issue_pix
    after: place
    operation: issue_pix
    calls: [{post: /orders/7/pix, reply: {json: {code: "000201"}}}]
    result: {code: "000201"}
  - name: charge_card
    after: place
    operation: charge_card
    input: {card: {token: tok_1, installments: 3, authentication: {cryptogram: c, outcome: informational, eci: "07", transaction_id: ds-1, version: 2.2.0}}}
    calls: [{post: /orders/7/card, json: {token: tok_1, times: 3, own: true, cavv: c, tds: {outcome: informational, eci: "07", transaction_id: ds-1, version: 2.2.0, cryptogram: null}}, reply: {json: {url: "https://bank.example/3ds"}}}]
    result: {challenge_url: "https://bank.example/3ds"}
  - name: first page
    operation: search
    input: {query: {text: "O café, moído!", max_price: 10}}
    calls: [{get: /products, query: {q: café moído, after: null, max: "10.00"}, reply: {json: {ids: [a], next: c2}}}]
    result:
      more: true
      products: [{images: [{alt: null}], variants: [{options: [{label: Azul}], images: [{url: "https://shop.example/a.png"}]}]}]
  - name: last page
    after: first page
    operation: search
    calls: [{get: /products, query: {q: café moído, after: c2}, reply: {json: {ids: [b]}}}]
    result: {more: false, products: [{id: b}]}
  - name: hand_over
    operation: hand_over
    input: {items: [{id: a}]}
    calls: [{post: /carts, reply: {json: {id: "7"}}}]
    result: {url: "https://shop.example/cart", cookies: [{name: cart, value: 7}]}
  - name: find_handed_over
    after: hand_over
    operation: find_handed_over
    calls: [{get: /carts/7/orders, reply: {json: [{id: 9}]}}]
    result: {found: true, order: {id: 9}}
