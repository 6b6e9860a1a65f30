package activity

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Commands returns what each process of a group was started with.
func Commands(group int) (commands []Command) {
	// Glob fails only for a malformed pattern.
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if _, own := readStat(folder); own != strconv.Itoa(group) {
			continue
		}
		// These reads fail for a process that has just ended, which is then skipped.
		program, _ := os.Readlink(filepath.Join(folder, "exe"))
		workingFolder, _ := os.Readlink(filepath.Join(folder, "cwd"))
		line, _ := os.ReadFile(filepath.Join(folder, "cmdline"))
		environment, _ := os.ReadFile(filepath.Join(folder, "environ"))
		if program == "" {
			continue
		}
		c := Command{Program: program, Folder: workingFolder, Arguments: strings.Split(string(line), "\x00")[1:]}
		for variable := range strings.SplitSeq(string(environment), "\x00") {
			if value, isClassPath := strings.CutPrefix(variable, "CLASSPATH="); isClassPath {
				c.ClassPath = value
			}
		}
		commands = append(commands, c)
	}
	return commands
}
