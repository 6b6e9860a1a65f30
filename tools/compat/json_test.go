//go:build compat

package compat_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// leaves calls visit with the path of each value in a document that has none within it.
func leaves(t *testing.T, text string, visit func(path []string, value any)) {
	t.Helper()
	var document any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	var walk func(path []string, value any)
	walk = func(path []string, value any) {
		object, _ := value.(map[string]any)
		for key, member := range object {
			walk(append(path, "."+key), member)
		}
		array, _ := value.([]any)
		for i, item := range array {
			walk(append(path, fmt.Sprintf("[%d]", i)), item)
		}
		if len(object)+len(array) == 0 {
			visit(path, value)
		}
	}
	walk(nil, document)
}

// values returns each value of a document, by its path.
func values(t *testing.T, text string) map[string]string {
	found := map[string]string{}
	leaves(t, text, func(path []string, value any) { found[strings.Join(path, "")] = fmt.Sprintf("%#v", value) })
	return found
}

// vacant is the type of a null or an empty list, which shows nothing of what could be there.
const vacant = "vacant"

// fields returns the type of each value of a document, by a path that is the same for all items of a list.
func fields(t *testing.T, text string) map[string]string {
	found := map[string]string{}
	leaves(t, text, func(path []string, value any) {
		var name string
		for _, step := range path {
			if step[0] == '[' {
				step = ".[]"
			}
			name += step
		}
		switch value.(type) {
		case bool, float64, string:
			found[name] = fmt.Sprintf("%T", value)
		default:
			found[name] = cmp.Or(found[name], vacant)
		}
	})
	return found
}

// keeps reports whether a field of some type is among the given ones, as far as they show.
func keeps(now map[string]string, field, kind string) bool {
	if now[field] == kind {
		return true
	}
	names := slices.Collect(maps.Keys(now))
	if slices.ContainsFunc(names, func(name string) bool { return kind == vacant && isWithin(name, field) }) {
		return true
	}
	return slices.ContainsFunc(names, func(above string) bool {
		isShown := func(name string) bool { return name != above && isWithin(name, above) }
		return now[above] == vacant && isWithin(field, above) && !slices.ContainsFunc(names, isShown)
	})
}

// shortTrace writes a trace in which six users contend. The release's plugins are simulated over the
// protocol, which takes a minute with the stock trace.
func shortTrace(t *testing.T) string {
	var jobs strings.Builder
	jobs.WriteString("; MaxProcs: 32\n")
	for job := 1; job <= 60; job++ {
		fmt.Fprintf(&jobs, "%d %d 0 100 8 -1 -1 8 -1 -1 1 %d 1 -1 -1 -1 -1 -1\n", job, 10*job, 1+job%6)
	}
	return write(t, filepath.Join(t.TempDir(), "jobs.swf"), jobs.String())
}

// Both harnesses run the release's plugins, so those must still work as well.
func TestJSONKeepsItsFieldsAndItsRunsOpen(t *testing.T) {
	t.Parallel()
	state, trace := released.path("capacity/explain/testdata/rest/user-limit"), shortTrace(t)
	for _, c := range []struct {
		want statuses
		args []string
	}{
		{fine, []string{"simulate", "--plugins", released.plugins("locking", "concurrent"), "--preemption", "balance",
			"--trace", trace}},
		{fine, []string{"explain", "--state", state}},
		{fine, []string{"explain", "--config", state + "/capacity-scheduler.xml", "--cluster", "memory=100Gi,vcores=100",
			"--queue", "root.a", "--user", "ann=memory=40Gi", "--user", "bob"}},
		{violated, []string{"check", "--plugins", released.plugins("faulty:fault=no-floor"), "--fail-fast"}},
		{judged, append([]string{"verdict", "--plugins", released.plugins("locking"), "--workload", "place",
			"--trace", trace}, brief...)},
		{judged, []string{"gate", released.plugins("example"), released.plugins("example"), "--workload", "heartbeat",
			"--users", "50", "--duration", "40ms", "--threshold", "90%"}},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			t.Parallel()
			args, dir := slices.Concat(c.args, []string{"--json"}), t.TempDir()
			now := fields(t, current.headroom(t, c.want, args...))
			for field, kind := range fields(t, run(t, dir, c.want, released.path("bin/headroom"), args...)) {
				if !keeps(now, field, kind) {
					t.Errorf("%s, a %s, is gone", field, kind)
				}
			}
			if c.args[0] != "explain" {
				requireOpensWhole(t, glob(t, dir+"/results/runs/*")[0])
			}
		})
	}
}
