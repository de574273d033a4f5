package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Reader reads the gauges, and heeds its context.
type Reader func(context.Context) (store.Gauges, error)

// A scrape waits for the database for readTimeout at most, and a reading serves all
// scrapes for readingLasts.
const (
	readTimeout  = 3 * time.Second
	readingLasts = time.Second
)

var (
	databaseUp     = prometheus.NewDesc(prefix+"database_up", "1 if this node can use its database, and 0 if not.", nil, nil)
	queueAge       = prometheus.NewDesc(prefix+"queue_age_seconds", "How long the first job that is due has waited.", []string{"queue"}, nil)
	openCases      = prometheus.NewDesc(prefix+"open_cases", "Cases that need attention.", []string{"kind"}, nil)
	certificateEnd = prometheus.NewDesc(prefix+"psp_certificate_expiry_timestamp_seconds", "When the first PSP client certificate ends.", nil, nil)
)

type gauges struct {
	read Reader

	mu      sync.Mutex
	readAt  time.Time
	reading store.Gauges
	err     error
}

func (*gauges) Describe(out chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{databaseUp, queueAge, openCases, certificateEnd} {
		out <- description
	}
}

func (g *gauges) latest() (store.Gauges, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.readAt) > readingLasts {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		g.reading, g.err = g.read(ctx)
		g.readAt = time.Now()
	}
	return g.reading, g.err
}

// Collect leaves out what cannot be read: a zero would say that all is well.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	emit := func(description *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
	}
	reading, err := g.latest()
	if err != nil {
		emit(databaseUp, 0)
		return
	}
	emit(databaseUp, 1)
	for queue, overdue := range reading.Overdue {
		emit(queueAge, overdue.Seconds(), queue)
	}
	for kind, count := range reading.OpenCases {
		emit(openCases, float64(count), kind)
	}
	for _, kind := range store.AlertKinds() {
		if _, open := reading.OpenCases[kind]; !open {
			emit(openCases, 0, kind)
		}
	}
	if end := reading.CertificateEnd; !end.IsZero() {
		emit(certificateEnd, float64(end.Unix()))
	}
}
