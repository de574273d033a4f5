// Package nodesig signs and verifies HTTP messages (RFC 9421) with npm's
// http-message-signatures, and mandates with its @sd-jwt/core and jose, so that our
// signatures are judged by code that shares nothing with ours.
package nodesig

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

const replyTimeout = time.Minute

// Peer is a Node process. It is safe for concurrent use.
type Peer struct {
	kill func()

	mu       sync.Mutex
	commands io.Writer
	replies  *bufio.Reader
}

// Start runs a peer until the test ends.
func Start(t testing.TB) *Peer {
	t.Helper()
	return start(t, "signatures")
}

func start(t testing.TB, program string) *Peer {
	t.Helper()
	cmd := exec.Command("node", filepath.Join(testenv.Node(t), program, "main.js"))
	cmd.Stderr = t.Output()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatalf("starting the signing peer: %v", err)
	}
	p := &Peer{kill: func() { _ = cmd.Process.Kill() }, commands: stdin, replies: bufio.NewReader(stdout)}
	t.Cleanup(func() {
		p.kill()
		_ = cmd.Wait()
	})
	return p
}

// call runs one command and returns what it threw. A peer that does not answer
// ends the test instead, so that it is never taken for a refused signature.
func (p *Peer) call(t testing.TB, op string, args, result any) error {
	t.Helper()
	command, err := json.Marshal(map[string]any{"op": op, "args": args})
	if err != nil {
		t.Fatalf("encoding %s for the signing peer: %v", op, err)
	}
	line, err := p.exchange(command)
	if err != nil {
		t.Fatalf("the signing peer exited, or did not answer within %s: %v", replyTimeout, err)
	}
	var reply struct {
		Result jsontext.Value `json:"result"`
		Error  string         `json:"error"`
	}
	if err := json.Unmarshal(line, &reply); err != nil {
		t.Fatalf("the signing peer answered %q: %v", line, err)
	}
	if reply.Error != "" {
		return errors.New(reply.Error)
	}
	if result != nil {
		if err := json.Unmarshal(reply.Result, result); err != nil {
			t.Fatalf("the signing peer answered %q: %v", line, err)
		}
	}
	return nil
}

func (p *Peer) exchange(command []byte) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer time.AfterFunc(replyTimeout, p.kill).Stop()
	if _, err := p.commands.Write(append(command, '\n')); err != nil {
		return nil, err
	}
	return p.replies.ReadBytes('\n')
}
