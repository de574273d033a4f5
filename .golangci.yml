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
