package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const yunikorn = "github.com/apache/yunikorn-core"

// edit rewrites the part of a file that matches a pattern. In the replacement, ${0} is that part.
type edit struct{ file, pattern, replacement string }

const managerFile = "pkg/scheduler/ugm/manager.go"

var (
	// rankAfresh tells the collection of a resized pod, as the node's other writes do.
	rankAfresh = []edit{
		{"pkg/scheduler/objects/node.go", `func .* UpdateAllocatedResource\(.*`, "${0} defer sn.notifyListeners()"},
	}
	// removeSafely lets a removal wait for the charges in flight, and then look again whether the user is empty.
	removeSafely = []edit{
		{managerFile, `type Manager struct.*`, "${0} removal locking.RWMutex"},
		{managerFile, `func .* IncreaseTrackedResource\(.*`, "${0} m.removal.RLock(); defer m.removal.RUnlock()"},
		{managerFile, `if userTracker.decrease.*`, "${0} m.removal.Lock(); defer m.removal.Unlock()"},
		{managerFile, `delete\(m.userTrackers, user.User\)`,
			"if m.userTrackers[user.User] == userTracker && userTracker.canBeRemoved() { ${0} }"},
	}
)

// build returns the path of the plugin, built on a temporary copy of YuniKorn if there are mends.
func build(t *testing.T, mends ...[]edit) string {
	t.Helper()
	dir := t.TempDir()
	program := filepath.Join(dir, "plugin")
	if mends == nil {
		goCommand(t, "build", "-o", program)
		return program
	}
	source := filepath.Join(dir, "yunikorn")
	if err := os.CopyFS(source, os.DirFS(goCommand(t, "list", "-m", "-f", "{{.Dir}}", yunikorn))); err != nil {
		t.Fatal(err)
	}
	for _, e := range slices.Concat(mends...) {
		file, pattern := filepath.Join(source, e.file), regexp.MustCompile(e.pattern)
		text := read(t, file)
		if found := len(pattern.FindAll(text, -1)); found != 1 {
			t.Fatalf("%s has %d places like %s, and must have one", e.file, found, e.pattern)
		}
		write(t, file, pattern.ReplaceAll(text, []byte(e.replacement)))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(dir, name), read(t, name))
	}
	modfile := "-modfile=" + filepath.Join(dir, "go.mod")
	goCommand(t, "mod", "edit", modfile, "-replace="+yunikorn+"="+source)
	goCommand(t, "build", modfile, "-o", program)
	return program
}

func goCommand(t *testing.T, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", arguments...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v", command, err)
	}
	return strings.TrimSpace(string(output))
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func write(t *testing.T, file string, text []byte) {
	t.Helper()
	if err := os.WriteFile(file, text, 0o666); err != nil {
		t.Fatal(err)
	}
}
