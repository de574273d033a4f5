package wootest

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"slices"
	"strings"
)

// Create makes something that is deleted when the test ends, and returns its id.
func (m *Merchant) Create(route string, body any) string {
	m.t.Helper()
	id := m.add(route, body)
	m.removeLater(route + "/" + id)
	return id
}

func (m *Merchant) add(route string, body any) string {
	m.t.Helper()
	var made identified
	m.Call("POST", route+"?_fields=id", body, &made)
	return itoa(made.ID)
}

func (m *Merchant) removeLater(route string) {
	m.t.Cleanup(func() {
		if err := m.Try("DELETE", route+"?force=true&_fields=id", nil, nil); err != nil {
			m.t.Error(err)
		}
	})
}

// Set changes a setting, such as "general/woocommerce_currency", until the test ends.
func (m *Merchant) Set(setting, value string) {
	m.t.Helper()
	route, before := "settings/"+setting+"?_fields=value", object{}
	m.Call("GET", route, nil, &before)
	m.Call("POST", route, object{"value": value}, nil)
	m.t.Cleanup(func() { m.Call("POST", route, before, nil) })
}

// Mail is a message that the shop has sent.
type Mail struct {
	To      string `json:"to"`
	Subject string `json:"subject"`
}

// Mail lists all that the shop has sent. That of a real shop is known only if a
// plugin writes it, a JSON object to a line, to the file BCP_WOOCOMMERCE_MAIL.
func (m *Merchant) Mail() (sent []Mail, known bool) {
	if m.Fake != nil {
		m.Fake.mu.Lock()
		defer m.Fake.mu.Unlock()
		return slices.Clone(m.Fake.mail), true
	}
	content, err := os.ReadFile(os.Getenv("BCP_WOOCOMMERCE_MAIL"))
	for line := range bytes.Lines(content) {
		var mail Mail
		if json.Unmarshal(line, &mail) == nil {
			sent = append(sent, mail)
		}
	}
	return sent, err == nil
}

// Webhook is one that the shop has.
type Webhook struct {
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Topic  string `json:"topic"`
	URL    string `json:"delivery_url"`
}

// Webhooks lists, oldest first, those whose address starts with a prefix.
func (m *Merchant) Webhooks(prefix string) (all []Webhook) {
	m.t.Helper()
	m.Call("GET", "webhooks?per_page=100&orderby=id&order=asc&_fields=id,name,status,topic,delivery_url", nil, &all)
	return where(all, func(w Webhook) bool { return strings.HasPrefix(w.URL, prefix) })
}

// RemoveWebhooksLater deletes those [Merchant.Webhooks] when the test ends.
func (m *Merchant) RemoveWebhooksLater(prefix string) {
	m.t.Cleanup(func() {
		m.Call("POST", "webhooks/batch", object{"delete": each(m.Webhooks(prefix), func(w Webhook) int { return w.ID })}, nil)
	})
}
