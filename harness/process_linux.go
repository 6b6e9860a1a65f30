package harness

import "syscall"

// childAttributes make a plugin die with the harness, even a killed one.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
