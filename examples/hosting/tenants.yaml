# caddy bcp tenants apply tenants.yaml --dry-run
#
# A tenant keeps its secrets when they are left out, so delete them here after the first apply.

- id: aurora
  url: https://aurora.example.com.br
  aliases: [www.aurora.example.com.br]
  logins: [ana]
  settings:
    seller: {name: Café Aurora Ltda, cnpj: 19131243000197}
    shop:
      adapter: woocommerce
      url: http://10.20.0.10
      key: "{env.WC_KEY}"
      secret: "{env.WC_SECRET}"
    origin: {host: aurora.example.com.br}
    withdrawal: {days: 30}
  secrets:
    WC_KEY: ck_replace_me
    WC_SECRET: cs_replace_me
    MP_ACCESS_TOKEN: APP_USR-1-010126-replaceme-42
    MP_WEBHOOK_SECRET: replace-me

- id: boreal
  url: https://boreal.example.com.br
  upstream: 10.20.0.11:80
  settings:
    seller:
      name: Livraria Boreal Ltda
      cnpj: 00000000000191
    shop:
      adapter: vendure
      url: http://10.20.0.11
      settings:
        username: gateway
        password: "{env.VENDURE_PASSWORD}"
    pix: null # Not the provider's default: its buyers pay in the shop's own checkout.
  secrets:
    VENDURE_PASSWORD: replace-me
