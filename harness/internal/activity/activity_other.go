//go:build !linux

package activity

import (
	"os/exec"
	"strconv"
	"strings"
)

func isWorking(group int) bool {
	// If ps fails, the listing is empty and the group counts as not working.
	listing, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "state=").Output()
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) == 2 && fields[0] == strconv.Itoa(group) && strings.ContainsAny(fields[1][:1], "RUD") {
			return true
		}
	}
	return false
}

// Commands returns nil, because only Linux shows the arguments of a process one by one.
func Commands(int) []Command { return nil }
