//go:build tutorial

package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// Each block of commands follows a comment with its exit status and a pattern.
// Both its real output and the output that the page shows must match that.
var lesson = regexp.MustCompile("(?s)<!-- exits (\\d), prints `([^`]*)` -->\n```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

func TestTheTutorialWorksAsWritten(t *testing.T) {
	page := read(t, "tutorial.md")
	lessons := lesson.FindAllStringSubmatch(page, -1)
	if blocks := regexp.MustCompile("(?m)^```sh$").FindAllString(page, -1); len(lessons) != len(blocks) || blocks == nil {
		t.Fatalf("%d of %d blocks of commands say what they print", len(lessons), len(blocks))
	}
	clone := t.TempDir()
	copying := exec.Command("sh", "-c", `git ls-files -z | tar --null -T - -cf - | tar -C "$0" -xf -`, clone)
	copying.Dir = ".."
	if output, err := copying.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	for _, parts := range lessons {
		status, pattern, commands, shown := parts[1], regexp.MustCompile(parts[2]), parts[3], parts[4]
		if !pattern.MatchString(shown) {
			t.Errorf("the page does not show %q after\n%s", pattern, commands)
		}
		shell := exec.CommandContext(t.Context(), "sh", "-e", "-c", commands)
		shell.Dir = clone
		shell.Env = append(os.Environ(), "PATH="+filepath.Join(clone, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
		output, err := shell.CombinedOutput()
		if strconv.Itoa(shell.ProcessState.ExitCode()) != status || !pattern.Match(output) {
			t.Fatalf("%s%v: want status %s and %q, got\n%s", commands, err, status, pattern, output)
		}
	}
}
