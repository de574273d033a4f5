//go:build !unix

package postgres

import (
	"os"
	"os/exec"
)

func unprivileged(*exec.Cmd, string) error { return nil }

func quit(server *os.Process) error { return server.Kill() }
