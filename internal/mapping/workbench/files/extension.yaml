# The preset PRESET, with your changes. The reference is docs/mapping.md.
# Its settings are given in the Caddyfile: SETTINGS.
# To read its steps: caddy bcp adapter init --preset PRESET copy.yaml
mapping: 1
extends: PRESET

# A key here is laid over the preset's:
#
# requires: [tax_id, phone]
#
# Steps are changed by name, with amend, replace, remove, before and after:
#
# place:
#   steps:
#     - amend: NAME
#       headers: {X-Origem: agente}
