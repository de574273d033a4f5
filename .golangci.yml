version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
  exclusions:
    presets: [std-error-handling]
    rules:
      # Buyers' messages are in Portuguese.
      - linters: [misspell]
        text: is a misspelling of
        source: '"'
  settings:
    # Imports run one way; docs/architecture.md draws the layers.
    depguard:
      rules:
        caddy-stays-at-the-edge:
          list-mode: lax
          files: ["$all", "!**/caddymodule/**", "!**/cmd/**", "!**/examples/**", "!**/e2e/**", "!**/xcaddy.go"]
          deny:
            - pkg: github.com/caddyserver/caddy
              desc: only caddymodule, cmd and examples know Caddy
        commerce:
          list-mode: lax
          files: ["${base-path}/commerce/**", "!$test"]
          deny: &upwards
            - pkg: github.com/caddybcp/caddy-bcp
              desc: this layer may import only what its rule allows
          allow:
            - github.com/caddybcp/caddy-bcp/commerce
        textfile:
          list-mode: lax
          files: ["${base-path}/internal/textfile/**", "!$test"]
          deny: *upwards
        bucket-and-calendar:
          list-mode: lax
          files: ["${base-path}/internal/bucket/**", "${base-path}/internal/calendar/**", "!$test"]
          deny: *upwards
        host:
          list-mode: lax
          files: ["${base-path}/host/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/textfile
        hosttest:
          list-mode: lax
          files: ["${base-path}/internal/hosttest/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/host
        inert:
          list-mode: lax
          files: ["${base-path}/internal/inert/**", "!$test"]
          deny: *upwards
        cli:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/inert
        config:
          list-mode: lax
          files: ["${base-path}/config/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/commerce
        adapters:
          list-mode: lax
          files: ["${base-path}/adapters/**", "${base-path}/internal/mapping/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/cli
            - github.com/caddybcp/caddy-bcp/internal/hosttest
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/internal/newfile
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/adapters
            - github.com/caddybcp/caddy-bcp/internal/mapping
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/host
        payments:
          list-mode: lax
          files: ["${base-path}/psp/**", "${base-path}/internal/psp/**", "${base-path}/pix/**", "${base-path}/card/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/internal/hosttest
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/psp
            - github.com/caddybcp/caddy-bcp/internal/psp
            - github.com/caddybcp/caddy-bcp/card
            - github.com/caddybcp/caddy-bcp/pix
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/host
        protocol:
          list-mode: lax
          files: ["${base-path}/internal/protocol/**", "!$test"]
          deny: *upwards
        signing:
          list-mode: lax
          files: ["${base-path}/internal/signing/**", "!$test"]
          deny: *upwards
        outbound:
          list-mode: lax
          files: ["${base-path}/internal/outbound/**", "!$test"]
          deny: *upwards
        store:
          list-mode: lax
          files: ["${base-path}/internal/store/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/commerce
        translate:
          list-mode: lax
          files: ["${base-path}/translate/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/translate/internal
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/protocol
        negotiation:
          list-mode: lax
          files: ["${base-path}/negotiation/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/bucket
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/outbound
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
        sdjwt:
          list-mode: lax
          files: ["${base-path}/internal/sdjwt/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/signing
        mandate:
          list-mode: lax
          files: ["${base-path}/internal/mandate/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/sdjwt
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/negotiation
            - github.com/caddybcp/caddy-bcp/translate/ap2
        evidence:
          list-mode: lax
          files: ["${base-path}/internal/evidence/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/mandate
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/translate/ap2
        feed:
          list-mode: lax
          files: ["${base-path}/internal/feed/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/translate/acp
        checkout:
          list-mode: lax
          files: ["${base-path}/internal/checkout/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/policy
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/pix$
            - github.com/caddybcp/caddy-bcp/pix/brcode
            - github.com/caddybcp/caddy-bcp/psp$
            - github.com/caddybcp/caddy-bcp/card$
        guard-and-catalog:
          list-mode: lax
          files: ["${base-path}/internal/guard/**", "${base-path}/internal/catalog/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
        policy-and-extension:
          list-mode: lax
          files: ["${base-path}/internal/policy/**", "${base-path}/internal/extension/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/negotiation
        keys:
          list-mode: lax
          files: ["${base-path}/internal/keys/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/store
        tenant:
          list-mode: lax
          files: ["${base-path}/internal/tenant/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/internal/tenant$
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal/outbound
            - github.com/caddybcp/caddy-bcp/internal/store
        doctor:
          list-mode: lax
          files: ["${base-path}/internal/doctor/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/negotiation
            - github.com/caddybcp/caddy-bcp/psp$
            - github.com/caddybcp/caddy-bcp/internal/outbound
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/store
        webroot:
          list-mode: lax
          files: ["${base-path}/internal/webroot/**", "!$test"]
          deny: *upwards
        console:
          list-mode: lax
          files: ["${base-path}/internal/console/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/store
        records:
          list-mode: lax
          files: ["${base-path}/internal/records/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/checkout
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/store
        metrics:
          list-mode: lax
          files: ["${base-path}/internal/metrics/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/store
        trail:
          list-mode: lax
          files: ["${base-path}/internal/trail/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/host
        alert:
          list-mode: lax
          files: ["${base-path}/internal/alert/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/psp$
            - github.com/caddybcp/caddy-bcp/internal/checkout
            - github.com/caddybcp/caddy-bcp/internal/metrics
            - github.com/caddybcp/caddy-bcp/internal/store
        books:
          list-mode: lax
          files: ["${base-path}/internal/books/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/checkout
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/psp$
        pages:
          list-mode: lax
          files: ["${base-path}/internal/pages/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/calendar
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/checkout
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/translate
        auth:
          list-mode: lax
          files: ["${base-path}/internal/auth/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/bucket
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal/auth
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/negotiation
        webhook:
          list-mode: lax
          files: ["${base-path}/internal/webhook/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/internal/metrics
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal/outbound
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/negotiation
            - github.com/caddybcp/caddy-bcp/translate
        pipeline:
          list-mode: lax
          files: ["${base-path}/internal/pipeline/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/metrics
            - github.com/caddybcp/caddy-bcp/internal/trail
            - github.com/caddybcp/caddy-bcp/internal/mandate
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/auth
            - github.com/caddybcp/caddy-bcp/internal/catalog
            - github.com/caddybcp/caddy-bcp/internal/checkout
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
            - github.com/caddybcp/caddy-bcp/internal/store
            - github.com/caddybcp/caddy-bcp/negotiation
            - github.com/caddybcp/caddy-bcp/translate
        transport:
          list-mode: lax
          files: ["${base-path}/internal/transport/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/auth
            - github.com/caddybcp/caddy-bcp/internal/pipeline
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/transport$
            - github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc
            - github.com/caddybcp/caddy-bcp/translate
        gateway:
          list-mode: lax
          files: ["${base-path}/internal/gateway/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal
            - github.com/caddybcp/caddy-bcp/negotiation
            - github.com/caddybcp/caddy-bcp/pix$
            - github.com/caddybcp/caddy-bcp/psp$
            - github.com/caddybcp/caddy-bcp/card$
            - github.com/caddybcp/caddy-bcp/translate
        newfile:
          list-mode: lax
          files: ["${base-path}/internal/newfile/**", "!$test"]
          deny: *upwards
        weburl:
          list-mode: lax
          files: ["${base-path}/internal/weburl/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/protocol
        agent:
          list-mode: lax
          files: ["${base-path}/internal/agent/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/textfile
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/config
            - github.com/caddybcp/caddy-bcp/internal/newfile
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/signing
        rehearsal:
          list-mode: lax
          files: ["${base-path}/internal/rehearsal/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/internal/inert
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/internal/agent
            - github.com/caddybcp/caddy-bcp/internal/newfile
            - github.com/caddybcp/caddy-bcp/internal/protocol
            - github.com/caddybcp/caddy-bcp/internal/weburl
            - github.com/caddybcp/caddy-bcp/pix/brcode
        setup:
          list-mode: lax
          files: ["${base-path}/internal/setup/**", "!$test"]
          deny: *upwards
          allow:
            - github.com/caddybcp/caddy-bcp/adapters$
            - github.com/caddybcp/caddy-bcp/adapters/mapping$
            - github.com/caddybcp/caddy-bcp/commerce
            - github.com/caddybcp/caddy-bcp/host
            - github.com/caddybcp/caddy-bcp/internal/weburl
