mapping: 1
shipping: false
settings:
  secret: {secret: true}
auth:
  oauth2: {token_url: "https://login.example/token", client_id: gateway, client_secret: $(settings.secret)}
quote:
  steps:
    - name: price
      post: /graphql
      cookies: {loja: 7}
      graphql: |
        query
          Price($sku: ID!) { price(sku: $sku) }
      variables: {sku: $(first(items).id)}
  result:
    items: [{id: $(first(items).id), title: A, quantity: 1, unit_price: &price $(centavos(steps.price.body.data.price)), subtotal: *price}]
    total: *price
