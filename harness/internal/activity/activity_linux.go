package activity

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func isWorking(group int) bool {
	// Glob fails only for a malformed pattern.
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if _, itsGroup := readStat(process); itsGroup != strconv.Itoa(group) {
			continue
		}
		threads, _ := filepath.Glob(filepath.Join(process, "task", "*"))
		for _, thread := range threads {
			if state, _ := readStat(thread); state == "R" || state == "D" {
				return true
			}
		}
	}
	return false
}

// readStat returns the state and the process group from a folder of /proc. Both are empty if the process or the
// thread has gone.
func readStat(folder string) (state, group string) {
	stat, _ := os.ReadFile(filepath.Join(folder, "stat"))
	// The fields follow the program's name, which is in brackets and may hold any character.
	text := string(stat)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) < 3 {
		return "", ""
	}
	return fields[0], fields[2]
}
