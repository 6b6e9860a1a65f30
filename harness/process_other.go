//go:build !linux

package harness

import "syscall"

// childAttributes gives a plugin its own process group. This system has no signal for a parent's death, so the SDK
// watches its parent instead.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
