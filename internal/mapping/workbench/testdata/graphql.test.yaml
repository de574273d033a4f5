url: https://shop.example/erp/
settings: {secret: made-up}
examples:
  - name: gets a token and prices
    operation: quote
    input: {items: [{id: a}]}
    calls:
      - {post: "https://login.example/token", form: {grant_type: client_credentials}, reply: {json: {access_token: t-1, token_type: Bearer}}}
      - post: /graphql
        headers: {Authorization: Bearer t-1}
        cookies: {loja: 7}
        graphql: query Price
        variables: {sku: a}
        reply: {json: {data: {price: 100}}}
    result: {total: 1.00}
  - name: keeps the token
    after: gets a token and prices
    operation: quote
    calls: [{post: /graphql, reply: {json: {errors: [{message: x}]}}}]
    failure: {kind: unavailable, cause: GraphQL error}
