# Magento 2.4: Open Source, Adobe Commerce and Mage-OS. The catalog comes from GraphQL,
# which shows what the storefront does. Orders are guest carts of the REST API.
# An item's id is a SKU, or PARENT::CHILD for a variant of a configurable product.
mapping: 1

settings:
  consumer_key: {secret: true}
  consumer_secret: {secret: true}
  access_token: {secret: true}
  access_token_secret: {secret: true}
  store_view: {default: default}
  payment_method: {optional: true} # An offline method's code; else banktransfer or checkmo, whichever is enabled.
  agreement_ids: {optional: true} # The terms that checkout demands, such as 1,2.
  street_lines:
    default: line1,line2
    one_of: ["line1,line2", "street,number,complement,district", "street,number,district,complement"]
  tax_id_format: {default: masked, one_of: [masked, plain]}
  tax_id_attribute: {optional: true} # An address attribute that takes the CPF or CNPJ, beside vat_id.
  billing_state: {default: SP} # For a buyer of virtual goods who gives no address.

requires: [last_name, phone]
emails_buyer: true
settling_time: 10m # As long as Magento's usual nginx configuration waits for PHP.

# Carts need no credentials, but reCAPTCHA lets only an integration pass.
auth:
  oauth1:
    consumer_key: $(settings.consumer_key)
    consumer_secret: $(settings.consumer_secret)
    token: $(settings.access_token)
    token_secret: $(settings.access_token_secret)
    signature: hmac_sha256

product:
  # An agent cannot configure a bundle, fill in a custom option or pick links.
  visible: >-
    $(product.item.type in ["SimpleProduct", "VirtualProduct", "DownloadableProduct", "ConfigurableProduct"]
    and none(product.item.options ?? [], .required == true) and product.item.links_purchased_separately != 1)
  id: $(product.item.sku)
  handle: $(product.item.url_key)
  title: $(plain_text(product.item.name))
  description: $(plain_text(product.item.description?.html))
  url: '$(product.item.url_key == nil ? nil : product.store_url + product.item.url_key + (product.item.url_suffix ?? ""))'
  categories: $(map(product.item.categories ?? [], .name))
  images:
    - {when: "$(product.item.image?.url != nil)", url: $(product.item.image.url), alt: $(product.item.image.label)}
    - for_each: $(product.item.media_gallery ?? [])
      when: $(each.disabled != true and each.url != product.item.image?.url)
      url: $(each.url)
      alt: $(each.label)
  variants:
    - when: $(product.item.type != "ConfigurableProduct")
      id: $(product.item.sku)
      sku: $(product.item.sku)
      price: $(reais(round(product.item.price_range.minimum_price.final_price.value, 2)))
      list_price: $(reais(round(product.item.price_range.minimum_price.regular_price.value, 2)))
      available: $(product.item.stock_status == "IN_STOCK")
    - for_each: $(product.item.variants ?? [])
      id: $(product.item.sku)::$(each.product.sku)
      sku: $(each.product.sku)
      title: $(plain_text(each.product.name))
      price: $(reais(round(each.product.price_range.minimum_price.final_price.value, 2)))
      list_price: $(reais(round(each.product.price_range.minimum_price.regular_price.value, 2)))
      available: $(each.product.stock_status == "IN_STOCK")
      options:
        - for_each: $(each.attributes)
          as: option
          name: $(find(product.item.configurable_options, .attribute_code == option.code).label)
          label: $(option.label)

search:
  steps:
    - name: list_products
      auth: none
      post: /graphql
      headers: &store_view {Store: $(settings.store_view)}
      graphql: &products |
        query($search: String, $filter: ProductAttributeFilterInput, $size: Int!, $page: Int!) {
          storeConfig { secure_base_link_url }
          products(search: $search, filter: $filter, pageSize: $size, currentPage: $page) {
            page_info { total_pages }
            items {
              type: __typename
              ...offer
              url_key url_suffix description { html } categories { name } image { url label } media_gallery { url label disabled }
              ... on CustomizableProductInterface { options { required } }
              ... on DownloadableProduct { links_purchased_separately }
              ... on ConfigurableProduct {
                configurable_options { attribute_code attribute_id_v2 label }
                variants { attributes { code label value_index } product { ...offer } }
              }
            }
          }
        }
        fragment offer on ProductInterface {
          sku name stock_status price_range { minimum_price { final_price { value currency } regular_price { value } } }
        }
      variables: {search: '$(query.text ?? "")', size: 20, page: $(page.number)}
      paging: {by: page, items: $(body.data.products.items), more: $(page.number < body.data.products.page_info.total_pages)}
      errors: &catalog_errors
        - when: $(any(body.errors, .message == "Requested store is not found"))
          then: misconfigured
          log: no store view has the code that store_view gives
        - when: $(any(body.data.products.items, (.price_range.minimum_price.final_price.currency ?? "BRL") != "BRL"))
          then: misconfigured
          log: the store view's currency is not BRL
  result:
    - {for_each: $(steps.list_products.items), item: $(each), store_url: $(steps.list_products.body.data.storeConfig.secure_base_link_url)}

lookup:
  steps:
    - name: find_products
      auth: none
      post: /graphql
      headers: *store_view
      graphql: *products
      variables:
        filter: {sku: {in: '$(uniq(concat(ids, map(ids, first(split(#, "::"))))))'}}
        size: 300
        page: 1
      errors: *catalog_errors
  result:
    - for_each: $(steps.find_products.body.data.products.items)
      item: $(each)
      store_url: $(steps.find_products.body.data.storeConfig.secure_base_link_url)

quote:
  steps:
    - name: find_products # The REST API would also sell what the storefront hides.
      auth: none
      post: /graphql
      headers: *store_view
      graphql: |
        query($skus: [String]) {
          products(filter: {sku: {in: $skus}}, pageSize: 300) {
            items {
              type: __typename
              sku name image { url } price_range { minimum_price { final_price { currency } } }
              ... on CustomizableProductInterface { options { required } }
              ... on DownloadableProduct { links_purchased_separately }
              ... on ConfigurableProduct {
                configurable_options { attribute_code attribute_id_v2 }
                variants { attributes { code value_index } product { sku name } }
              }
            }
          }
        }
      variables: {skus: '$(uniq(flatten(map(items, [.id, first(split(.id, "::"))]))))'}
      errors: *catalog_errors
      let:
        products: >-
          $(filter(body.data.products.items, .type in ["SimpleProduct", "VirtualProduct", "DownloadableProduct", "ConfigurableProduct"]
          and none(.options ?? [], .required == true) and .links_purchased_separately != 1))
        offers: >-
          $(flatten(map(products, let parent = #; parent.type != "ConfigurableProduct"
          ? [{id: parent.sku, sku: parent.sku, title: parent.name, image: parent.image?.url, digital: parent.type != "SimpleProduct"}]
          : map(parent.variants ?? [], ({id: parent.sku + "::" + .product.sku, sku: parent.sku, title: .product.name, image: parent.image?.url,
          choice: {extension_attributes: {configurable_item_options: map(.attributes, let code = .code;
          {option_id: text(find(parent.configurable_options, .attribute_code == code).attribute_id_v2), option_value: .value_index})}}})))))

    - name: create_cart # A new one each time: a cart adds quantities up, and cannot forget a shipping method.
      post: /rest/$(settings.store_view)/V1/guest-carts
      keep: {cart: $(body)}

    - name: add_item
      for_each: $(items)
      when: $(any(offers, .id == each.id))
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/items
      json:
        cartItem:
          quote_id: $(kept.cart)
          sku: $(find(offers, .id == each.id).sku)
          qty: $(each.quantity)
          product_option: $(find(offers, .id == each.id).choice)
      errors:
        - status: 404
          then: note
          problem: {code: item_unavailable, field: item, key: $(each.id), message: Produto não encontrado.}
        # Magento's errors have no codes, and come in the store view's language.
        - status: 400
          when: $(lower(body.message ?? "") matches "fewest|most you|maximum|minimum|quantities of|máxim|mínim|múltipl")
          then: note
          problem: {code: invalid, field: item, key: $(each.id), message: A loja não vende esta quantidade.}
        - status: 400
          then: note
          problem: {code: out_of_stock, field: item, key: $(each.id), message: Estoque insuficiente.}

    - name: read_cart
      get: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)
      keep: {quote_id: $(body.id)}
      errors:
        - when: $(body.currency.base_currency_code != "BRL" or body.currency.quote_currency_code != "BRL")
          then: misconfigured
          log: the website's base currency is not BRL
      let:
        added: $(filter(steps.add_item, .status == 200))
        virtual: $(body.is_virtual == true)
        ships: $(len(added) > 0 and not virtual)
        # A cart takes one coupon, and a path cannot carry every text.
        coupon: '$(len(added) == 0 or (first(coupons) ?? ".") matches "[/\\\\]|^[.]+$" ? nil : first(coupons))'

    - name: find_region
      when: $(has_address or virtual)
      get: /rest/$(settings.store_view)/V1/directory/countries/BR
      keep:
        region: >-
          $(let state = address.state ?? state_of_cep(address.postal_code) ?? upper(settings.billing_state);
          find(map(body.available_regions ?? [], ({id: integer(.id), code: .code, name: .name})), .code == state)
          ?? {code: state, name: state_name(state)})
      let: {region: $(kept.region)}

    - name: set_destination # A coupon's conditions see only the address that the cart has saved.
      when: $(has_address and coupon != nil)
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/billing-address
      json:
        useForShipping: true
        address: &destination
          country_id: BR
          postcode: $(format_cep(address.postal_code))
          city: $(address.city)
          region: $(region?.name)
          region_code: $(region?.code)
          region_id: $(region?.id)
      errors:
        - {status: 400, then: ignore}

    - name: apply_coupon
      when: $(coupon != nil)
      put: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/coupons/$(coupon)
      errors:
        - {status: [400, 404], then: ignore}

    - name: list_shipping
      when: $(has_address and ships)
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/estimate-shipping-methods
      json: {address: *destination}
      let:
        methods: $(filter(body, .available))
        method: $(find(methods, .carrier_code + "_" + .method_code == shipping_option))
      keep:
        method: $(find(body, .available and .carrier_code + "_" + .method_code == shipping_option) ?? {})

    - name: calculate
      when: $(len(added) > 0)
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/totals-information
      json:
        addressInformation:
          address: *destination
          shipping_carrier_code: $(method?.carrier_code)
          shipping_method_code: $(method?.method_code)
      let:
        totals: $(body)
        # Not grand_total, which can lack the tax.
        total: $(reais(round(totals.base_grand_total, 2)))
        freight: $(reais(round(totals.shipping_incl_tax ?? 0, 2)))
        extras: >-
          $(map(filter(totals.total_segments, .code not in ["subtotal", "shipping", "tax", "discount", "grand_total"]),
          ({title: .title ?? .code, amount: reais(round(.value ?? 0, 2))})))
        # Prices are shown with their tax, so a discount includes the tax that it saves.
        reduction: >-
          $((totals.discount_amount ?? 0) == 0 ? 0
          : sum(totals.items, reais(round(.row_total_incl_tax, 2))) + freight + sum(extras, .amount) - total)

  result:
    items:
      - for_each: $(added)
        id: $(each.each.id)
        title: $(plain_text(find(offers, .id == each.each.id).title))
        image_url: $(find(offers, .id == each.each.id).image)
        digital: $(find(offers, .id == each.each.id).digital == true)
        quantity: $(find(totals.items, .item_id == each.body.item_id).qty)
        unit_price: $(reais(round(find(totals.items, .item_id == each.body.item_id).price_incl_tax, 2)))
        subtotal: $(reais(round(find(totals.items, .item_id == each.body.item_id).row_total_incl_tax, 2)))
    discounts:
      - when: $((reduction ?? 0) != 0 or totals?.coupon_code != nil)
        code: '$(totals.coupon_code == nil ? nil : coupon)'
        title: $(find(totals.total_segments, .code == "discount")?.title ?? "Desconto")
        amount: $(reduction)
      - {for_each: "$(extras ?? [])", when: $(each.amount < 0), title: $(each.title), amount: $(-each.amount)}
    needs_shipping: $(ships)
    shipping_options:
      - for_each: $(methods ?? [])
        id: $(each.carrier_code)_$(each.method_code)
        title: $(plain_text(join([each.carrier_title, each.method_title], " - ")))
        carrier: $(plain_text(each.carrier_title))
        price: $(reais(round(each.price_incl_tax, 2)))
    shipping: $(freight ?? 0)
    included_tax: $(reais(round(totals?.tax_amount ?? 0, 2)))
    fees:
      - {for_each: "$(extras ?? [])", when: $(each.amount > 0), title: $(each.title), amount: $(each.amount)}
    total: $(total ?? 0)
    problems:
      - for_each: $(items)
        when: $(none(offers, .id == each.id))
        code: item_unavailable
        field: item
        key: $(each.id)
        message: Produto não encontrado.
      - for_each: $(coupons)
        when: $(each != coupon or steps.apply_coupon.status != 200)
        code: discount_code_invalid
        severity: warning
        field: coupon
        key: $(each)
        message: '$(each == first(coupons) ? "Cupom inválido." : "A loja aceita apenas um cupom por pedido.")'
      # Magento has run such text as a template (magento/magento2#39041).
      - when: $((join([buyer.name, buyer.email], " ") ?? "") matches "[{}]")
        code: invalid
        field: name
        message: &braces A loja não aceita chaves ({ }) em nomes e endereços.
      - when: $((join([address.name, address.line1, address.line2, address.city], " ") ?? "") matches "[{}]")
        code: invalid
        field: address
        message: *braces

shop_order: # Here order has the shop's record of it, and its shipments.
  id: $(order.record.entity_id)
  label: $(order.record.increment_id)
  total: $(reais(round(order.record.grand_total, 2)))
  # Its status is the merchant's own word, and "processing" may mean shipped but unpaid.
  status: >-
    $(let sale = order.record;
    sale.state == "canceled" ? "canceled"
    : (sale.total_refunded ?? 0) > 0 and sale.total_refunded >= (sale.total_paid ?? 0) ? "refunded"
    : any(sale.items, (.qty_shipped ?? 0) > 0) ? "shipped"
    : any(sale.items, (.qty_invoiced ?? 0) > 0) and round(sale.total_paid ?? 0, 2) >= round(sale.grand_total, 2) ? "paid" : "held")
  statuses: {held: held, paid: paid, shipped: shipped, canceled: canceled, refunded: refunded}
  shipments:
    - for_each: $(flatten(map(order.shipments ?? [], .tracks ?? [])))
      tracking_number: $(each.track_number)
      carrier: $(each.title)
  notes: $(map(reverse(filter(order.record.status_histories ?? [], .is_visible_on_front == 1 and .comment != nil)), plain_text(.comment)))

place: # The cart is that of the quote. An order names its cart, and that is how it is found.
  steps:
    - name: find_earlier # It also proves that the order can be found, before there is one.
      get: /rest/$(settings.store_view)/V1/orders
      query: &of_cart
        searchCriteria[filterGroups][0][filters][0][field]: quote_id
        searchCriteria[filterGroups][0][filters][0][value]: $(kept.quote_id)
        searchCriteria[pageSize]: 2
      errors:
        - &ignored_filter
          when: $(any(body.items, .quote_id != kept.quote_id))
          then: misconfigured
          log: the shop lists orders of other carts, so something drops the query
      let: {unplaced: $(len(body.items) == 0)}

    - name: read_cart
      when: $(unplaced)
      get: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)
      errors:
        - when: $(body.id != nil and (body.items_count ?? 0) < len(items))
          then: refuse
          problem: &sold_out {code: out_of_stock, message: Um dos produtos acabou de esgotar.}
        - when: >-
            $((join([buyer.name, buyer.email, address.name, address.line1, address.line2, address.city], " ") ?? "") matches "[{}]")
          then: refuse
          problem: {code: invalid, message: *braces}
      let:
        tax_id: '$(settings.tax_id_format == "plain" ? buyer.tax_id : format_cnpj(format_cpf(buyer.tax_id)))'
        street: >-
          $(let parts = {line1: address.line1, line2: address.line2,
          street: address.street, number: address.number, complement: address.complement, district: address.district};
          map(split(settings.street_lines, ","), parts[#] ?? (address.line1 == nil ? "Não informado" : "")))
        payment_methods: >-
          $(quote.total == 0 ? ["free"] : settings.payment_method == nil ? ["banktransfer", "checkmo"] : [settings.payment_method])

    - name: set_shipping
      when: $(unplaced and quote.needs_shipping)
      effect: false
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/shipping-information
      json:
        addressInformation:
          shipping_carrier_code: $(kept.method.carrier_code)
          shipping_method_code: $(kept.method.method_code)
          shipping_address:
            firstname: $(address.first_name ?? buyer.first_name)
            lastname: $(address.last_name ?? buyer.last_name)
            telephone: $(format_phone(address.phone ?? buyer.phone))
            email: $(buyer.email)
            vat_id: $(tax_id)
            street: $(street)
            city: $(address.city)
            postcode: $(format_cep(address.postal_code))
            region: $(kept.region.name)
            region_code: $(kept.region.code)
            region_id: $(kept.region.id)
            country_id: BR
            custom_attributes: &tax_id_attribute
              - when: $(settings.tax_id_attribute != nil and tax_id != nil)
                attribute_code: $(settings.tax_id_attribute)
                value: $(tax_id)
      errors:
        - status: 400
          when: $(lower(body.message ?? "") matches "stock|qty|quantity|estoque|quantidade")
          then: refuse
          problem: *sold_out
        - status: 400
          then: refuse
          problem: {code: invalid, field: address, message: A loja não aceitou o endereço. Confira-o e retire os símbolos.}
        - status: 404
          then: refuse
          problem: {code: invalid, field: shipping_option, message: Esta forma de entrega não está mais disponível.}

    - name: list_payment_methods
      when: $(unplaced)
      get: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/payment-methods
      errors:
        - status: 200
          when: $(none(body, .code in payment_methods))
          then: misconfigured
          log: enable the payment_method, or else banktransfer or checkmo; an order that costs nothing needs free
      let: {payment_method: "$(find(payment_methods, let code = #; any(body, .code == code)))"}

    - name: place # Not PUT …/order, which a proxy may send twice.
      when: $(unplaced)
      post: /rest/$(settings.store_view)/V1/guest-carts/$(kept.cart)/payment-information
      json:
        email: $(buyer.email)
        paymentMethod:
          method: $(payment_method)
          extension_attributes:
            agreement_ids: $(map(split(settings.agreement_ids, ",") ?? [], trim(#)))
        billingAddress: # Magento wants one even where nothing is shipped.
          firstname: $(buyer.first_name)
          lastname: $(buyer.last_name)
          telephone: $(format_phone(buyer.phone))
          email: $(buyer.email)
          vat_id: $(tax_id)
          street: $(street)
          city: $(address.city ?? "Não informado")
          postcode: $(format_cep(address.postal_code ?? "00000000"))
          region: $(kept.region.name)
          region_code: $(kept.region.code)
          region_id: $(kept.region.id)
          country_id: BR
          custom_attributes: *tax_id_attribute
      errors:
        # A module that fails after the order is saved gives the same 400.
        - {status: [400, 404], then: check}

    - name: read_order
      get: /rest/$(settings.store_view)/V1/orders
      query: *of_cart
      errors:
        - *ignored_filter
        - when: $(body.total_count == 1)
          then: ignore
        - when: $(body.total_count != 0 or steps.place.status == 200)
          then: unavailable
          log: the cart should have exactly one order
        - when: $(body.total_count == 0 and lower(steps.place.body.message ?? "") matches "terms|termos")
          then: misconfigured
          log: checkout demands terms and conditions; list them in agreement_ids
        - when: $(body.total_count == 0 and lower(steps.place.body.message ?? "") matches "captcha|guest|visitante|convidado")
          then: misconfigured
          log: allow guest checkout, and turn off the classic CAPTCHA for placing orders
        - when: $(body.total_count == 0 and lower(steps.place.body.message ?? "") matches "locked|bloquead")
          then: unavailable
          log: another request is placing this cart
        - when: $(body.total_count == 0 and lower(steps.place.body.message ?? "") matches "stock|qty|quantity|estoque|quantidade")
          then: refuse
          problem: *sold_out
        - when: $(body.total_count == 0)
          then: refuse
          problem: {code: order_refused, severity: needs_buyer_input, message: A loja não aceitou o pedido.}
      let: {sale: $(first(body.items))}

    - name: note_agent
      when: $(unplaced)
      post: /rest/$(settings.store_view)/V1/orders/$(sale.entity_id)/comments
      json:
        statusHistory:
          comment: >-
            Pedido feito pelo agente $(agent),
            $(paying_by.kind == "none" ? "sem cobrança" : paying_by.kind == "card" ? "a pagar com cartão" : "a pagar por Pix").
            Referência $(reference).
          parent_id: $(sale.entity_id)
          status: $(sale.status) # Without it, Magento erases the order's.
          is_customer_notified: 0
          is_visible_on_front: 0
      errors:
        - {status: [400, 401], then: ignore}
  result: '$({record: sale, shipments: []})'

find:
  steps:
    - name: list_orders
      when: $(kept.quote_id != nil)
      get: /rest/$(settings.store_view)/V1/orders
      query: *of_cart
      errors: [*ignored_filter]
  result: '$(kept.quote_id == nil ? [] : map(steps.list_orders.body.items, ({record: #, shipments: []})))'

order:
  steps:
    - &read_order
      name: read_order
      get: /rest/$(settings.store_view)/V1/orders/$(order_id)
      let: {sale: $(body)}

    - name: list_shipments
      when: $(any(sale.items, (.qty_shipped ?? 0) > 0))
      get: /rest/$(settings.store_view)/V1/shipments
      query: &of_order
        searchCriteria[filterGroups][0][filters][0][field]: order_id
        searchCriteria[filterGroups][0][filters][0][value]: $(order_id)
  result: '$({record: sale, shipments: filter(steps.list_shipments?.body?.items ?? [], text(.order_id) == order_id)})'

mark_paid: # An invoice is Magento's record of a payment, and no NF-e.
  steps:
    - *read_order

    - name: list_invoices
      get: /rest/$(settings.store_view)/V1/invoices
      query: *of_order
      errors:
        - when: $(any(body.items, any(.comments, (.comment ?? "") contains payment.id)))
          then: ignore
        - when: $(any(body.items, .state != 3)) # 3 is cancelled.
          then: misconfigured
          log: the order already has another invoice
        - when: $(sale.state in ["canceled", "closed"] or reais(round(sale.grand_total, 2)) != payment.amount)
          then: refuse
          problem: {code: order_changed, message: O pedido foi cancelado ou alterado na loja.}
        - when: $(sale.state in ["holded", "payment_review"])
          then: misconfigured
          log: the order is on hold or in review; release it or cancel it

    - name: invoice
      when: $(all(steps.list_invoices.body.items, .state == 3))
      post: /rest/$(settings.store_view)/V1/order/$(order_id)/invoice
      json:
        capture: true
        notify: true
        comment:
          comment: >-
            $(paying_by.kind == "none" ? "Sem cobrança" : paying_by.kind == "card" ? "Cartão" : "Pix") $(payment.id),
            de $(to_brl(payment.amount)). Agente $(agent). Referência $(reference).
          is_visible_on_front: 0
      errors:
        # The e-mail is sent, and can fail, after the invoice is saved.
        - {status: 400, then: unknown}

cancel:
  steps:
    - name: read_order
      get: /rest/$(settings.store_view)/V1/orders/$(order_id)
      errors:
        # Magento would cancel what is left of an order that is partly paid.
        - when: $((body.total_paid ?? 0) > 0)
          then: refuse
          problem: &not_cancelable {code: not_cancelable, message: O pedido não pode mais ser cancelado.}

    - name: cancel
      when: $(steps.read_order.body.state != "canceled")
      post: /rest/$(settings.store_view)/V1/orders/$(order_id)/cancel
      errors:
        - when: $(body == false)
          then: refuse
          problem: *not_cancelable

record_refund: # An offline credit memo, which moves no money.
  steps:
    - *read_order

    - name: list_credit_memos
      get: /rest/$(settings.store_view)/V1/creditmemos
      query: *of_order
      let:
        recorded: $(any(body.items, any(.comments ?? [], (.comment ?? "") contains "[" + refund.id + "]")))
        whole: $(refund.amount == reais(round(sale.total_paid ?? 0, 2)))

    - name: refund
      when: $(not recorded)
      post: /rest/$(settings.store_view)/V1/order/$(order_id)/refund
      json:
        notify: false
        comment:
          comment: '$(paying_by.kind == "card" ? "Estorno no cartão" : "Devolução por Pix") [$(refund.id)]. $(refund.reason)'
          is_visible_on_front: 0
        # No items means all of them, so a part is an adjustment with none of each.
        items:
          - {for_each: $(sale.items), when: $(not whole), order_item_id: $(each.item_id), qty: 0}
        arguments:
          shipping_amount: '$(whole ? nil : 0)'
          adjustment_positive: '$(whole ? nil : to_number(refund.amount))'
      errors:
        - status: 400
          then: refuse
          problem: {code: refund_refused, message: A loja não registrou a devolução.}

add_note:
  steps:
    - *read_order

    - name: comment
      when: $(none(sale.status_histories ?? [], (.comment ?? "") contains note.id))
      post: /rest/$(settings.store_view)/V1/orders/$(order_id)/comments
      json:
        statusHistory:
          comment: $(note.text)
          parent_id: $(sale.entity_id)
          status: $(sale.status) # Without it, Magento erases the order's.
          is_customer_notified: 0
          is_visible_on_front: 0
