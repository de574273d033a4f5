settings: {pw: ação}
examples:
  - name: logs in again when the session has expired
    operation: quote
    input: {items: [{id: maçã & mel, quantity: 2}]}
    calls:
      - {post: /login, form: {senha: ação}, reply: {xml: <cracha>s-1</cracha>}}
      - post: /servico
        xml: <s:Envelope><s:Header><sessao>s-1</sessao></s:Header></s:Envelope>
        reply: {status: 500, soap: "<soap:Fault><faultcode>soap:Client.Sessao</faultcode></soap:Fault>"}
      - {post: /login, reply: {xml: <cracha>s-3</cracha>}}
      - post: /servico
        query: {busca: maçã & mel}
        headers: {SOAPAction: '"urn:loja#Cotar"'}
        soap: |
          <Cotar xmlns="urn:loja">
            <item xmlns="" qtd="2"><sku>maçã &amp; mel</sku></item>
          </Cotar>
        reply: {charset: ISO-8859-1, soap: "<r><nome>Maçã</nome><total>1,50</total></r>"}
    result: {items: [{title: Maçã}], total: 1.50}
