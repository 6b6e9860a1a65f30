//go:build compat

package compat_test

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const apidiff = "golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5"

var (
	// supportedRow is a row of the manual's table: a package, and the one name in it if the others are not supported.
	supportedRow = regexp.MustCompile("(?m)^\\| `([\\w/.]+)` \\|")
	// apiBreak is a line of apidiff's, about a name or a whole package.
	apiBreak = regexp.MustCompile(`(?m)^- (?:\./|package ` + module + `/)?(\S+?),? ?(?:method set of \S+)?: `)
	// listedBreak is a row of the changelog's tables: a Go name, or a plugin's option.
	listedBreak = regexp.MustCompile("(?m)^\\| `([\\w/.:()*]+)` \\|")
)

// section returns what stands under the first heading that begins with a title.
func section(t *testing.T, page, title string) string {
	t.Helper()
	_, text, found := strings.Cut(read(t, current.path(page)), "\n## "+title)
	if !found {
		t.Fatalf("%s has no heading %q", page, title)
	}
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

// brokenNames returns the names that apidiff finds gone or changed, of those that the manual supports.
func brokenNames(t *testing.T) (broken []string) {
	supported := matches(supportedRow, section(t, "docs/plugins.md", "Supported packages"))
	if len(supported) == 0 {
		t.Fatal("docs/plugins.md names no supported package")
	}
	exports := filepath.Join(t.TempDir(), "exports")
	run(t, released.root, fine, "go", "run", apidiff, "-m", "-w", exports, module)
	changes := run(t, current.root, fine, "go", "run", apidiff, "-m", "-incompatible", exports, module)
	names := matches(apiBreak, changes)
	if len(names) != strings.Count(changes, "\n") {
		t.Errorf("only %d of apidiff's lines were understood:\n%s", len(names), changes)
	}
	for _, name := range names {
		if slices.ContainsFunc(supported, func(each string) bool { return isWithin(name, each) || isWithin(each, name) }) {
			broken = append(broken, path.Base(name))
		}
	}
	return broken
}

// isWithin reports whether a name is the same as another, or that of a member of it.
func isWithin(name, whole string) bool { return strings.HasPrefix(name+".", whole+".") }

var optionLine = regexp.MustCompile(`(?m)^  option +(\w+)=`)

func goneOptions(t *testing.T) (gone []string) {
	for _, plugin := range append(designs, "faulty") {
		now := matches(optionLine, current.headroom(t, fine, "plugins", plugin))
		for _, option := range matches(optionLine, released.headroom(t, fine, "plugins", plugin)) {
			if !slices.Contains(now, option) {
				gone = append(gone, plugin+":"+option)
			}
		}
	}
	return gone
}

func TestTheChangelogListsExactlyTheNamesAndOptionsThatBreak(t *testing.T) {
	t.Parallel()
	listed := matches(listedBreak, section(t, "CHANGELOG.md", "Upgrading from "+release))
	broken := slices.Concat(brokenNames(t), goneOptions(t))
	slices.Sort(listed)
	slices.Sort(broken)
	if !slices.Equal(listed, slices.Compact(broken)) {
		t.Errorf("these are gone or have changed: %q\nand CHANGELOG.md lists: %q", broken, listed)
	}
}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[a-z-]+(?: \S)?)`)
)

func TestCommandsKeepTheirFlags(t *testing.T) {
	t.Parallel()
	commands := matches(commandLine, released.headroom(t, fine, "--help"))
	requireAll(t, "commands", commands, matches(commandLine, current.headroom(t, fine, "--help")))
	// A flag that took a value must still take one, whatever its help calls it.
	flags := func(b build, command string) []string {
		found := matches(flagLine, b.headroom(t, fine, command, "--help"))
		for i, flag := range found {
			if cut := len(flag) - 2; flag[cut] == ' ' {
				found[i] = flag[:cut] + " VALUE"
			}
		}
		return found
	}
	for _, command := range commands {
		requireAll(t, "flags of "+command, flags(released, command), flags(current, command))
	}
}
