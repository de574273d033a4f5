# promtool test rules rules.test.yml
rule_files: [rules.yml]
tests:
  - name: two nodes in trouble
    interval: 1m
    input_series:
      - {series: 'caddy_bcp_database_up{job="caddy", instance="a"}', values: 1x30}
      - {series: 'caddy_bcp_database_up{job="caddy", instance="b"}', values: 1 0x30}
      - {series: 'caddy_bcp_open_cases{job="caddy", instance="a", kind="refund_failed"}', values: 2x30}
      - {series: 'caddy_bcp_open_cases{job="caddy", instance="b", kind="refund_failed"}', values: 2x30}
      - {series: 'caddy_bcp_open_cases{job="caddy", instance="a", kind="payment_disputed"}', values: 0x30}
      - {series: 'caddy_bcp_open_cases{job="caddy", instance="a", kind="psp_misconfigured"}', values: 1x30}
      - {series: 'caddy_bcp_duplicates_total{job="caddy", instance="a", kind="order"}', values: 0x10 1x20}
      - {series: 'caddy_bcp_duplicates_total{job="caddy", instance="a", kind="request"}', values: 0+5x30}
      - {series: 'caddy_bcp_psp_certificate_expiry_timestamp_seconds{job="caddy", instance="a"}', values: 1210200x30} # 14 days and 10 minutes
      - {series: 'caddy_bcp_webhook_deliveries_total{job="caddy", instance="a", result="failed"}', values: 0+10x30}
      - {series: 'caddy_bcp_webhook_deliveries_total{job="caddy", instance="a", result="delivered"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: BCPMoneyStuck}
      - {eval_time: 5m, alertname: BCPDuplicateOrder}
      - {eval_time: 5m, alertname: BCPCertificateExpiring}
      - eval_time: 5m
        alertname: BCPDatabaseDown
        exp_alerts:
          - exp_labels: {job: caddy, severity: critical, instance: b}
            exp_annotations: {summary: "b cannot use its database, so agents get 503 and no payment is settled."}
      - eval_time: 15m
        alertname: BCPMoneyStuck
        exp_alerts:
          - exp_labels: {job: caddy, severity: critical, kind: refund_failed}
            exp_annotations: {summary: "Open cases of the kind refund_failed: 2. See caddy bcp attention."}
      - eval_time: 15m
        alertname: BCPCredentialsFailing
        exp_alerts:
          - exp_labels: {job: caddy, severity: critical, kind: psp_misconfigured}
            exp_annotations: {summary: "Shops with the case psp_misconfigured: 1. See caddy bcp doctor."}
      - eval_time: 15m
        alertname: BCPDuplicateOrder
        exp_alerts:
          - exp_labels: {job: caddy, severity: critical}
            exp_annotations: {summary: "A shop has two orders for one purchase. Cancel one there."}
      - eval_time: 15m
        alertname: BCPCertificateExpiring
        exp_alerts:
          - exp_labels: {job: caddy, severity: warning}
            exp_annotations: {summary: "A PSP client certificate ends within 14 days. Its shop has the case certificate_expiring."}
      - eval_time: 30m
        alertname: BCPWebhooksFailing
        exp_alerts:
          - exp_labels: {job: caddy, severity: warning}
            exp_annotations: {summary: "Most webhooks to platforms fail. See caddy bcp webhooks."}

  - name: the measures
    interval: 1m
    input_series:
      - {series: 'caddy_bcp_checkouts_started_total{job="caddy", protocol="bcp"}', values: 0+4x30}
      - {series: 'caddy_bcp_checkouts_started_total{job="caddy", protocol="acp"}', values: 0x30}
      - {series: 'caddy_bcp_checkouts_ended_total{job="caddy", protocol="bcp", outcome="completed"}', values: 0+1x30}
      - {series: 'caddy_bcp_checkouts_ended_total{job="caddy", protocol="acp", outcome="completed"}', values: 0x30}
      - {series: 'caddy_bcp_checkouts_escalated_total{job="caddy", protocol="bcp", reason="approval"}', values: 0+2x30}
      - {series: 'caddy_bcp_checkouts_recovered_total{job="caddy", protocol="bcp", reason="approval"}', values: 0+1x30}
    promql_expr_test:
      - eval_time: 30m
        expr: sum by (protocol, outcome) (protocol_outcome:caddy_bcp_checkouts_ended:ratio1d)
        exp_samples: [{labels: '{protocol="bcp", outcome="completed"}', value: 0.25}]
      - eval_time: 30m
        expr: sum by (reason) (reason:caddy_bcp_checkouts_recovered:ratio7d)
        exp_samples: [{labels: '{reason="approval"}', value: 0.5}]
