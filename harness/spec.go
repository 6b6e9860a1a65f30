// Package harness finds, starts and supervises plugins, and schedules their
// trials.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const pluginPrefix = "headroom-plugin-"

// Spec is a plugin as a user names it, such as "concurrent:refresh=1s".
type Spec struct {
	Text    string // as it was typed, but for the letter case of a name
	path    string
	sources []string // of a program that Instrument built
	options map[string]string
}

// Find resolves each text: a name or a path, with options after colons. A name
// is looked for beside this program, and then on PATH.
func Find(texts ...string) ([]Spec, error) {
	specs := make([]Spec, len(texts))
	for i, text := range texts {
		parts := strings.Split(strings.TrimSpace(text), ":")
		parts[0] = asInstalled(parts[0])
		path, err := locate(parts[0])
		if err != nil {
			return nil, err
		}
		specs[i] = Spec{Text: strings.Join(parts, ":"), path: path}
		if specs[i].options, err = parseOptions(text, parts[1:]); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

// asInstalled mends the letter case of a name that is not found as it is.
func asInstalled(name string) string {
	if _, err := locate(name); err == nil {
		return name
	}
	for _, known := range append(Installed(), "hadoop") {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return name
}

func parseOptions(plugin string, texts []string) (map[string]string, error) {
	options := map[string]string{}
	for _, option := range texts {
		name, value, found := strings.Cut(option, "=")
		if _, twice := options[name]; !found || twice {
			return nil, fmt.Errorf("plugin %q: write each option once, as NAME=VALUE after a colon, not %q", plugin, option)
		}
		options[name] = value
	}
	return options, nil
}

func locate(name string) (string, error) {
	if strings.ContainsRune(name, filepath.Separator) {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("plugin %q is not a program: %w", name, err)
		}
		return filepath.Abs(path)
	}
	for _, dir := range searchPath() {
		if path, err := exec.LookPath(filepath.Join(dir, pluginPrefix+name)); err == nil {
			return path, nil
		}
	}
	switch {
	case name == "hadoop":
		return "", fmt.Errorf("plugin %q is not built: run \"make hadoop\" in Headroom's source, "+
			"with a JDK 17 and Maven installed", name)
	case strings.Contains(name, "="):
		return "", fmt.Errorf("unknown plugin %q: options follow colons, as in concurrent:faithful=on:refresh=2s", name)
	}
	return "", fmt.Errorf("unknown plugin %q: no %s%s is beside headroom or on PATH; use a path, or one of: %s",
		name, pluginPrefix, name, strings.Join(Installed(), ", "))
}

// searchPath leaves out relative folders, as exec.LookPath does.
func searchPath() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return dirs
	}
	return slices.Insert(dirs, 0, filepath.Dir(self))
}

// Installed returns the sorted names that Find accepts.
func Installed() (names []string) {
	for _, dir := range searchPath() {
		entries, _ := os.ReadDir(dir) // PATH often names folders that are not there
		for _, entry := range entries {
			if name, found := strings.CutPrefix(entry.Name(), pluginPrefix); found {
				if _, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
					names = append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Path returns where the plugin's program is.
func (s Spec) Path() string { return s.path }
