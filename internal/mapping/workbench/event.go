package workbench

import (
	"fmt"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// event is one part of a transcript: a message, a note, or an operation with its outcome.
type event struct {
	Request   *shownMessage      `json:"request,omitzero"`
	Reply     *shownMessage      `json:"reply,omitzero"`
	Note      string             `json:"note,omitzero"`
	Operation adapters.Operation `json:"operation,omitzero"`
	Result    *outcome           `json:"result,omitzero"`
	Failure   *outcome           `json:"failure,omitzero"`
}

func (e event) text() string {
	switch {
	case e.Request != nil:
		return "→ " + e.Request.text()
	case e.Reply != nil:
		return "← " + e.Reply.text()
	case e.Failure != nil:
		return e.Failure.text(e.Operation)
	case e.Result != nil:
		return e.Result.text(e.Operation)
	}
	return e.Note + "\n"
}

// shownMessage is a request or a reply, already masked.
type shownMessage struct {
	Line    string   `json:"line"`
	Headers []string `json:"headers"`
	Body    string   `json:"body"`
}

func (m *shownMessage) text() string {
	text := m.Line + "\n"
	for _, header := range m.Headers {
		text += message.Indent("  ", header)
	}
	if m.Body != "" {
		text += message.Indent("  │ ", m.Body)
	}
	return text
}

// outcome is a result or a failure, which is masked as it is written.
type outcome struct {
	value tree.Tree
	hide  func(string) string
}

func (o *outcome) text(name adapters.Operation) string {
	if len(o.value.Children) == 0 {
		return fmt.Sprintf("# %s: done\n", name)
	}
	return fmt.Sprintf("# %s\n%s", name, tree.OfRecord(o.value).YAML(o.hide))
}

func (o *outcome) MarshalJSON() ([]byte, error) {
	if len(o.value.Children) == 0 {
		return []byte("{}"), nil
	}
	return []byte(o.value.ForReport(o.hide).JSON()), nil
}
