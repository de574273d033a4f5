mapping: 1
shipping: false
charset: ISO-8859-1
namespaces: {l: "urn:loja"}
settings:
  pw: {secret: true}
auth:
  login:
    steps: [{name: login, post: /login, form: {senha: $(settings.pw)}, reply: xml}]
    token: $(xpath(steps.login.body, "//cracha"))
  soap_header: {sessao: $(token)}
errors:
  - {fault: Client.Sessao, then: login_expired}
quote:
  steps:
    - name: price
      post: /servico
      query: {busca: $(first(items).id)}
      soap:
        action: urn:loja#Cotar
        body:
          l:Cotar:
            item: {for_each: $(items), "@qtd": $(each.quantity), sku: $(each.id)}
            senha2: $(settings.pw)
  result:
    items:
      - id: $(first(items).id)
        title: $(xpath(steps.price.body, "//nome"))
        quantity: 1
        unit_price: &total $(reais(xpath(steps.price.body, "//total")))
        subtotal: *total
    total: *total
