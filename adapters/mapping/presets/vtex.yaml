# VTEX, to which the gateway is an external marketplace. The order's id is then made
# from the gateway's reference: VTEX refuses it a second time, and finds it at once.
# An item's id is that of a SKU.
mapping: 1

settings:
  app_key: {secret: true}
  app_token: {secret: true}
  callback_url: {optional: true} # In place of the gateway's own.
  storefront_url: {optional: true} # Where buyers see the shop; else its API's address.
  sales_channel: {default: "1"}
  affiliate: {default: BCP} # Three consonants, with which each order's id starts.
  reservation: {default: 1d} # How long an unpaid order holds its stock.
  webhook_secret: {secret: true, optional: true}

requires: [last_name, phone, tax_id, number, district]
emails_buyer: false # VTEX leaves the buyers of a marketplace to the marketplace.
settling_time: 5m

headers:
  Accept: application/json
  Content-Type: application/json

auth:
  headers: {X-VTEX-API-AppKey: $(settings.app_key), X-VTEX-API-AppToken: $(settings.app_token)}

product:
  visible: true # The search has only what the storefront shows.
  id: product-$(product.productId) # Products and SKUs are numbered apart.
  handle: $(product.linkText)
  title: $(product.productName)
  description: $(plain_text(product.description))
  url: >-
    $(settings.storefront_url == nil ? product.link
    : settings.storefront_url + (settings.storefront_url endsWith "/" ? "" : "/") + product.linkText + "/p")
  categories: '$(uniq(filter(flatten(map(product.categories ?? [], split(#, "/"))), # != "")))'
  images:
    - {for_each: "$(first(product.items)?.images ?? [])", url: $(each.imageUrl), alt: $(each.imageText)}
  variants:
    # Only the account's own offer, that of seller 1. One that is sold out may have no price.
    - for_each: '$(map(product.items, ({sku: #, offer: find(.sellers, .sellerId == "1")?.commertialOffer})))'
      when: $(each.offer != nil and (each.offer.Price > 0 or each.offer.AvailableQuantity > 0))
      id: $(each.sku.itemId)
      sku: $(first(each.sku.referenceId ?? [])?.Value)
      gtin: $(each.sku.ean)
      title: $(each.sku.nameComplete)
      price: $(reais(round(each.offer.Price * each.sku.unitMultiplier, 2)))
      list_price: $(reais(round(each.offer.ListPrice * each.sku.unitMultiplier, 2)))
      available: $(each.offer.AvailableQuantity > 0)
      options:
        - {for_each: "$(each.sku.variations ?? [])", as: name, name: $(name), label: '$(join(each.sku[name], ", "))'}
      images:
        - {for_each: "$(each.sku.images ?? [])", as: image, url: $(image.imageUrl), alt: $(image.imageText)}

search:
  steps:
    - name: list_products
      auth: none
      get: /api/catalog_system/pub/products/search
      query: {ft: $(query.text), sc: $(settings.sales_channel), _from: $(page.offset), _to: $(page.offset + 19)}
      paging: {by: offset, items: $(body), more: $(len(body) == 20 and page.offset + 20 <= 2500)}
  result: $(steps.list_products.items)

lookup: # An id that is no number would be read as a filter of its own.
  steps:
    - name: find_skus
      for_each: '$(chunks(filter(ids, # matches "^[1-9][0-9]{0,8}$"), 50))'
      auth: none
      get: /api/catalog_system/pub/products/search
      query: &by_sku {fq: '$(map(each, "skuId:" + #))', sc: $(settings.sales_channel), _from: 0, _to: 49}

    - name: find_products
      for_each: '$(chunks(filter(ids, # matches "^product-[1-9][0-9]{0,8}$"), 50))'
      auth: none
      get: /api/catalog_system/pub/products/search
      query: {fq: '$(map(each, "productId:" + digits(#)))', sc: $(settings.sales_channel), _from: 0, _to: 49}
  result: $(flatten(map(concat(steps.find_skus, steps.find_products), .body)))

quote:
  steps:
    - &find_skus
      name: find_skus # A simulation has no names, and also prices what the storefront hides.
      for_each: '$(chunks(filter(map(items, .id), # matches "^[1-9][0-9]{0,8}$"), 50))'
      auth: none
      get: /api/catalog_system/pub/products/search
      query: *by_sku

    - name: simulate
      when: $(any(steps.find_skus, len(.body) > 0))
      auth: none
      post: /api/checkout/pub/orderForms/simulation
      query: &channel {sc: $(settings.sales_channel), affiliateId: $(settings.affiliate)}
      json:
        items:
          - for_each: $(items)
            when: &shown $(any(steps.find_skus, any(.body, any(.items, .itemId == each.id))))
            id: $(each.id)
            quantity: $(each.quantity)
            seller: "1"
        country: BRA
        postalCode: $(address.postal_code)
        marketingData: {coupon: $(first(coupons))}
      errors:
        - status: 400
          when: $(body.error.code in ["CHK0023", "CHK0062", "FMT0038", "FMT0043"])
          then: refuse
          problem: &too_many {code: invalid, field: item, message: A loja não vende esta quantidade.}
      let:
        skus: $(flatten(map(steps.find_skus, map(.body, .items))))
        # A promotion may split an item into several lines. Each has its share of every freight.
        lines: &lines >-
          $(filter(map(body.items, let index = #index; {item: #, slas: filter(find(body.logisticsInfo, .itemIndex == index)?.slas ?? [],
          .deliveryChannel == "delivery" and len(.availableDeliveryWindows ?? []) == 0)}),
          let id = .item.id; any(items, .id == id) and .item.quantity > 0 and .item.availability in ["available", "cannotBeDelivered"]))
        # Not sellingPrice, which is rounded for each unit.
        priced: >-
          $(map(uniq(map(lines, .item.id)), let id = #; let own = map(filter(lines, .item.id == id), .item);
          let net = sum(own, centavos(.priceDefinition.total)); let gross = centavos(round(sum(own, .price * .unitMultiplier * .quantity), 0));
          {id: id, sku: find(skus, .itemId == id), quantity: sum(own, .quantity), net: net, gross: gross > net ? gross : net,
          unit: centavos(round(first(own).price * first(own).unitMultiplier, 0))}))
        # An order has one way to deliver, so it must suit every line.
        ways: >-
          $(map(filter(first(lines)?.slas ?? [], let id = .id; all(lines, any(.slas, .id == id))),
          let id = .id; map(lines, find(.slas, .id == id))))
        freight: $(sum(find(ways, first(#).id == shipping_option) ?? [], centavos(.price + (.tax ?? 0))))
        tax: $(sum(filter(body.totals, .id in ["Tax", "CustomTax"]), centavos(.value)))
        # VTEX's totals may count lines that it cannot sell.
        goods: >-
          $(len(lines) == len(body.items) ? sum(filter(body.totals, .id != "Shipping"), centavos(.value)) : sum(priced, .net) + tax)
        promotions: $(body.ratesAndBenefitsData?.rateAndBenefitsIdentifiers ?? [])
        objections: $(map(body.messages ?? [], .code))
        coupon: >-
          $(len(promotions) == 0 or "couponNotFound" in objections or "couponExpired" in objections ? nil : first(coupons))

  result:
    items:
      - for_each: $(priced ?? [])
        id: $(each.id)
        title: $(each.sku.nameComplete)
        image_url: $(first(each.sku.images ?? [])?.imageUrl)
        quantity: $(each.quantity)
        unit_price: $(each.unit)
        subtotal: $(each.gross)
        discount: $(each.gross - each.net)
    discounts:
      - when: $(coupon != nil or any(priced ?? [], .gross != .net))
        code: $(coupon)
        title: '$(len(promotions) == 0 ? "Desconto" : join(uniq(map(promotions, .name)), ", "))'
        amount: $(sum(priced, .gross - .net))
    needs_shipping: $(len(lines ?? []) > 0)
    shipping_options:
      - for_each: $(ways ?? [])
        id: $(first(each).id)
        title: $(first(each).name)
        description: >-
          $(join(uniq(map(each, let time = .shippingEstimate ?? "";
          time == "1bd" ? "1 dia útil" : time == "1d" ? "1 dia"
          : time endsWith "bd" ? digits(time) + " dias úteis" : time endsWith "d" ? digits(time) + " dias" : nil)), " / "))
        carrier: $(first(first(each).deliveryIds ?? [])?.courierName)
        price: $(sum(each, centavos(.price + (.tax ?? 0))))
    tax: $(tax ?? 0)
    total: $((goods ?? 0) + (freight ?? 0))
    problems:
      - for_each: $(items)
        when: $((find(priced ?? [], .id == each.id)?.quantity ?? 0) < each.quantity)
        code: >-
          $(any(steps.simulate?.body?.items ?? [], .id == each.id and .availability in ["available", "cannotBeDelivered", "withoutStock"])
          ? "out_of_stock" : "item_unavailable")
        field: item
        key: $(each.id)
        message: '$(any(steps.simulate?.body?.items ?? [], .id == each.id) ? "Quantidade indisponível." : "Produto não encontrado.")'
      - for_each: $(coupons)
        when: $(each != coupon)
        code: '$(each == first(coupons) and "couponExpired" in (objections ?? []) ? "discount_code_expired" : "discount_code_invalid")'
        severity: warning
        field: coupon
        key: $(each)
        message: '$(each == first(coupons) ? "Cupom inválido ou vencido." : "A loja aceita apenas um cupom por pedido.")'

hand_over:
  steps: [*find_skus]
  result:
    base: $(settings.storefront_url)
    path: /checkout/cart/add
    query:
      - {for_each: $(items), when: *shown, sku: $(each.id), qty: $(each.quantity), seller: 1}
      - {sc: $(settings.sales_channel)}

shop_order:
  id: $(order.orderId)
  label: $(order.sequence)
  reference: $(order.marketplaceOrderId)
  total: $(centavos(order.value))
  # Delivery and return are not statuses, and VTEX adds statuses without notice.
  status: >-
    $(let packages = order.packageAttachment?.packages ?? []; let sent = filter(packages, .type == "Output");
    order.status in ["cancel", "canceled"] ? "canceled"
    : any(packages, .type == "Input") and sum(filter(packages, .type == "Input"), .invoiceValue) >= order.value ? "refunded"
    : order.status == "invoiced" and len(sent) > 0 and all(sent, .courierStatus?.finished == true) ? "delivered"
    : order.status == "invoiced" or any(sent, (.trackingNumber ?? "") != "") ? "shipped"
    : order.status == "waiting-ffmt-authorization" ? "held"
    : order.status in ["authorize-fulfillment", "window-to-cancel", "ready-for-handling", "start-handling", "handling", "invoice"]
    or order.authorizedDate != nil ? "paid" : "held")
  statuses: {held: held, paid: paid, shipped: shipped, delivered: delivered, canceled: canceled, refunded: refunded}
  shipments:
    - for_each: $(order.packageAttachment?.packages ?? [])
      when: $(each.type == "Output")
      tracking_number: $(each.trackingNumber)
      tracking_url: $(each.trackingUrl)
      carrier: $(each.courier)
  notes: >-
    $(map(filter(order.packageAttachment?.packages ?? [], .type == "Output" and (.invoiceKey ?? "") != ""),
    "Nota fiscal " + .invoiceNumber + ", chave de acesso " + .invoiceKey + "."))
  nfe:
    access_key: $(last(filter(order.packageAttachment?.packages ?? [], .type == "Output" and (.invoiceKey ?? "") != ""))?.invoiceKey)

callback: # VTEX completes a cancellation only once /pvt/orders/REFERENCE/cancel has answered so.
  json: {orderId: "$(settings.affiliate)-$(path[2])", receipt: "$(path[2])", date: $(received_at)}

place:
  steps:
    - name: simulate
      effect: false
      auth: none
      post: /api/checkout/pub/orderForms/simulation
      query: *channel
      json:
        items:
          - {for_each: $(items), id: $(each.id), quantity: $(each.quantity), seller: "1"}
        country: BRA
        postalCode: $(address.postal_code)
        marketingData: &coupon {coupon: "$(find(quote.discounts, .code != nil)?.code)"}
      errors:
        - when: >-
            $(body.items != nil and any(items, let id = .id;
            .quantity > sum(filter(body.items, .id == id and .availability in ["available", "cannotBeDelivered"]), .quantity)))
          then: refuse
          problem: &sold_out {code: out_of_stock, message: Um dos produtos acabou de esgotar.}
        - when: $(any(body.logisticsInfo, none(.slas, .id == shipping_option)))
          then: refuse
          problem: &no_way {code: invalid, field: shipping_option, message: Esta forma de entrega não está mais disponível.}
      let:
        lines: *lines
        deliveries: '$(map(lines, ({index: #index, sla: find(.slas, .id == shipping_option)})))'
        company: $(buyer.tax_id_kind == "cnpj")

    - name: place
      post: /api/fulfillment/pvt/orders
      query: *channel
      json:
        - marketplaceOrderId: $(reference)
          marketplacePaymentValue: $(to_centavos(quote.total)) # VTEX refuses any total but its own.
          marketplaceServicesEndpoint: $(settings.callback_url ?? gateway.callback_url)
          items:
            - {for_each: $(lines), id: $(each.item.id), quantity: $(each.item.quantity), seller: "1", price: $(each.item.sellingPrice)}
          clientProfileData:
            email: $(buyer.email)
            firstName: $(buyer.first_name)
            lastName: $(buyer.last_name)
            phone: $(buyer.phone)
            documentType: $(buyer.tax_id_kind)
            document: $(buyer.tax_id)
            isCorporate: $(company)
            corporateName: '$(company ? buyer.name : nil)'
            corporateDocument: '$(company ? buyer.tax_id : nil)'
          shippingData:
            address:
              addressType: residential
              receiverName: $(address.name ?? buyer.name)
              street: $(address.street)
              number: $(address.number)
              complement: $(address.complement)
              neighborhood: $(address.district)
              city: $(address.city)
              state: $(address.state)
              postalCode: $(address.postal_code)
              country: BRA
            logisticsInfo:
              - for_each: $(deliveries)
                itemIndex: $(each.index)
                selectedSla: $(each.sla.id)
                selectedDeliveryChannel: delivery
                shippingEstimate: $(each.sla.shippingEstimate)
                price: $(each.sla.price)
                lockTTL: $(settings.reservation)
          marketingData: *coupon
          openTextField:
            value: >-
              Pedido feito pelo agente $(agent),
              $(paying_by.kind == "none" ? "sem cobrança" : paying_by.kind == "card" ? "a pagar com cartão" : "a pagar por Pix").
      errors:
        - when: $(status >= 400 and body.error.code in ["FMT009", "FMT0060"]) # The order exists.
          then: ignore
        - when: $(status >= 400 and body.error.code in ["FMT002", "FMT005", "ORD027", "ORD028"])
          then: refuse
          problem: *sold_out
        - when: $(status >= 400 and body.error.code in ["FMT003", "FMT004", "FMT010"])
          then: refuse
          problem: *no_way
        - when: $(status >= 400 and body.error.code in ["FMT006", "FMT007"])
          then: refuse
          problem: {code: total_refused, field: total, message: "A loja não confirmou o total. Se há um cupom, retire-o e tente de novo."}
        - when: $(status >= 400 and body.error.code in ["FMT0038", "FMT0043"])
          then: refuse
          problem: *too_many
        - when: $(status >= 400 and body.error.code in ["CHK0099", "CHK0126", "FMT0032", "ORD006", "ORD007"])
          then: refuse
          problem: {code: invalid, message: 'A loja não aceitou os dados. Encurte-os, e retire os símbolos < > ? + " ; e %.'}
        - when: $(status >= 400 and body.error.code in ["FMT0021", "FMT0031", "FMT0036"])
          then: misconfigured
          log: $(body.error.code); check affiliate and sales_channel
        # Any other error may have come with the order half made.
        - status: 400
          then: unknown
          log: $(body.error.code)

    - &read_by_reference
      name: read_order # Never the list of orders, which lags by minutes.
      get: /api/oms/pvt/orders/$(settings.affiliate)-$(reference)
      errors:
        - {status: 404, when: $(body.error.code == "OMS007"), then: ignore}
  result: '$(steps.read_order.status == 404 ? nil : steps.read_order.body)'

find:
  steps: [*read_by_reference]
  result: '$(steps.read_order.status == 404 ? [] : [steps.read_order.body])'

order:
  steps:
    - name: read_order
      get: /api/oms/pvt/orders/$(order_id)
  result: $(steps.read_order.body)

mark_paid:
  steps:
    - name: read_order
      get: /api/oms/pvt/orders/$(order_id)
      errors:
        - when: $(body.value != nil and (body.status in ["cancel", "canceled"] or centavos(body.value) != payment.amount))
          then: refuse
          problem: &changed {code: order_changed, message: O pedido foi cancelado ou alterado na loja.}
      let:
        unpaid: >-
          $(body.status == "waiting-ffmt-authorization" or (body.authorizedDate == nil and body.status not in
          ["authorize-fulfillment", "window-to-cancel", "ready-for-handling", "start-handling", "handling", "invoice", "invoiced"]))

    - name: note_payment # First, so that no order is paid without it.
      when: $(unpaid)
      effect: false
      post: /api/oms/pvt/orders/$(order_id)/interactions
      json:
        source: caddy-bcp
        message: >-
          $(paying_by.kind == "none" ? "Sem cobrança" : paying_by.kind == "card" ? "Cartão" : "Pix") $(payment.id),
          de $(to_brl(payment.amount)), recebido em $(payment.paid_at).
      reply: text

    - name: authorize
      when: $(unpaid)
      post: /api/fulfillment/pvt/orders/$(order_id)/fulfill
      query: *channel
      json: {marketplaceOrderId: $(reference)}
      errors:
        - status: 400
          when: $(body.error.code in ["FMT002", "FMT014", "FMT0022"]) # The reservation has lapsed.
          then: refuse
          problem: {code: out_of_stock, message: Um dos produtos esgotou antes do pagamento.}
        - status: 400
          when: $(body.error.code == "FMT0056") # The order was left incomplete.
          then: refuse
          problem: *changed
        - status: 400
          then: unknown
          log: $(body.error.code)

    - name: renew_hook # VTEX deletes a hook that has been idle for three days.
      when: $(gateway.webhook_url != nil)
      effect: false
      post: /api/orders/hook/config
      json:
        filter: {type: FromOrders, expression: 'affiliateId = "$(settings.affiliate)"', disableSingleFire: true}
        hook:
          url: $(gateway.webhook_url)
          headers: {key: $(settings.webhook_secret)}
      reply: text
      errors:
        - {when: $(status >= 400), then: ignore}

cancel:
  steps:
    - name: read_order
      get: /api/oms/pvt/orders/$(order_id)
      errors:
        # VTEX would cancel a paid order too.
        - when: $(body.authorizedDate != nil and body.status not in ["waiting-ffmt-authorization", "cancel", "canceled"])
          then: refuse
          problem: &not_cancelable {code: not_cancelable, message: O pedido não pode mais ser cancelado.}

    - name: cancel
      when: $(steps.read_order.body.status not in ["cancel", "canceled"])
      post: /api/oms/pvt/orders/$(order_id)/cancel
      json: {reason: O pedido não foi pago.}
      errors:
        - {status: 400, then: refuse, problem: *not_cancelable}

add_note: # In VTEX DO, since an order's interactions cannot be read back.
  steps:
    - name: list_notes
      get: /api/do/notes
      query: {target.id: $(order_id), perPage: 30} # An order has at most 30.
      reply: text # VTEX does not describe it.

    - name: note
      when: $(not (steps.list_notes.body contains note.id))
      post: /api/do/notes
      json:
        target: {id: $(order_id), type: order, url: /orders/$(order_id)}
        domain: oms
        description: $(note.text)

webhook:
  verify: token
  secret: $(settings.webhook_secret)
  header: key
  orders: $(body.OrderId)
