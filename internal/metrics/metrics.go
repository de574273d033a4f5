// Package metrics counts what the gateway does, for Prometheus. The counts belong to the
// process, so that they outlast a configuration. No label takes its value from a request,
// a shop or a setting. docs/monitoring.md is their reference.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const prefix = "caddy_bcp_"

var collectors []prometheus.Collector

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	vector := prometheus.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	collectors = append(collectors, vector)
	return vector
}

func histogram(name, help string, labels ...string) *prometheus.HistogramVec {
	buckets := []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 20, 60}
	vector := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}, labels)
	collectors = append(collectors, vector)
	return vector
}

var (
	requests        = counter("requests_total", "Requests of agents.", "protocol", "operation", "result")
	requestDuration = histogram("request_duration_seconds", "Time taken by an operation, its calls included.", "operation")
	calls           = counter("calls_total", "Calls to shops and PSPs.", "party", "operation", "result")
	callDuration    = histogram("call_duration_seconds", "Time taken by a call to a shop or a PSP, its wait for a turn included.", "party", "operation")
	started         = counter("checkouts_started_total", "Checkouts created.", "protocol")
	ended           = counter("checkouts_ended_total", "Checkouts completed, canceled or expired.", "protocol", "outcome")
	escalated       = counter("checkouts_escalated_total", "Checkouts that came to need their buyer, by the first reason.", "protocol", "reason")
	recovered       = counter("checkouts_recovered_total", "Escalated checkouts that were then completed, by the first reason.", "protocol", "reason")
	duplicates      = counter("duplicates_total", "Requests, payments and orders that came twice.", "kind")
	webhooks        = counter("webhook_deliveries_total", "Tries to tell a platform of its order.", "result")
	notifications   = counter("notifications_total", "Webhooks that came from shops and PSPs.", "party", "result")
	alerts          = counter("alerts_total", "Tries to tell a merchant of a case.", "channel", "result")
)

// Register adds all metrics to a registry, with the gauges that read gives.
func Register(registry prometheus.Registerer, read Reader) error {
	for _, collector := range collectors {
		if err := registry.Register(collector); err != nil {
			return err
		}
	}
	return registry.Register(&gauges{read: read})
}

// The parties.
const (
	Shop = "shop"
	PSP  = "psp"
)

// The results of a request besides the codes of errors. The first is also that of a call.
const (
	OK       = "ok"
	Replayed = "replayed"
	// Refused is an answer of 200 that says that there is no such thing for this caller.
	Refused = "refused"
)

// The results of sending a webhook or an alert. The last is the last failure.
const (
	Delivered = "delivered"
	Failed    = "failed"
	Abandoned = "abandoned"
)

// The channels of an alert.
const (
	ByEvent   = "event"
	ByWebhook = "webhook"
	ByNote    = "note"
)

// The kinds of duplicate.
const (
	repeatedRequest = "request"
	secondPayment   = "payment"
	secondOrder     = "order"
)

// Prometheus sees no increase in a series that starts at one, so the rare ones start at zero.
func init() {
	for _, kind := range []string{repeatedRequest, secondPayment, secondOrder} {
		duplicates.WithLabelValues(kind)
	}
	for _, result := range []string{Delivered, Failed, Abandoned} {
		webhooks.WithLabelValues(result)
		for _, channel := range []string{ByEvent, ByWebhook, ByNote} {
			alerts.WithLabelValues(channel, result)
		}
	}
	for _, party := range []string{Shop, PSP} {
		notifications.WithLabelValues(party, OK)
		notifications.WithLabelValues(party, Refused)
	}
	for _, protocol := range protocols {
		started.WithLabelValues(protocol)
		for _, outcome := range []string{completed, canceled, expired} {
			ended.WithLabelValues(protocol, outcome)
		}
		for _, reason := range append([]string{otherReason}, reasonNames()...) {
			escalated.WithLabelValues(protocol, reason)
			recovered.WithLabelValues(protocol, reason)
		}
	}
}

// Request counts an operation that was carried out, or not.
func Request(protocol, operation, result string, took time.Duration) {
	requests.WithLabelValues(protocol, operation, result).Inc()
	requestDuration.WithLabelValues(operation).Observe(took.Seconds())
	if result == Replayed {
		duplicates.WithLabelValues(repeatedRequest).Inc()
	}
}

// TurnedAway counts a request that failed before its operation was known.
func TurnedAway(protocol, code string) { requests.WithLabelValues(protocol, "none", code).Inc() }

// Webhook counts a try to tell a platform of its order.
func Webhook(result string) { webhooks.WithLabelValues(result).Inc() }

// Notification counts a webhook from a party, as OK or Refused.
func Notification(party, result string) { notifications.WithLabelValues(party, result).Inc() }

// Alert counts a try to tell a merchant of a case.
func Alert(channel, result string) { alerts.WithLabelValues(channel, result).Inc() }
