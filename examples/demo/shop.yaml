# All that the gateway knows about the demo's shop. $(…) holds an expression;
# the rest is taken as written. The reference is docs/mapping.md.
mapping: 1

settings: # Their values are given in the Caddyfile.
  token: {secret: true}
  webhook_secret: {secret: true}

settling_time: 3s # By then, an order whose reply was lost shows up in find.
emails_buyer: true

auth:
  headers: {X-Token: $(settings.token)}

errors: # The shop says no inside a 200. The first rule that matches decides.
  - {status: 503, then: unavailable} # It is closed, and has done nothing.
  - when: $(body.erro == "SEM_ESTOQUE")
    then: refuse
    problem: {code: out_of_stock, field: item, key: $(body.codigo), message: $(body.mensagem)}
  - when: $(body.erro == "NAO_EXISTE")
    then: refuse
    problem: {code: item_unavailable, field: item, key: $(body.codigo), message: $(body.mensagem)}
  - when: $(body.erro == "SEM_ENTREGA")
    then: refuse
    problem: {code: address_undeliverable, field: address, message: $(body.mensagem)}
  - when: $(body.erro in ["CLIENTE_INCOMPLETO", "MAIORIDADE", "PEDIDO_CANCELADO", "PEDIDO_PAGO", "PEDIDO_ENCERRADO", "CARTAO_RECUSADO"])
    then: refuse
    problem: {code: $(lower(body.erro)), message: $(body.mensagem)}
  - {when: $(body.ok != true), then: unknown, log: $(body.erro)} # The gateway checks before it tries again.

quote:
  steps:
    - name: price
      post: /api/orcamento
      json: # What the buyer has not given yet is left out.
        itens: &itens
          - {for_each: $(items), codigo: $(each.id), qtd: $(each.quantity)}
        cupons: $(coupons)
        cep: $(address.postal_code)
        uf: $(address.state)
        frete: $(shipping_option)
      let: {cart: $(body)}
  result:
    items:
      - for_each: $(cart.itens)
        id: $(each.codigo)
        title: $(each.nome)
        quantity: $(each.qtd)
        unit_price: $(reais(each.preco)) # "R$ 1.239,90", read exactly
        subtotal: $(reais(each.subtotal))
        digital: $(each.digital == true)
    discounts:
      - {for_each: $(cart.cupons), when: $(each.aceito),
         code: $(each.codigo), title: Cupom $(upper(each.codigo)), amount: $(reais(each.desconto))}
    needs_shipping: $(cart.precisa_frete)
    shipping_options:
      - {for_each: $(cart.fretes),
         id: $(each.codigo), title: $(each.nome), description: $(each.prazo), price: $(reais(each.valor))}
    total: $(reais(cart.total))
    problems:
      - {for_each: $(cart.recusados), when: $(each.motivo == "NAO_EXISTE"),
         code: item_unavailable, field: item, key: $(each.codigo), message: Produto não encontrado.}
      - {for_each: $(cart.recusados), when: $(each.motivo == "SEM_ESTOQUE"),
         code: out_of_stock, field: item, key: $(each.codigo), message: Estoque insuficiente (restam $(each.disponivel)).}
      - {for_each: $(cart.cupons), when: $(not each.aceito),
         code: discount_code_invalid, severity: warning, field: coupon, key: $(each.codigo), message: Cupom inválido.}
      - {when: $(cart.maioridade == true), # Only the shop's own pages can finish this sale.
         code: age_check, severity: needs_buyer_input, message: Confirme no site da loja que você tem 18 anos ou mais.}

shop_order: # How to read an order, wherever one comes back.
  id: $(order.numero)
  reference: $(order.referencia)
  total: $(reais(order.total))
  refunded: $(reais(order.estornado ?? 0))
  status: $(order.situacao)
  statuses: {held: AGUARDANDO, paid: PAGO, shipped: ENVIADO, canceled: CANCELADO, refunded: ESTORNADO}
  shipments:
    - {tracking_number: $(order.rastreio), tracking_url: $(order.link_rastreio)}
  nfe: {access_key: $(order.chave_nfe)}

place:
  steps:
    - name: create
      post: /api/pedidos
      json:
        referencia: $(reference)
        observacao: Pedido feito pelo agente $(agent)
        cliente: {nome: $(buyer.name), email: $(buyer.email), documento: $(buyer.tax_id), telefone: $(buyer.phone)}
        endereco:
          rua: $(address.street ?? address.line1)
          numero: $(address.number)
          complemento: $(address.complement)
          bairro: $(address.district)
          cidade: $(address.city)
          uf: $(address.state)
          cep: $(format_cep(address.postal_code))
        itens: *itens
        cupons: $(coupons)
        frete: $(shipping_option)
        origem: $(attribution.campaign_source)
        aceita_ofertas: $(consent.marketing)
  result: $(steps.create.body.pedido)

find: # If the reply to place is lost, the gateway looks instead of ordering again.
  steps: [{name: search, get: /api/pedidos, query: {referencia: $(reference)}}]
  result: $(steps.search.body.pedidos)

mark_paid:
  steps:
    - name: pay
      post: /api/pedidos/$(order_id)/pagar
      form: {transacao: $(payment.id), valor: $(to_brl(payment.amount))}

cancel:
  steps: [{name: cancel, post: /api/pedidos/$(order_id)/cancelar}]

record_refund: # The shop would note a refund twice, so look first.
  steps:
    - {name: look, get: /api/pedidos/$(order_id)}
    - name: note
      when: $(refund.id not in (steps.look.body.pedido.estornos ?? []))
      post: /api/pedidos/$(order_id)/estornos
      form: {codigo: $(refund.id), valor: $(to_decimal(refund.amount))}

add_note: # Tells the merchant of stuck money. Buyers never see a recado.
  steps:
    - {name: look, get: /api/pedidos/$(order_id)}
    - name: note
      when: $(note.text not in (steps.look.body.pedido.recados ?? []))
      post: /api/pedidos/$(order_id)/recados
      form: {texto: $(note.text)}

charge_card: # For `card shop`: the shop's own gateway takes the token.
  steps:
    - name: charge
      post: /api/pedidos/$(order_id)/cartao
      form:
        token: $(card_token)
        parcelas: $(card.installments)
        retorno: $(card.return_url)
        criptograma: $(card_cryptogram) # These two are sent only if the platform has run 3-D Secure.
        eci: $(card.authentication.eci)
  result: {challenge_url: $(steps.charge.body.autenticar)}

issue_pix: # For `pix shop`. The demo has a bank of its own instead.
  steps: [{name: issue, post: /api/pedidos/$(order_id)/pix}]
  result: {code: $(steps.issue.body.pedido.pix)}

order:
  steps: [{name: read, get: /api/pedidos/$(order_id)}]
  result: $(steps.read.body.pedido)

webhook: # It only makes the gateway read the order sooner than polling would.
  verify: hmac_sha256
  header: X-Assinatura
  secret: $(settings.webhook_secret)
  orders: $(body.pedido)

product: # How to read a product, for search and lookup.
  visible: $(product.situacao == "ATIVO") # The API also lists hidden products and drafts.
  id: $(product.codigo)
  title: $(product.nome)
  description: $(plain_text(product.descricao))
  url: $(product.link)
  categories: $(split(product.categorias, ";"))
  variants:
    - for_each: $(product.grade)
      id: $(each.codigo)
      title: $(each.nome)
      price: $(reais(each.preco))
      available: $(each.em_estoque == "S")
      options: [{when: $(each.tamanho != ""), name: Tamanho, label: $(each.tamanho)}]

search: # The shop's own search misses "cafe" in "Café", so it is given no words: the gateway matches them.
  steps:
    - name: list
      get: /api/produtos
      query: {pagina: $(page.number)}
      paging: {by: page, items: $(body.produtos), total: $(body.total)}
  result: $(steps.list.items)

lookup:
  steps: [{name: read, for_each: $(ids), get: /api/produtos, query: {codigo: $(each)}}]
  result: $(flatten(map(steps.read, .body.produtos)))

hand_over: # Where a buyer goes on in the shop's own pages.
  result:
    path: /carrinho
    query:
      itens: '$(join(map(items, join([.id, text(.quantity)], ":")), ","))'
      cupom: $(coupons)
      ref: $(gateway.reference) # The storefront writes it on the order.

find_handed_over: # So that the agent hears of the order made there.
  steps: [{name: search, get: /api/pedidos, query: {referencia: $(reference)}}]
  result: $(steps.search.body.pedidos)
