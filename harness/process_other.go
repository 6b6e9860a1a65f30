//go:build !linux

package harness

import "syscall"

// childAttributes have no death signal here: the SDK watches its parent instead.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
