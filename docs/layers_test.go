package docs_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/headroom/headroom/"

var (
	layerRow = regexp.MustCompile("(?m)^\\| (`.*?`) \\|")
	folder   = regexp.MustCompile("`(.*?)/?`")
)

// The table of folders in architecture.md is the rule for imports.
func TestAPackageImportsOnlyFromTheRowsBelowItsOwn(t *testing.T) {
	page, _, _ := strings.Cut(read(t, "architecture.md"), "## The load")
	rows := layerRow.FindAllStringSubmatch(page, -1)
	rowOf := func(path string) int {
		return slices.IndexFunc(rows, func(row []string) bool {
			return slices.ContainsFunc(folder.FindAllStringSubmatch(row[1], -1), func(name []string) bool {
				return strings.HasPrefix(path+"/", module+name[1]+"/")
			})
		})
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := rowOf(paths[0])
		if outside := regexp.MustCompile(`^` + module + `(internal|docs|plugins$)`); outside.MatchString(paths[0]) {
			own = len(rows) - 1 // These may use only the last row.
		} else if own < 0 {
			t.Errorf("no row has %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if row := rowOf(imported); row >= 0 && row < own && !strings.HasPrefix(paths[0], module+"docs") {
				t.Errorf("%s imports %s, from a row above its own", paths[0], imported)
			}
		}
	}
}
