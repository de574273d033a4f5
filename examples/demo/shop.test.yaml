# Examples of shop.yaml, which need no shop: caddy bcp adapter test shop.yaml
# The reference is docs/adapter-tools.md.
url: https://loja.example
settings: {token: made-up, webhook_secret: made-up-too}

examples:
  - name: prices a basket with a coupon and shipping
    operation: quote
    input:
      items: [{id: cafe-500g, quantity: 2}]
      coupons: [dez]
      buyer: {first_name: Ana, last_name: Lima, email: ana@example.com, tax_id: 123.456.789-09}
      address: {line1: "Av. Paulista, 1000", line2: "Bairro: Bela Vista", city: São Paulo, postal_code: 01310-100}
      shipping_option: pac
    calls:
      - post: /api/orcamento
        headers: {X-Token: made-up}
        json: {itens: [{codigo: cafe-500g, qtd: 2}], cupons: [dez], cep: "01310100", uf: SP, frete: pac}
        reply:
          json:
            ok: true
            itens: [{codigo: cafe-500g, nome: Café Torrado 500g, qtd: 2, preco: "R$ 39,90", subtotal: "R$ 79,80"}]
            recusados: []
            cupons: [{codigo: dez, aceito: true, desconto: "R$ 7,98"}]
            precisa_frete: true
            fretes: [{codigo: pac, nome: PAC, prazo: 7 dias úteis, valor: "R$ 15,00"}]
            total: R$ 86,82
    result:
      items: [{id: cafe-500g, title: Café Torrado 500g, quantity: 2, unit_price: 39.90}]
      discounts: [{code: dez, amount: 7.98}]
      shipping: 15.00
      total: 86.82
      problems: []

  - name: explains what it leaves out
    operation: quote
    input: {items: [{id: esgotado}, {id: nada}], coupons: [CEM]}
    calls:
      - post: /api/orcamento
        json: {cep: null, frete: null}
        reply:
          json:
            ok: true
            itens: []
            recusados: [{codigo: esgotado, motivo: SEM_ESTOQUE, disponivel: 0}, {codigo: nada, motivo: NAO_EXISTE}]
            cupons: [{codigo: CEM, aceito: false}]
            precisa_frete: false
            fretes: []
            total: R$ 0,00
    result:
      problems:
        - {code: item_unavailable, key: nada}
        - {code: out_of_stock, key: esgotado}
        - {code: discount_code_invalid, key: CEM, severity: warning}

  - name: places the order
    after: prices a basket with a coupon and shipping
    operation: place
    calls:
      - post: /api/pedidos
        json:
          referencia: &reference 0123456789abcdef0123456789abcdef
          cliente: {nome: Ana Lima, documento: "12345678909"}
          endereco: {rua: Av. Paulista, numero: "1000", bairro: Bela Vista, cep: 01310-100}
        reply:
          json:
            ok: true
            pedido: &order {numero: "1001", referencia: *reference, situacao: AGUARDANDO, total: "R$ 86,82"}
    result: {id: 1001, status: held, total: 86.82}

  - name: reads a refusal inside a 200
    after: prices a basket with a coupon and shipping
    operation: place
    calls:
      - post: /api/pedidos
        reply: {json: {ok: false, erro: SEM_ESTOQUE, codigo: cafe-500g, mensagem: Produto sem estoque suficiente.}}
    failure: {kind: refuse, problems: [{code: out_of_stock, key: cafe-500g}]}

  - name: knows that a closed shop has done nothing
    after: prices a basket with a coupon and shipping
    operation: place
    calls: [{post: /api/pedidos, reply: {status: 503, headers: {Retry-After: 60}, json: {ok: false, erro: INDISPONIVEL}}}]
    failure: {kind: unavailable, retry_after: 1m}

  - name: is unsure when the reply is lost
    after: prices a basket with a coupon and shipping
    operation: place
    calls: [{post: /api/pedidos, reply: lost}]
    failure: {kind: unknown}

  - name: then finds the order
    after: is unsure when the reply is lost
    operation: find
    calls: [{get: /api/pedidos, query: {referencia: *reference}, reply: {json: {ok: true, pedidos: [*order]}}}]
    result: {found: true, order: {id: 1001}}

  - name: sends the buyer to the card's challenge
    after: places the order
    operation: charge_card
    input: {card: {token: challenge_token}}
    calls:
      - post: /api/pedidos/1001/cartao
        form: {token: challenge_token, criptograma: null, eci: null}
        reply: {json: {ok: true, autenticar: "https://banco.example/3ds"}}
    result: {challenge_url: "https://banco.example/3ds"}

  - name: passes on the platform's own 3-D Secure
    after: places the order
    operation: charge_card
    input: {card: {token: challenge_token, authentication: {cryptogram: AAAB, eci: "05"}}}
    calls: [{post: /api/pedidos/1001/cartao, form: {token: challenge_token, criptograma: AAAB, eci: "05"}, reply: {json: {ok: true}}}]
    result: {challenge_url: null}

  - name: tells the shop of the Pix
    after: places the order
    operation: mark_paid
    input: {payment: {id: E123, amount: 86.82}}
    calls: [{post: /api/pedidos/1001/pagar, form: {transacao: E123, valor: "R$ 86,82"}, reply: {json: {ok: true}}}]

  - name: cannot cancel a paid order
    after: tells the shop of the Pix
    operation: cancel
    calls: [{post: /api/pedidos/1001/cancelar, reply: {json: {ok: false, erro: PEDIDO_PAGO, mensagem: O pedido já foi pago.}}}]
    failure: {kind: refuse}

  - name: reads the tracking code
    operation: order
    input: {order_id: 1001}
    calls:
      - get: /api/pedidos/1001
        reply: {json: {ok: true, pedido: {numero: "1001", referencia: *reference, situacao: ENVIADO, total: "R$ 86,82", rastreio: AA1BR}}}
    result: {status: shipped, shipments: [{tracking_number: AA1BR}]}

  - name: hears of a changed order
    operation: webhook
    input: # printf '{"pedido":"1001"}' | openssl dgst -sha256 -hmac made-up-too
      webhook:
        headers: {X-Assinatura: 11fd5c28c98bfa76ce243a5278b6d3b4773ada1d45d4e3401fa9b4f64866d693}
        body: '{"pedido":"1001"}'
    result: {orders: [1001]}

  - name: lists only what the storefront shows
    operation: search
    input: {query: {text: cafe}}
    calls:
      - get: /api/produtos
        query: {pagina: 1, busca: null}
        reply:
          json:
            ok: true
            total: 3
            produtos:
              - &shirt
                codigo: camiseta
                nome: Camiseta
                situacao: ATIVO
                descricao: <p>De algod&atilde;o.</p>
                categorias: Vestuário;Brindes
                grade:
                  - {codigo: camiseta-p, nome: Camiseta P, tamanho: P, preco: "R$ 59,90", em_estoque: S}
                  - {codigo: camiseta-m, nome: Camiseta M, tamanho: M, preco: "R$ 59,90", em_estoque: "N"}
              - {codigo: rascunho, nome: Café em Cápsulas, situacao: RASCUNHO}
    result:
      more: true
      products:
        - description: De algodão.
          categories: [Vestuário, Brindes]
          variants: [{id: camiseta-p, price: 59.90, options: [{name: Tamanho, label: P}]}, {available: false}]

  - name: stops at the last page
    after: lists only what the storefront shows
    operation: search
    calls: [{get: /api/produtos, query: {pagina: 2}, reply: {json: {ok: true, total: 3, produtos: [{situacao: OCULTO}]}}}]
    result: {more: false, products: []}

  - name: looks a variant up
    operation: lookup
    input: {ids: [camiseta-m]}
    calls: [{get: /api/produtos, query: {codigo: camiseta-m}, reply: {json: {ok: true, produtos: [*shirt]}}}]
    result: {products: [{id: camiseta}]}

  - name: hands the basket to the shop's cart
    operation: hand_over
    input: {items: [{id: cafe-500g, quantity: 2}, {id: ebook}], coupons: [DEZ]}
    result: {url: "https://loja.example/carrinho?cupom=DEZ&itens=cafe-500g%3A2%2Cebook%3A1&ref=0123456789abcdef0123456789abcdef"}

  - name: finds the paid one of the orders made from that cart
    after: hands the basket to the shop's cart
    operation: find_handed_over
    calls:
      - get: /api/pedidos
        query: {referencia: &handed 0123456789abcdef0123456789abcdef}
        reply:
          json:
            ok: true
            pedidos:
              - {numero: "1001", referencia: *handed, situacao: AGUARDANDO, total: "R$ 104,81"}
              - {numero: "1002", referencia: *handed, situacao: PAGO, total: "R$ 119,81"}
    result: {found: true, order: {id: "1002", status: paid, total: 119.81}}
