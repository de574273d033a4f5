package config

// Alerts is how a merchant hears of stuck money, failing credentials and a certificate near
// its end, besides a Caddy event and a note on the order. Both may hold {env.NAME} and {file.PATH}.
type Alerts struct {
	// WebhookURL gets each alert as a signed POST. Default: none.
	WebhookURL string `json:"webhook_url,omitempty"`
	// Secret signs it, and has 16 characters or more. Required with WebhookURL.
	Secret string `json:"secret,omitempty"`
}

func (c *checker) alerts(a Alerts) {
	switch {
	case a.WebhookURL != "" && a.Secret == "":
		c.fail("alerts.secret", "is required with webhook_url, so that the receiver can tell who sent an alert; make one with `openssl rand -hex 32`")
	case a.WebhookURL == "" && a.Secret != "":
		c.fail("alerts.webhook_url", "is required with secret: it is where alerts are sent")
	}
}
