//go:build !linux

package activity

import (
	"os/exec"
	"strconv"
	"strings"
)

func isWorking(group int) bool {
	listing, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "state=").Output() // without it, nothing is known
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) == 2 && fields[0] == strconv.Itoa(group) && strings.ContainsAny(fields[1][:1], "RUD") {
			return true
		}
	}
	return false
}

// Commands finds none, since only Linux shows the arguments of a process one by one.
func Commands(int) []Command { return nil }
