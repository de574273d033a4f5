//go:build unix

package postgres

import (
	"os"
	"os/exec"
	"syscall"
)

// unprivileged has nobody run a command and own its folder, since PostgreSQL refuses root.
func unprivileged(command *exec.Cmd, dir string) error {
	command.SysProcAttr = new(syscall.SysProcAttr)
	endWithParent(command.SysProcAttr)
	if os.Geteuid() != 0 {
		return nil
	}
	const nobody = 65534
	command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(dir, nobody, nobody)
}

func quit(server *os.Process) error { return server.Signal(syscall.SIGQUIT) }
