package config_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
)

// Caddy reads and writes its configuration with this JSON package.
func TestADurationIsTextWithAUnit(t *testing.T) {
	written, err := json.Marshal(config.Duration(90 * time.Minute))
	if err != nil || string(written) != `"1h30m0s"` {
		t.Fatalf("got %s, %v", written, err)
	}
	var read config.Duration
	if err := json.Unmarshal(written, &read); err != nil || read.Std() != 90*time.Minute {
		t.Errorf("read back as %s, %v", read.Std(), err)
	}
	for text, cause := range map[string]string{`"30"`: "such as 30s", `""`: "such as 30s", `30`: "number"} {
		if err := json.Unmarshal([]byte(text), &read); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}
