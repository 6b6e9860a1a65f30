// Package testbin gives tests the project's real programs.
package testbin

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Dir returns the repository's bin folder, brought up to date.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Plugin returns the path of a plugin, such as "locking".
func Plugin(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Dir(t), "headroom-plugin-"+name)
}

// build runs make build once, and returns the bin folder. That relinks only what changed, so it usually costs
// little.
var build = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/headroom/headroom").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	root := strings.TrimSpace(string(module))
	if output, err := exec.Command("make", "-C", root, "build").CombinedOutput(); err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, output)
	}
	return filepath.Join(root, "bin"), nil
})
