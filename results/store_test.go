package results

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/internal/part"
)

func partOf(index int, cells ...Cell) *Run {
	for i := range cells {
		cells[i].Series = make([]Series, 1)
	}
	return &Run{
		Complete: true, Part: part.Part{Index: index, Count: 2}, Machines: []Machine{{Host: "here"}},
		Plugins: []Plugin{{ID: "p"}}, Cells: cells,
	}
}

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestResumeTakesOnlyAFolderThatIsFreeOrItsOwn(t *testing.T) {
	run := func(index int) *Run {
		r := partOf(index)
		r.Experiment = Experiment{"cells": "1"}
		return r
	}
	// A kill between the claim and the first write leaves an empty run.json.
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, runFile), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	first, err := Resume(dir, run(1))
	if err != nil {
		t.Fatal(err)
	}
	_, err = Resume(dir, run(1))
	requireError(t, err, "still going on")
	first.lock.Close()

	_, err = Resume(dir, run(2))
	requireError(t, err, "give --shard 1/2")
	first.Run.Experiment = nil
	if err := first.Save(); err != nil {
		t.Fatal(err)
	}
	_, err = Resume(dir, run(1))
	requireError(t, err, "by a release without --resume")
}

func TestMergeComparesTheCellsOfPartsThatNameNoExperiment(t *testing.T) {
	first := Cell{Number: 0, Workload: "w", Workers: 1, Steps: []string{"a"}}
	for want, second := range map[string]Cell{
		"both hold the cell":      {Number: 1, Workload: "w", Workers: 1, Steps: []string{"a"}},
		"has other steps in each": {Number: 1, Workload: "w", Workers: 2, Steps: []string{"b"}},
		"does not belong to part": {Number: 2, Workload: "w", Workers: 2, Steps: []string{"a"}},
	} {
		_, err := Merge([]*Store{{Run: partOf(1, first)}, {Run: partOf(2, second)}})
		requireError(t, err, want)
	}
}

func TestMergeWarnsOfDifferentBuilds(t *testing.T) {
	one, two := partOf(1), partOf(2)
	one.Builds, two.Builds = map[string]string{"p": "1"}, map[string]string{"p": "2"}
	merged, err := Merge([]*Store{{Run: one}, {Run: two}})
	if err != nil || !slices.Equal(merged.Notes, []string{"Warning: the parts ran different builds of p."}) {
		t.Errorf("got %+v, %v", merged, err)
	}
}

func TestAHistogramLogHasAnUntaggedTotal(t *testing.T) {
	trial := Trial{Started: time.Unix(1e9, 0), Elapsed: time.Second}
	for _, count := range []int64{3, 4} {
		h := hdrhistogram.New(1, 1e9, 2)
		_ = h.RecordValues(10*count, count)
		packed, _ := PackHistogram(h)
		trial.Latencies = append(trial.Latencies, packed)
	}
	cell := &Cell{Steps: []string{"a", "b"}, Series: []Series{{Trials: []Trial{trial, trial}}}}
	log, err := newLatencyLogs(cell).of(cell, 0)
	if err != nil {
		t.Fatal(err)
	}
	sums := map[string]int64{}
	for reader := hdrhistogram.NewHistogramLogReader(bytes.NewReader(log)); ; {
		h, err := reader.NextIntervalHistogram()
		if h == nil || err != nil {
			break
		}
		sums[h.Tag()] += h.TotalCount() * h.Max()
	}
	if sums[""] != 2*7*40 || sums["a"] != 2*3*30 || sums["b"] != 2*4*40 {
		t.Errorf("the counts times the maxima are %v, in:\n%s", sums, log)
	}
}

func TestAGrowingLogEncodesEachTrialOnce(t *testing.T) {
	h := hdrhistogram.New(1, 1e9, 2)
	cell := &Cell{Steps: []string{"a"}, Series: make([]Series, 2)}
	logs := newLatencyLogs(cell)
	for round := range 20 {
		for plugin := range cell.Series {
			_ = h.RecordValue(int64(round))
			packed, _ := PackHistogram(h)
			trial := Trial{Started: time.Unix(int64(round), 0), Latencies: []Histogram{packed}}
			cell.Series[plugin].Trials = append(cell.Series[plugin].Trials, trial)
			got, _ := logs.of(cell, plugin)
			if want, err := newLatencyLogs(cell).of(cell, plugin); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("got\n%s\nwant\n%s%v", got, want, err)
			}
		}
	}
	if allocations := testing.AllocsPerRun(1, func() { _, _ = logs.of(cell, 0) }); allocations > 40 {
		t.Errorf("writing 20 known trials again takes %v allocations", allocations)
	}
}

func TestOneStalledTrialDoesNotMakeTheTail(t *testing.T) {
	var series Series
	for _, slowest := range []int64{100, 1_000_000, 120} {
		h := hdrhistogram.New(1, 1e9, 3)
		if err := errors.Join(h.RecordValues(10, 900), h.RecordValues(slowest, 100)); err != nil {
			t.Fatal(err)
		}
		packed, err := PackHistogram(h)
		if err != nil {
			t.Fatal(err)
		}
		series.LatencyTrials = append(series.LatencyTrials, Trial{Latencies: []Histogram{packed}})
	}
	if tail := series.Tail(99.9); tail.Median != 120 || tail.N != 3 {
		t.Errorf("the tail is %+v", tail)
	}
}
