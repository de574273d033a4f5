package postgres

import "syscall"

// endWithParent keeps a test that panics or times out from leaving its server behind.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }
