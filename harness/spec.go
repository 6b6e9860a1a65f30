// Package harness finds, starts and supervises plugins, and schedules their
// trials.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/schedule"
)

const pluginPrefix = "headroom-plugin-"

// Spec is a plugin as a user names it, such as "slow=concurrent:refresh=1s".
type Spec struct {
	// Text is what the user typed, except that the letter case of the name is corrected. It is used in commands that
	// are printed for the user to run.
	Text string
	// Label names the plugin in all other output. It is Text unless the user gave one.
	Label string

	path    string
	options map[string]string

	// These are set only by Instrument.
	sources     []string
	sites       []schedule.Site
	buildAsItIs func() (path string, err error)
}

func (s Spec) isLabelled() bool { return s.Label != s.Text }

// Find resolves each text: a name or a path, with any LABEL= before it and any options
// after colons. A name is looked for beside this program, and then on PATH.
func Find(texts ...string) ([]Spec, error) {
	var specs []Spec
	for _, text := range texts {
		spec, err := resolve(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		for _, earlier := range specs {
			// Labels become names of files, which some systems do not tell apart by letter case.
			if strings.EqualFold(earlier.Label, spec.Label) && (earlier.isLabelled() || spec.isLabelled()) {
				return nil, fmt.Errorf("%q and %q would both be called %s: give each a label of its own",
					earlier.Text, spec.Text, spec.Label)
			}
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func resolve(text string) (Spec, error) {
	label, plugin, err := cutLabel(text, func(program string) bool {
		_, err := locate(asInstalled(program))
		return err == nil
	})
	if err != nil {
		return Spec{}, err
	}
	parts := strings.Split(plugin, ":")
	parts[0] = asInstalled(parts[0])
	spec := named(label, strings.Join(parts, ":"))
	if spec.path, err = locate(parts[0]); err != nil && label != "" {
		// The text may as well be an option that was typed after a comma or an equals sign.
		return Spec{}, fmt.Errorf("%w. %q was read as LABEL=PLUGIN; options follow colons, as in concurrent:refresh=2s",
			err, text)
	} else if err != nil {
		return Spec{}, err
	}
	spec.options, err = parseOptions(text, parts[1:])
	return spec, err
}

func named(label, plugin string) Spec {
	if label == "" {
		return Spec{Text: plugin, Label: plugin}
	}
	return Spec{Text: label + "=" + plugin, Label: label}
}

// validLabel matches what is safe in the name of a file, in a table and in Go's benchmark format.
var validLabel = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,39}$`)

// cutLabel returns an empty label if the text has none. An equals sign ends no label if it
// comes after a colon or a slash, or if it is part of the name of a program that exists.
func cutLabel(text string, exists func(program string) bool) (label, plugin string, err error) {
	program, _, _ := strings.Cut(text, ":")
	label, _, found := strings.Cut(program, "=")
	if !found || strings.ContainsRune(label, filepath.Separator) || exists(program) {
		return "", text, nil
	}
	label, plugin = strings.TrimSpace(label), strings.TrimSpace(text[len(label)+1:])
	switch {
	case !validLabel.MatchString(label):
		return "", "", fmt.Errorf("plugin %q: a label is a letter or a digit, "+
			"and then up to 39 letters, digits, dots, hyphens or underscores", text)
	case plugin == "":
		return "", "", fmt.Errorf("plugin %q: a name or a path must follow the label, as in slow=locking", text)
	}
	return label, plugin, nil
}

// asInstalled corrects the letter case of a plugin's name, if no plugin is installed under the name as typed.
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

// repeatable is the one option that may be given again. Its values are joined by colons, which none can contain.
const repeatable = "set"

func parseOptions(plugin string, texts []string) (map[string]string, error) {
	options := map[string]string{}
	for _, option := range texts {
		name, value, found := strings.Cut(option, "=")
		earlier, twice := options[name]
		if !found || twice && name != repeatable {
			return nil, fmt.Errorf("plugin %q: write each option once, as NAME=VALUE after a colon, not %q", plugin, option)
		}
		if twice {
			value = earlier + ":" + value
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
	if name == "hadoop" {
		return "", fmt.Errorf("plugin %q is not built: run \"make hadoop\" in Headroom's source, "+
			"with a JDK 17 and Maven installed", name)
	}
	return "", fmt.Errorf("unknown plugin %q: no %s%s is beside headroom or on PATH; use a path, or one of: %s",
		name, pluginPrefix, name, strings.Join(Installed(), ", "))
}

// searchPath returns the folders in which plugins are looked for: this program's own, and then those on PATH. Like
// exec.LookPath, it leaves out relative folders.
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
		// PATH often names folders that do not exist, so an error is ignored.
		entries, _ := os.ReadDir(dir)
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
