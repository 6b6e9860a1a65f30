//go:build compat

package compat_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// blocks returns the fenced blocks in one language, on a page of the release's manual.
func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	found := matches(regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```"), read(t, released.path("docs/"+page)))
	if len(found) == 0 {
		t.Fatalf("%s has no block of %s", page, language)
	}
	return found
}

// aroundPlacement makes a package of the fragment in designs.md.
const aroundPlacement = `package placement

import (
	"errors"

	"` + module + `/capacity"
)

func Place(
	users interface {
		capacity.UsersManager
		capacity.Admitter
	},
	nodes capacity.Placer, user, partition, node string, container capacity.Resource,
) (bool, error) {
FRAGMENT}
`

func TestTheManualsGoProgramsWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(mine)); err != nil {
		t.Fatal(err)
	}
	glue := blocks(t, "plugins.md", "go")
	write(t, filepath.Join(dir, "main.go"), glue[0])
	write(t, filepath.Join(dir, "main_test.go"), glue[1])
	write(t, filepath.Join(dir, "placement/placement.go"),
		strings.Replace(aroundPlacement, "FRAGMENT", blocks(t, "designs.md", "go")[0], 1))
	// These are what "go doc" shows, and designs.md links to one.
	for _, name := range []string{"capacity", "plugins/sharded", "plugins/sdk"} {
		write(t, filepath.Join(dir, name, "example_test.go"), read(t, released.path(name), "example_test.go"))
	}
	run(t, dir, fine, "go", "test", "-short", "-vet=off", "./...")
}

func TestTheManualsJavaProgramCompiles(t *testing.T) {
	t.Parallel()
	sdk := current.path("plugins/java/target/classes")
	if _, err := os.Stat(sdk); err != nil {
		t.Skip("today's Java SDK is not built: run make java")
	}
	sources := glob(t, released.path("plugins/java/example/src/main/java/org/example/*.java"))
	run(t, t.TempDir(), fine, "javac", append([]string{"-cp", sdk, "-d", "."}, sources...)...)
}
