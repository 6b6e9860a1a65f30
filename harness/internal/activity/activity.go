// Package activity asks the system what a process group is doing. That needs no
// help from the processes, so it serves for a plugin of any release or language.
package activity

// IsWorking reports whether, at this instant, some thread of the group runs,
// waits for a core or waits for a disk. One that sleeps, waits for a lock or is
// stopped does not work.
func IsWorking(group int) bool { return group > 0 && isWorking(group) }

// Command is what a process was started with.
type Command struct {
	Program, Folder string
	Arguments       []string
	// ClassPath is the variable CLASSPATH in the process's environment.
	ClassPath string
}
