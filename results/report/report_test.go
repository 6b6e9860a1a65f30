package report

import (
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/headroom/headroom/internal/chart"
	"github.com/headroom/headroom/results"
)

// stored was written by the first release. Never remake it: it must open in every later one.
const stored = "testdata/format1"

func load(t *testing.T, path string) *results.Run {
	t.Helper()
	store, err := results.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return store.Run
}

func render(t *testing.T, run *results.Run) string {
	t.Helper()
	page, err := kindOf(run).content().html(run)
	if err != nil {
		t.Fatal(err)
	}
	for _, svg := range regexp.MustCompile(`(?s)<svg .*?</svg>`).FindAllString(string(page), -1) {
		var err error
		for decoder := xml.NewDecoder(strings.NewReader(svg)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("a chart does not stand alone: %v", err)
		}
	}
	return string(page)
}

func mustContain(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func TestStoredRunOpens(t *testing.T) {
	page := render(t, load(t, stored))
	mustContain(t, page, "workers, on 2 cores", ">floor</text>", ">percentile</text>", "locking/users.go:", "sharded declares the promise bounded")
	if found := regexp.MustCompile(`NaN|Inf\b|<script|<link|src=|href="[^#]`).FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
}

// contestOf has a cell for each list of the second plugin's steps. The baseline makes 100 in every trial.
func contestOf(cells map[string][]int64) *results.Run {
	run := &results.Run{
		Complete: true, Machines: []results.Machine{{CPU: "a CPU", Cores: 2}}, Method: results.Method{Trials: 6},
		Plugins: []results.Plugin{{Label: "base"}, {Label: "rival"}},
	}
	for _, workload := range slices.Sorted(maps.Keys(cells)) {
		cell := results.Cell{Workload: workload, Workers: 1, Series: make([]results.Series, 2)}
		for round, steps := range cells[workload] {
			for i, n := range []int64{100, steps} {
				cell.Series[i].Trials = append(cell.Series[i].Trials, results.Trial{Round: round, Steps: n, Elapsed: time.Second})
			}
		}
		run.Cells = append(run.Cells, cell)
	}
	return run
}

var (
	won  = []int64{150, 200, 200, 200, 200, 300}
	lost = []int64{20, 25, 25, 25, 25, 50}
	tied = []int64{99, 200, 200, 200, 200, 200}
)

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct {
		edit        func(*results.Run)
		want, never string
	}{
		"a win":  {want: "rival is faster than base in 1 of 3 cells: by 2.00× (1.50–3.00) in won."},
		"a loss": {want: "The baseline wins: base is faster than rival in 1 of 3 cells: by 4.00× (2.00–5.00) in lost."},
		"a tie":  {want: "There is no winner between rival and base in tied."},
		"void": {
			func(r *results.Run) { r.Cells[2].Series[1].Void = "a user is lost" },
			"rival made an accounting error, which voids its speed, in won: a user is lost.", "rival is faster",
		},
		"failed":      {edit: func(r *results.Run) { r.Cells[0].Series[0] = results.Series{Failure: "crash\nstack"} }, want: "base failed in lost: crash.", never: "baseline wins"},
		"unsupported": {edit: func(r *results.Run) { r.Cells[0].Series[1] = results.Series{Unsupported: "best"} }, want: "rival is unsupported in lost: it lacks best."},
		"partial":     {edit: func(r *results.Run) { r.Complete, r.Method.Matrix = false, 9 }, want: "only the trials that finished, in 3 of its 9 cells"},
		"paced":       {func(r *results.Run) { r.Method.Rate = 100 }, "both keep up with 100 steps a second in tied and won", "rival is faster"},
		"a warning":   {edit: func(r *results.Run) { r.Cells[2].Series[1].Warnings = []string{"a wrong limit"} }, want: "rival: a wrong limit. Applies to won."},
		"merged": {edit: func(r *results.Run) {
			r.Machines, r.Cells[1].Machine = append(r.Machines, results.Machine{CPU: "another", Cores: 8}), 1
		}, want: "merged from 2 parts, measured on: a CPU, 2 cores, /; another, 8 cores"},
	} {
		t.Run(name, func(t *testing.T) {
			run := contestOf(map[string][]int64{"won": won, "lost": lost, "tied": tied})
			if c.edit != nil {
				c.edit(run)
			}
			for _, text := range []string{Markdown(run), render(t, run)} {
				mustContain(t, text, c.want)
				if c.never != "" && strings.Contains(text, c.never) {
					t.Errorf("it says %q", c.never)
				}
			}
		})
	}
}

func TestPluginKeepsItsColourWhenAnotherIsMissing(t *testing.T) {
	run := load(t, stored)
	for i := range run.Cells {
		run.Cells[i].Series[0] = results.Series{Failure: "crash"}
	}
	svg, err := SVG(run, "")
	if err != nil || strings.Contains(svg, chart.Plugin(0).Hex()) || !strings.Contains(svg, chart.Plugin(1).Hex()) {
		t.Errorf("want the second colour and not the first: %v\n%s", err, svg)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</title></svg><evil a=\"1\">|[x](y)*`@all\n# \x1b[2J\uFFFF&lt;"
	run := load(t, stored)
	run.Version, run.Command, run.Notes, run.Machines[0].CPU = name, []string{name}, []string{name}, name
	run.Plugins[0].Label, run.Plugins[1].Label, run.Plugins[1].Options = name, name, map[string]string{name: name}
	for i := range run.Cells {
		cell := &run.Cells[i]
		cell.Workload, cell.Steps[0], cell.Series[2].Failure = name, name, name
		cell.Series[0].Profile.Sites["mutex"] = []results.Site{{Function: name, File: name, Cost: 1e12}}
	}
	// A verdict shows both the cells and a simulation.
	run.Choice = &results.Choice{NodesCell: 1}
	run.Simulation = &results.Simulation{
		Scenario: results.SimulationScenario{Trace: name},
		Results: []results.SimulationResult{{Plugin: name, Failure: name}, {Plugin: name, SimulationMetrics: &results.SimulationMetrics{
			Shares: &results.ShareHistory{StepSeconds: 1, Users: []results.UserShares{{User: name, Queue: name, Share: []float64{0.5}}}},
		}}},
	}

	page := render(t, run)
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && node.Data == "evil" {
			t.Fatal("a name became an element")
		}
	}
	mustContain(t, page, "&lt;evil")

	markdown := Markdown(run)
	mustContain(t, markdown, `&lt;evil a="1"&gt;\|\[x\](y)\*`)
	prose := regexp.MustCompile(`(?m)^    .*`).ReplaceAllString(markdown, "")
	if found := regexp.MustCompile("<|@all|[^\\\\][`*\\[]|(?m)^# ").FindString(prose); found != "" || strings.Contains(page+markdown, "\x1b") {
		t.Errorf("%q or an escape is live in:\n%s", found, markdown)
	}
}

// FuzzReport requires that whatever loads can be reported.
func FuzzReport(f *testing.F) {
	const head = `{"format": 1, "machines": [{}]`
	f.Add(head + `}`)
	f.Add(head + `, "simulation": {"results": [{}, {"shares": {"step_seconds": 1e300, "users": [{"share": [-1, 0, 1e308]}]}}]}}`)
	f.Add(head + `, "plugins": [{"id": "a"}], "cells": [{"workload": "w", "workers": 1, "series": [{"profile": {"steps": 1, "sites": {"mutex": [{}]}}}]},
		{"workload": "w", "workers": 9000000000000000000, "series": [{"trials": [{"steps": 9000000000000000000, "elapsed_ns": 1, "cpu_ns": -1}]}]}]}`)
	f.Add(head + `, "complete": true, "choice": {}, "plugins": [{"id": "a", "floor": true}, {"id": "b"}], "checks": [{"verdict": "held"}],
		"cells": [{"workload": "w", "workers": 1, "series": [{}, {"placing": {"watched": 1}}]}]}`)
	f.Add(head + `, "gate": {"cells": [{"workload": "w", "workers": 1, "series": [{}, {}]}]}, "plugins": [{"id": "a"}, {"id": "b"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "run.json")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if store, err := results.Load(path); err == nil {
			mustContain(t, render(t, store.Run), "<h2>Method</h2>")
			mustContain(t, Markdown(store.Run), "### Method")
		}
	})
}
