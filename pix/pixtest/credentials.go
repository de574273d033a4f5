package pixtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// credentials are the certificates of one bank, all from its own authority.
type credentials struct {
	root, server tls.Certificate
	rootPEM      []byte
	// clientPEM holds the customer's certificate and private key.
	clientPEM []byte
}

func newCredentials() (credentials, error) {
	root, err := issue(&x509.Certificate{
		Subject:               pkix.Name{CommonName: "Fake bank root"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return credentials{}, err
	}
	server, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "Fake bank"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, &root)
	if err != nil {
		return credentials{}, err
	}
	client, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: clientID},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, &root)
	if err != nil {
		return credentials{}, err
	}
	clientKey, err := x509.MarshalPKCS8PrivateKey(client.PrivateKey)
	if err != nil {
		return credentials{}, err
	}
	return credentials{
		root:      root,
		server:    server,
		rootPEM:   encodePEM("CERTIFICATE", root.Leaf.Raw),
		clientPEM: append(encodePEM("CERTIFICATE", client.Leaf.Raw), encodePEM("PRIVATE KEY", clientKey)...),
	}, nil
}

// issue makes a key and its certificate, which is self-signed without an issuer.
func issue(template *x509.Certificate, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	// Wide enough for the real clock, which TLS reads, and for any simulated one.
	template.NotBefore, template.NotAfter = time.Unix(0, 0), time.Now().AddDate(100, 0, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func encodePEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// secure makes a listener speak TLS and turn away all but the bank's customer.
func (c credentials) secure(listener net.Listener) net.Listener {
	roots := x509.NewCertPool()
	roots.AddCert(c.root.Leaf)
	return tls.NewListener(listener, &tls.Config{
		MinVersion:   tls.VersionTLS12,
		Certificates: []tls.Certificate{c.server},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    roots,
	})
}
