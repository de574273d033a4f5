# Every verb of extends, for the test of the schema.
mapping: 1
extends: vendure
without: shop_order.shipments
settings:
  key: {secret: true}
auth:
  - {after: admin, name: a, bearer: $(settings.key)}
  - {before: a, name: b, bearer: $(settings.key)}
  - {amend: a, headers: {X-A: 1}}
  - {replace: b, query: {key: $(settings.key)}}
  - {remove: b}
quote:
  steps:
    - {after: add_item, name: a, get: /a}
    - {before: a, name: b, get: /b}
    - {amend: a, query: {a: 1}}
    - {replace: b, post: /b}
    - {remove: b}
