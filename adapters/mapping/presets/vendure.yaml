# Vendure 3. Quotes come from the Shop API, which prices as the storefront does.
# Orders are drafts of the Admin API, since the Shop API refuses a registered
# e-mail address and can record neither a note nor a payment.
mapping: 1

settings:
  username:
  password: {secret: true}
  payment_method: {optional: true} # A label on the payment, else pix, card or none; it need not exist in Vendure.
  channel_token: {secret: true, optional: true}
  holds_stock: {default: "false", one_of: ["true", "false"]} # Whether unpaid orders have stock allocated.
  emails_buyer: {default: "false", one_of: ["true", "false"]} # Whether the shop runs EmailPlugin's order confirmation.
  product_url: {optional: true} # What comes before a product's slug in the storefront.

emails_buyer: $(settings.emails_buyer == "true")

headers:
  vendure-token: $(settings.channel_token)

auth:
  - name: admin
    login:
      steps:
        - name: login
          post: /admin-api
          graphql: |
            mutation($username: String!, $password: String!) {
              result: login(username: $username, password: $password) { ... on ErrorResult { errorCode } }
            }
          variables: {username: $(settings.username), password: $(settings.password)}
      token: $(steps.login.headers["vendure-auth-token"])
  - name: shopper # The checkout's own anonymous session, which has its cart.
    bearer: $(kept.session)

errors:
  - when: $(any(body.errors, .extensions.code == "FORBIDDEN"))
    then: login_expired
    log: FORBIDDEN; the administrator may lack a permission
  - when: $(any(body.errors, .extensions.code == "CHANNEL_NOT_FOUND"))
    then: misconfigured
    log: no channel has this channel_token
  - when: $(body.data.result.errorCode != nil)
    then: misconfigured
    log: $(body.data.result.errorCode)
  - when: $((body.data.result.currencyCode ?? "BRL") != "BRL")
    then: misconfigured
    log: the channel's currency is not BRL

product:
  visible: true # The Shop API lists only what is enabled.
  id: product-$(product.id) # Products and variants are numbered apart.
  handle: $(product.slug)
  title: $(product.name)
  description: $(plain_text(product.description))
  url: '$(settings.product_url == nil ? nil : settings.product_url + product.slug)'
  categories: $(map(product.collections, .name))
  tags: $(map(product.facetValues, .name))
  images:
    - for_each: '$(uniq(filter(map(concat([product.featuredAsset], product.assets), #?.preview), # != nil)))'
      url: $(each)
  variants:
    - for_each: $(product.variants)
      when: $(each.currencyCode == "BRL")
      id: $(each.id)
      sku: $(each.sku)
      title: $(each.name)
      price: $(centavos(each.priceWithTax))
      available: $(each.stockLevel != "OUT_OF_STOCK")
      options:
        - {for_each: $(each.options), as: option, name: $(option.group.name), label: $(option.name)}
      images:
        - {when: $(each.featuredAsset != nil), url: $(each.featuredAsset.preview)}

search: # Vendure's own search is a plugin, and on PostgreSQL minds accents. So the gateway matches the words.
  steps:
    - name: list_products
      auth: none
      post: /shop-api
      graphql: &products |
        query($options: ProductListOptions) {
          products(options: $options) {
            totalItems
            items {
              id slug name description featuredAsset { preview } assets { preview } collections { name } facetValues { name }
              variants { id sku name currencyCode priceWithTax stockLevel featuredAsset { preview } options { name group { name } } }
            }
          }
        }
      variables:
        options: {skip: $(page.offset), take: 100, sort: {id: ASC}}
      paging: {by: offset, items: $(body.data.products.items), total: $(body.data.products.totalItems)}
  result: $(steps.list_products.items)

lookup: # A database rejects an id that is not of its column's type.
  steps:
    - name: find_variants # The Shop API cannot tell which product has a variant.
      for_each: '$(chunks(filter(ids, # matches "^([0-9]{1,9}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$"), 100))'
      post: /admin-api
      graphql: |
        query($ids: [String!]) { productVariants(options: {filter: {id: {in: $ids}}, take: 100}) { items { productId } } }
      variables: {ids: $(each)}

    - name: find_products
      for_each: >-
        $(chunks(uniq(concat(flatten(map(steps.find_variants, map(.body.data.productVariants.items, .productId))),
        map(filter(ids, # matches "^product-([0-9]{1,9}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$"), replace(#, "product-", "")))), 100))
      auth: none
      post: /shop-api
      graphql: *products
      variables:
        options: {filter: {id: {in: $(each)}}, take: 100}
  result: $(flatten(map(steps.find_products, .body.data.products.items)))

quote:
  steps:
    - name: empty_cart
      auth: shopper
      post: /shop-api
      graphql: |
        mutation {
          removeAllOrderLines { __typename }
          result: setOrderShippingMethod(shippingMethodId: []) {
            ... on Order { couponCodes currencyCode }
            ... on ErrorResult { errorCode }
          }
        }
      keep:
        # The header comes only with a new session.
        session: '$((headers["vendure-auth-token"] ?? "") == "" ? kept.session : headers["vendure-auth-token"])'

    - name: remove_coupon
      for_each: $(steps.empty_cart.body.data.result.couponCodes)
      auth: shopper
      post: /shop-api
      graphql: "mutation($code: String!) { removeCouponCode(couponCode: $code) { id } }"
      variables: {code: $(each)}

    - name: add_item
      for_each: $(items)
      auth: shopper
      post: /shop-api
      graphql: |
        mutation($id: ID!, $quantity: Int!) {
          result: addItemToOrder(productVariantId: $id, quantity: $quantity) {
            ... on Order { lines { productVariant { id } } }
            ... on InsufficientStockError { quantityAvailable order { lines { productVariant { id } } } }
            ... on ErrorResult { errorCode }
          }
        }
      variables: {id: $(each.id), quantity: $(each.quantity)}
      errors:
        - &unknown_item
          when: $(any(body.errors, .extensions.code == "ENTITY_NOT_FOUND"))
          then: note
          problem: &unavailable {code: item_unavailable, field: item, key: $(each.id), message: Produto não encontrado.}
        # Vendure takes "01" for "1", and has then added an item that nobody asked for.
        - when: >-
            $((body.data.result.lines != nil or (body.data.result.quantityAvailable ?? 0) > 0)
            and none(body.data.result.lines ?? body.data.result.order.lines, .productVariant.id == each.id))
          then: refuse
          problem: *unavailable
        - &too_few
          when: $(body.data.result.errorCode == "INSUFFICIENT_STOCK_ERROR")
          then: note
          problem: {code: out_of_stock, field: item, key: $(each.id), message: Estoque insuficiente.}
        - &too_many
          when: >-
            $(body.data.result.errorCode in ["ORDER_LIMIT_ERROR", "ORDER_INTERCEPTOR_ERROR"]
            or any(body.errors, .extensions.code == "BAD_USER_INPUT"))
          then: note
          problem: {code: invalid, field: item, key: $(each.id), message: A loja não vende esta quantidade.}

    - name: apply_coupon
      for_each: $(coupons)
      auth: shopper
      post: /shop-api
      graphql: |
        mutation($code: String!) { result: applyCouponCode(couponCode: $code) { ... on ErrorResult { errorCode } } }
      variables: {code: $(each)}
      errors: &coupon_errors
        - when: $(body.data.result.errorCode == "COUPON_CODE_EXPIRED_ERROR")
          then: note
          problem: {code: discount_code_expired, severity: warning, field: coupon, key: $(each), message: Cupom vencido.}
        - when: $(body.data.result.errorCode != nil)
          then: note
          problem: {code: discount_code_invalid, severity: warning, field: coupon, key: $(each), message: Cupom inválido.}

    - name: set_address
      when: $(has_address)
      auth: shopper
      post: /shop-api
      graphql: |
        mutation($address: CreateAddressInput!) {
          result: setOrderShippingAddress(input: $address) { ... on ErrorResult { errorCode } }
        }
      variables:
        address: &address
          fullName: $(address.name)
          streetLine1: $(address.line1 ?? "")
          streetLine2: $(address.line2)
          city: $(address.city)
          province: $(address.state)
          postalCode: $(address.postal_code)
          countryCode: $(address.country ?? "BR")
          phoneNumber: $(address.phone)
      errors:
        - when: $(any(body.errors, .extensions.code == "USER_INPUT_ERROR"))
          then: refuse
          problem: {code: address_undeliverable, field: country, message: A loja não entrega neste país.}

    - name: list_shipping
      when: $(has_address)
      auth: shopper
      post: /shop-api
      graphql: "{ eligibleShippingMethods { id name description priceWithTax } }"
      let: {methods: $(body.data.eligibleShippingMethods)}

    - name: choose_shipping
      when: $(any(methods ?? [], .id == shipping_option))
      auth: shopper
      post: /shop-api
      graphql: |
        mutation($id: ID!) { result: setOrderShippingMethod(shippingMethodId: [$id]) { ... on ErrorResult { errorCode } } }
      variables: {id: $(shipping_option)}

    - name: read_cart
      auth: shopper
      post: /shop-api
      graphql: |
        {
          result: activeOrder {
            currencyCode totalWithTax
            lines { productVariant { id name } featuredAsset { preview } quantity unitPriceWithTax linePriceWithTax }
            shippingLines { priceWithTax }
            discounts { adjustmentSource description amountWithTax }
            promotions { id couponCode }
            surcharges { description priceWithTax }
          }
        }
      let:
        cart: $(body.data.result)
        freight: $(sum(cart.shippingLines, centavos(.priceWithTax)))
        # Where prices exclude tax, the discounts that Vendure lists miss the
        # total by a centavo or two. The first of them takes up the difference.
        rounding: >-
          $(sum(cart.lines, centavos(.linePriceWithTax)) + freight + sum(cart.surcharges, centavos(.priceWithTax))
          + sum(cart.discounts, centavos(.amountWithTax)) - centavos(cart.totalWithTax))

  result:
    items:
      - for_each: $(cart.lines)
        id: $(each.productVariant.id)
        title: $(each.productVariant.name)
        image_url: $(each.featuredAsset?.preview)
        quantity: $(each.quantity)
        unit_price: $(centavos(each.unitPriceWithTax))
        subtotal: $(centavos(each.linePriceWithTax))
    discounts:
      - for_each: $(cart.discounts)
        code: $(find(cart.promotions, "PROMOTION:" + .id == each.adjustmentSource)?.couponCode)
        title: $(each.description)
        amount: "$(-centavos(each.amountWithTax) + (each == first(cart.discounts) ? rounding : 0))"
    shipping_options:
      - for_each: $(methods ?? [])
        id: $(each.id)
        title: $(each.name)
        description: $(plain_text(each.description))
        price: $(centavos(each.priceWithTax))
    shipping: $(freight)
    fees:
      - {for_each: $(cart.surcharges), title: $(each.description), amount: $(centavos(each.priceWithTax))}
    total: $(centavos(cart.totalWithTax))

shop_order:
  id: $(order.id)
  label: $(order.code)
  reference: "$(any(order.history?.items ?? [], .data.note contains reference) ? reference : nil)"
  total: $(centavos(order.totalWithTax))
  # Vendure has no state for an order whose payments have all gone back.
  status: >-
    $(let refunded = sum(order.payments, sum(filter(.refunds, .state == "Settled"), .total));
    refunded > 0 and refunded >= sum(filter(order.payments, .state == "Settled"), .amount) ? "Refunded" : order.state)
  statuses:
    held: [ArrangingPayment, AddingItems, PaymentAuthorized]
    paid: [PaymentSettled, Modifying, ArrangingAdditionalPayment]
    shipped: [PartiallyShipped, Shipped, PartiallyDelivered]
    delivered: Delivered
    canceled: Cancelled
    refunded: Refunded
  shipments:
    - for_each: $(order.fulfillments ?? [])
      when: $(each.state in ["Shipped", "Delivered"])
      tracking_number: $(each.trackingCode)
      carrier: $(each.method)

place: # A draft is no order, so only the last step has an effect.
  steps:
    - name: create_draft
      effect: false
      post: /admin-api
      graphql: "mutation { result: createDraftOrder { id currencyCode } }"
      keep: {draft: $(body.data.result.id)}

    - name: add_item
      for_each: $(items)
      effect: false
      post: /admin-api
      graphql: |
        mutation($order: ID!, $id: ID!, $quantity: Int!) {
          result: addItemToDraftOrder(orderId: $order, input: {productVariantId: $id, quantity: $quantity}) {
            ... on ErrorResult { errorCode }
          }
        }
      variables: {order: $(kept.draft), id: $(each.id), quantity: $(each.quantity)}
      errors: [*unknown_item, *too_few, *too_many]

    - name: apply_coupon
      for_each: $(coupons)
      effect: false
      post: /admin-api
      graphql: |
        mutation($order: ID!, $code: String!) {
          result: applyCouponCodeToDraftOrder(orderId: $order, couponCode: $code) { ... on ErrorResult { errorCode } }
        }
      variables: {order: $(kept.draft), code: $(each)}
      errors: *coupon_errors

    - name: find_customer
      post: /admin-api
      graphql: |
        query($email: String!) { customers(options: {filter: {emailAddress: {eq: $email}}, take: 1}) { items { id } } }
      variables: {email: $(lower(buyer.email))}
      let: {known: $(first(body.data.customers.items))}

    - name: set_customer # A known customer goes by id, or the buyer would rename them.
      effect: false
      post: /admin-api
      graphql: |
        mutation($order: ID!, $id: ID, $customer: CreateCustomerInput) {
          result: setCustomerForDraftOrder(orderId: $order, customerId: $id, input: $customer) { ... on ErrorResult { errorCode } }
        }
      variables:
        order: $(kept.draft)
        id: $(known?.id)
        customer:
          firstName: $(buyer.first_name ?? "")
          lastName: $(buyer.last_name ?? "")
          emailAddress: $(buyer.email)
          phoneNumber: $(buyer.phone)

    - name: set_delivery
      effect: false
      post: /admin-api
      graphql: |
        mutation($order: ID!, $note: String!, $address: CreateAddressInput!, $shipping: ID!) {
          addNoteToOrder(input: {id: $order, note: $note, isPublic: false}) { id }
          setDraftOrderShippingAddress(orderId: $order, input: $address) { id }
          result: setDraftOrderShippingMethod(orderId: $order, shippingMethodId: $shipping) { ... on ErrorResult { errorCode } }
        }
      variables:
        order: $(kept.draft)
        note: Pedido feito pelo agente $(agent). Referência $(reference). CPF/CNPJ $(buyer.tax_id ?? "não informado").
        address: *address
        shipping: $(shipping_option)
      errors:
        - when: $(body.data.result.errorCode == "INELIGIBLE_SHIPPING_METHOD_ERROR")
          then: refuse
          problem: {code: invalid, field: shipping_option, message: Esta forma de entrega não está mais disponível.}

    - name: place
      post: /admin-api
      graphql: |
        mutation($order: ID!) {
          result: transitionOrderToState(id: $order, state: "ArrangingPayment") {
            ... on Order { id code state totalWithTax payments { id } }
            ... on OrderStateTransitionError { errorCode fromState transitionError }
          }
        }
      variables: {order: $(kept.draft)}
      errors:
        - when: $(body.data.result.fromState == "Draft" and body.data.result.transitionError contains "stock")
          then: refuse
          problem: {code: out_of_stock, message: Um dos produtos acabou de esgotar.}
        - when: $(body.data.result.fromState == "Draft")
          then: refuse
          problem: {code: order_refused, severity: needs_buyer_input, message: A loja não aceitou o pedido.}
        - when: $(body.data.result.errorCode != nil)
          then: unknown
  result: $(steps.place.body.data.result)

find: # Notes cannot be searched, but the draft's id is on disk before it is placed.
  steps:
    - name: read
      when: $(kept.draft != nil)
      post: /admin-api
      graphql: &read_order |
        query($order: ID!) {
          order(id: $order) {
            id code state totalWithTax
            payments { state amount refunds { state total } }
            fulfillments { state method trackingCode }
            history(options: {filter: {type: {eq: "ORDER_NOTE"}}}) { items { data } }
          }
        }
      variables: {order: $(kept.draft)}
      let: {draft: $(body.data.order)}
      errors:
        - when: $(body.data != nil and body.errors == nil and "order" not in body.data)
          then: unavailable
  result: '$(draft == nil or draft.state == "Draft" ? [] : [draft])'

order:
  steps:
    - name: read
      post: /admin-api
      graphql: *read_order
      variables: {order: $(order_id)}
  result: $(steps.read.body.data.order)

mark_paid:
  steps:
    # A manual payment settles whatever is owed, and checks no stock.
    - name: check
      post: /admin-api
      graphql: |
        query($order: ID!) {
          order(id: $order) {
            state totalWithTax payments { state transactionId }
            lines {
              quantity
              productVariant { trackInventory stockOnHand stockAllocated useGlobalOutOfStockThreshold outOfStockThreshold }
            }
          }
          globalSettings { trackInventory outOfStockThreshold }
        }
      variables: {order: $(order_id)}
      errors:
        - when: $(any(body.data.order.payments, .state == "Settled" and .transactionId == payment.id))
          then: ignore
        - when: $(any(body.data.order.payments, .state in ["Settled", "Authorized"]))
          then: misconfigured
          log: the order already has another payment
        - when: >-
            $(body.data.order != nil
            and (body.data.order.state != "ArrangingPayment" or centavos(body.data.order.totalWithTax) != payment.amount))
          then: refuse
          problem: {code: order_changed, message: O pedido foi cancelado ou alterado na loja.}
        # Vendure's own sum of what can be sold, which its API does not show.
        - when: >-
            $(settings.holds_stock == "false" and any(body.data.order.lines,
            let item = .productVariant; let shop = body.data.globalSettings;
            let tracked = item.trackInventory == "INHERIT" ? shop.trackInventory : item.trackInventory == "TRUE";
            let reserve = (item.useGlobalOutOfStockThreshold ? shop : item).outOfStockThreshold;
            tracked and .quantity > item.stockOnHand - item.stockAllocated - reserve))
          then: refuse
          problem: {code: out_of_stock, message: Um dos produtos esgotou antes do pagamento.}

    - name: pay
      when: $(none(steps.check.body.data.order.payments, .state == "Settled"))
      post: /admin-api
      graphql: |
        mutation($payment: ManualPaymentInput!) {
          result: addManualPaymentToOrder(input: $payment) { ... on Order { totalWithTax } ... on ErrorResult { errorCode } }
        }
      variables:
        payment:
          orderId: $(order_id)
          method: $(settings.payment_method ?? payment.method)
          transactionId: $(payment.id)
          metadata: {reference: $(reference), agent: $(agent), received: $(to_brl(payment.amount))}
      errors:
        # Paid and cancelled orders give the same error; the next check tells them apart.
        - when: $(body.data.result.errorCode == "MANUAL_PAYMENT_STATE_ERROR")
          then: unavailable
        # The gateway then reads the order, and tells the operator of both totals.
        - when: $(body.data.result.totalWithTax != nil and centavos(body.data.result.totalWithTax) != payment.amount)
          then: unknown
          log: Vendure has dropped a coupon, and settled the order at another total

cancel:
  steps:
    - name: cancel # Not cancelOrder, which would also cancel an order that is paid.
      post: /admin-api
      graphql: |
        mutation($order: ID!) {
          result: transitionOrderToState(id: $order, state: "Cancelled") { ... on OrderStateTransitionError { errorCode fromState } }
        }
      variables: {order: $(order_id)}
      errors:
        - when: $(body.data.result.fromState == "Cancelled")
          then: ignore
        - when: $(body.data.result.errorCode != nil)
          then: refuse
          problem: {code: not_cancelable, message: O pedido não pode mais ser cancelado.}

    # The transition returns no stock, and cancelOrder returns it only afterwards.
    - name: release
      when: $(settings.holds_stock == "true")
      post: /admin-api
      graphql: |
        mutation($order: ID!) { result: cancelOrder(input: {orderId: $order}) { ... on ErrorResult { errorCode } } }
      variables: {order: $(order_id)}
      errors:
        # The first comes once the stock is back, the second if it already was.
        - when: $(body.data.result.errorCode in ["ORDER_STATE_TRANSITION_ERROR", "EMPTY_ORDER_LINE_SELECTION_ERROR"])
          then: ignore

add_note:
  steps:
    - name: read
      post: /admin-api
      graphql: *read_order
      variables: {order: $(order_id)}

    - name: note
      when: $(none(steps.read.body.data.order.history.items, .data.note contains note.id))
      post: /admin-api
      graphql: |
        mutation($order: ID!, $note: String!) { addNoteToOrder(input: {id: $order, note: $note, isPublic: false}) { id } }
      variables: {order: $(order_id), note: $(note.text)}
