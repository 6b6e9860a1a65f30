package harness

import "syscall"

// childAttributes gives a plugin its own process group, and makes it die with the harness even if that is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
