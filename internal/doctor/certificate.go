package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"time"
)

func (p publicExam) checkCertificate(ctx context.Context, topic Topic) Finding {
	address, err := url.Parse(p.Config.URL)
	if err != nil || address.Scheme != "https" {
		return topic.Skip("the URL is plain HTTP")
	}
	ctx, cancel := context.WithTimeout(ctx, publicTimeout)
	defer cancel()
	plain, err := p.Host.Dial(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443")))
	if err != nil {
		return p.unreached(topic, err)
	}
	conn := tls.Client(plain, &tls.Config{ServerName: address.Hostname(), MinVersion: tls.VersionTLS12})
	defer conn.Close()
	const cure = "If Caddy ends TLS, its log says why it gets no certificate: mostly the DNS name, or a closed port 80 or 443. Otherwise renew it at the proxy or the CDN, with its whole chain."
	err = conn.HandshakeContext(ctx)
	if refusal, presented := errors.AsType[*tls.CertificateVerificationError](err); presented {
		if end := refusal.UnverifiedCertificates[0].NotAfter; time.Now().After(end) {
			return topic.Fail(cure, "it expired on %s", day(end))
		}
	}
	if err != nil {
		return topic.Fail(cure, "%v", err)
	}
	leaf := conn.ConnectionState().PeerCertificates[0]
	// Caddy renews with a third of the lifetime left, and some certificates last only days.
	if left := time.Until(leaf.NotAfter); left < min(14*24*time.Hour, leaf.NotAfter.Sub(leaf.NotBefore)/6) {
		return topic.Warn(cure, "it expires in %s, on %s", roughly(left), day(leaf.NotAfter))
	}
	return topic.OK("it is valid until %s", day(leaf.NotAfter))
}
