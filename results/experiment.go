package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
)

// Experiment says what a run set out to do, by the content of its input and not
// by how that was named. A key is a plural noun, such as "workloads", and its
// value is a digest. All the parts of a run have the same one.
type Experiment map[string]string

// differences returns the sorted nouns on which two experiments disagree.
func (e Experiment) differences(other Experiment) []string {
	both := maps.Clone(e)
	maps.Copy(both, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(noun string) bool { return e[noun] == other[noun] })
}

// whyDifferent says why two runs are not of the same experiment. It returns "" if they are.
func whyDifferent(a, b *Run) string {
	var reasons []string
	sameCommand := slices.Equal(a.Command, b.Command)
	if !sameCommand {
		first, second := strings.Join(a.Command, " "), strings.Join(b.Command, " ")
		reasons = append(reasons, fmt.Sprintf("their commands are %q and %q", first, second))
	}
	switch {
	case a.Version != b.Version:
		return fmt.Sprintf("they come from headroom %s and %s", a.Version, b.Version)
	// A run that stores no experiment can be compared only by its command.
	case a.Experiment == nil || b.Experiment == nil:
		if !sameCommand {
			return reasons[0]
		}
	case !maps.Equal(a.Experiment, b.Experiment):
		reasons = append(reasons, fmt.Sprintf("their %s differ", display.List(a.Experiment.differences(b.Experiment))))
		return strings.Join(reasons, ", and ")
	}
	switch {
	case a.Method != b.Method:
		return strings.Join(append(reasons, "their methods differ"), ", and ")
	case !slices.EqualFunc(a.Plugins, b.Plugins, samePlugin):
		return "their plugins or the plugins' options differ"
	}
	return ""
}

// samePlugin reports whether two runs had the same plugin. If it did not start in one of them, only its id is known
// and compared.
func samePlugin(a, b Plugin) bool {
	if a.Promise == nil || b.Promise == nil {
		return a.ID == b.ID
	}
	return a.ID == b.ID && *a.Promise == *b.Promise && maps.Equal(a.Options, b.Options)
}

// otherBuilds returns the sorted names of the plugins whose programs differ between two runs.
func otherBuilds(a, b *Run) (plugins []string) {
	for _, plugin := range slices.Sorted(maps.Keys(a.Builds)) {
		if other, known := b.Builds[plugin]; known && other != a.Builds[plugin] {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

// adoptPlugins copies from other the description of each plugin that did not start in r.
func (r *Run) adoptPlugins(other *Run) {
	for i, plugin := range other.Plugins {
		if r.Plugins[i].Promise == nil {
			r.Plugins[i] = plugin
		}
	}
}
