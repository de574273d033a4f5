package hosttest

import (
	"net/url"
	"strings"
	"sync"
)

// LogBook keeps all that is written to it, from any goroutine.
type LogBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *LogBook) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *LogBook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// FindLeak looks in a text for any of the values, plain or escaped for a URL. It
// returns only what leads up to the first find: test logs are often public.
func FindLeak(text string, values []string) (before string, found bool) {
	first := len(text)
	for _, value := range values {
		for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
			if at := strings.Index(text, form); value != "" && at >= 0 {
				first = min(first, at)
			}
		}
	}
	return text[max(0, first-80):first], first < len(text)
}
