// Package scratch makes private temporary folders that are removed when the harness ends, even if it is killed.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Folder is readable only by its owner, whatever the umask.
type Folder struct {
	Path string
	// janitor is a shell that removes the folder when the harness ends. It is nil on a system with no shell.
	janitor *exec.Cmd
}

// New makes a folder under TMPDIR, or under one of the system's own if that cannot be written.
func New() (*Folder, error) {
	return firstOf(func(string) bool { return true })
}

// longestParent leaves room for the folder's name and a socket's, within the
// 104 bytes that macOS allows the path of a socket. Linux allows 108.
const longestParent = 56

// ForSocket is like [New], but also skips a TMPDIR whose path is too long for a socket, or contains "|", which
// separates the fields of a handshake.
func ForSocket() (*Folder, error) {
	return firstOf(func(parent string) bool { return len(parent) <= longestParent && !strings.Contains(parent, "|") })
}

func firstOf(suits func(parent string) bool) (*Folder, error) {
	var failures []error
	for _, parent := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		parent, err := filepath.Abs(parent)
		if err != nil || !suits(parent) {
			continue
		}
		path, err := os.MkdirTemp(parent, "headroom")
		if err == nil {
			return &Folder{Path: path, janitor: startJanitor(path)}, nil
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("no temporary folder can be made: set TMPDIR to a writable path of at most %d bytes\n%w",
		longestParent, errors.Join(failures...))
}

// janitorScript waits for the end of its input, which comes when the harness ends, and then removes the folder. It
// ignores the signals that a terminal or a batch system sends to a whole job.
const janitorScript = `trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$1"`

func startJanitor(path string) *exec.Cmd {
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "headroom-janitor", path)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := janitor.StdinPipe(); err != nil || janitor.Start() != nil {
		return nil
	}
	return janitor
}

// Remove deletes the folder, which must hold nothing of the user's.
func (f *Folder) Remove() {
	_ = os.RemoveAll(f.Path)
	if f.janitor != nil {
		_ = f.janitor.Process.Kill()
		// Wait only reports that the janitor was killed.
		_ = f.janitor.Wait()
	}
}
