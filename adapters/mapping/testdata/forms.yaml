# A shop of the PHP kind: forms both ways, Latin-1, a cart in the session, and a
# redirect after every POST.
mapping: 1
settings:
  key: {secret: true}
shipping: false
coupons: false

auth:
  query: {loja: 12, chave: $(settings.key)}

quote:
  steps:
    - {name: empty, post: /limpar.php, reply: text}
    - name: add
      for_each: $(items)
      post: /adicionar.php
      form: {sku: $(each.id), qtd: $(each.quantity)}
      reply: form
      errors:
        - when: $(body.erro == "1")
          then: note
          problem: {code: item_unavailable, field: item, key: $(each.id), message: $(body.msg)}
    - {name: cart, get: /carrinho.php, reply: form}
  result:
    items:
      - for_each: $(steps.add)
        as: added
        when: $(added.body.erro == nil)
        id: $(added.each.id)
        title: $(added.body.nome)
        quantity: $(added.each.quantity)
        unit_price: $(reais(added.body.preco))
        subtotal: $(reais(added.body.preco) * added.each.quantity)
    total: $(reais(round(steps.cart.body.total, 2)))

shop_order:
  id: $(order.id)
  total: $(reais(order.total))
  status: $(order.situacao)
  statuses: {paid: [1, 2]}

place:
  steps:
    - name: create
      post: /fechar.php
      form: {ref: $(reference), nome: $(buyer.name), pix: $(payment.id)}
      errors:
        - when: $(status == 302 and headers.location startsWith "/obrigado.php")
          then: ignore
      keep:
        number: $(digits(headers.location))
    - {name: read, get: /pedido.php, query: {id: $(kept.number)}, reply: form}
  result: $(steps.read.body)
