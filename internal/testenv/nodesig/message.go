package nodesig

import (
	"net/http"
	"strings"
)

// message is a request or a response as the library takes it.
type message struct {
	Method  string              `json:"method,omitzero"`
	URL     string              `json:"url,omitzero"`
	Status  int                 `json:"status,omitzero"`
	Headers map[string][]string `json:"headers"`
}

func lowerCased(header http.Header) map[string][]string {
	fields := make(map[string][]string, len(header))
	for name, values := range header {
		name = strings.ToLower(name)
		fields[name] = append(fields[name], values...)
	}
	return fields
}
