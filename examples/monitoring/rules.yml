# Prometheus rules for caddy-bcp; docs/monitoring.md explains each metric.
# Give the nodes of one database one job. Their counters add up, and their gauges repeat each other.
groups:
  - name: caddy-bcp-measures
    interval: 5m
    rules:
      - record: protocol_outcome:caddy_bcp_checkouts_ended:ratio1d
        expr: |
          sum by (job, protocol, outcome) (increase(caddy_bcp_checkouts_ended_total[1d]))
            / on (job, protocol) group_left ()
          (sum by (job, protocol) (increase(caddy_bcp_checkouts_started_total[1d])) > 0)
      - record: reason:caddy_bcp_checkouts_recovered:ratio7d
        expr: |
          sum by (job, reason) (increase(caddy_bcp_checkouts_recovered_total[7d]))
            /
          (sum by (job, reason) (increase(caddy_bcp_checkouts_escalated_total[7d])) > 0)
      - record: job:caddy_bcp_webhook_failures:ratio1h
        expr: |
          sum by (job) (increase(caddy_bcp_webhook_deliveries_total{result=~"failed|abandoned"}[1h]))
            /
          (sum by (job) (increase(caddy_bcp_webhook_deliveries_total[1h])) > 0)

  - name: caddy-bcp
    rules:
      - alert: BCPDatabaseDown
        expr: caddy_bcp_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its database, so agents get 503 and no payment is settled."

      - alert: BCPJobsLate
        expr: max by (job, queue) (caddy_bcp_queue_age_seconds) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Jobs of the queue {{ $labels.queue }} have waited for over a minute."

      - alert: BCPMoneyStuck
        expr: |
          max by (job, kind) (caddy_bcp_open_cases{kind!~"shop_misconfigured|psp_misconfigured|certificate_expiring|order_unreadable|webhook_abandoned"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Open cases of the kind {{ $labels.kind }}: {{ $value }}. See caddy bcp attention."

      - alert: BCPCredentialsFailing
        expr: max by (job, kind) (caddy_bcp_open_cases{kind=~"shop_misconfigured|psp_misconfigured"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Shops with the case {{ $labels.kind }}: {{ $value }}. See caddy bcp doctor."

      - alert: BCPOrdersUnreadable
        expr: max by (job) (caddy_bcp_open_cases{kind="order_unreadable"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Orders that their shop does not tell of: {{ $value }}."

      - alert: BCPCertificateExpiring
        expr: min by (job) (caddy_bcp_psp_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: A PSP client certificate ends within 14 days. Its shop has the case certificate_expiring.

      - alert: BCPDuplicateOrder
        expr: sum by (job) (increase(caddy_bcp_duplicates_total{kind="order"}[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: A shop has two orders for one purchase. Cancel one there.

      - alert: BCPWebhooksFailing
        expr: |
          job:caddy_bcp_webhook_failures:ratio1h > 0.5
            and on (job)
          sum by (job) (increase(caddy_bcp_webhook_deliveries_total{result="failed"}[1h])) > 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most webhooks to platforms fail. See caddy bcp webhooks.

      - alert: BCPWebhookAbandoned
        expr: sum by (job) (increase(caddy_bcp_webhook_deliveries_total{result="abandoned"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A platform took no webhook for four days. See caddy bcp webhooks.

      - alert: BCPNotificationsRefused
        expr: sum by (job, party) (increase(caddy_bcp_notifications_total{result="refused"}[1h])) > 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Webhooks from a {{ $labels.party }} are refused. If they are its own, check the secret."

      - alert: BCPMerchantNotAlerted
        expr: sum by (job, channel) (increase(caddy_bcp_alerts_total{result=~"failed|abandoned"}[2h])) > 0
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "Alerts to a merchant keep failing by {{ $labels.channel }}. The log names the shop."

      - alert: BCPRequestsFailing
        expr: |
          sum by (job) (rate(caddy_bcp_requests_total{result=~"gateway_unavailable|shop_unavailable|processor_unavailable"}[10m]))
            /
          sum by (job) (rate(caddy_bcp_requests_total[10m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of agents' requests get 503.

      - alert: BCPCallsFailing
        expr: |
          sum by (job, party) (rate(caddy_bcp_calls_total{result=~"unavailable|unknown"}[10m]))
            /
          sum by (job, party) (rate(caddy_bcp_calls_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 10% of the calls to a {{ $labels.party }} fail."

      - alert: BCPCallsSlow
        expr: histogram_quantile(0.95, sum by (job, party, le) (rate(caddy_bcp_call_duration_seconds_bucket[10m]))) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the calls to a {{ $labels.party }} take more than five seconds."
