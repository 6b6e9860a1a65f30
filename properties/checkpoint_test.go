package properties

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/headroom/headroom/loadgen/replay"
)

// saved returns what a user would be shown of a report, and its checkpoint.
func saved(t *testing.T, report *Report, dir string) (string, json.RawMessage) {
	t.Helper()
	unsaved := report.Save(dir, "subject", "subject")
	checkpoint, err := report.Checkpoint()
	if err = errors.Join(unsaved, err); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(report.String(), dir, "DIR"), checkpoint
}

// The searches for these two properties are sequential, so their counts repeat exactly.
func TestAResumedCheckEndsAsAnUnbrokenOneDoes(t *testing.T) {
	open, dir := planted("no-cap"), t.TempDir()
	options := Options{Seed: 1, Rounds: 2, Only: []string{"factor-cap", "weight-order"}}
	want, _ := saved(t, check(t, open, options), t.TempDir())

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := options
	interrupted.Interim = func(report *Report) { saved(t, report, dir) }
	interrupted.Progress = func(round int) {
		if round == 1 {
			interrupt()
		}
	}
	partial, err := Check(ctx, inProcess("subject", open), interrupted)
	if !errors.Is(err, context.Canceled) || partial.Failure != nil ||
		outcomeOf(partial, "factor-cap").Verdict != Violated || outcomeOf(partial, "weight-order").Verdict != Inconclusive {
		t.Fatalf("the interrupted check gave %v, and:\n%v", err, partial)
	}
	_, options.Checkpoint = saved(t, partial, dir)
	options.Progress = func(round int) {
		if round != 1 {
			t.Errorf("batch %d was run again", round)
		}
	}
	got, finished := saved(t, check(t, open, options), dir)
	if files, _ := os.ReadDir(dir); got != want || len(files) != 1 {
		t.Errorf("it left %v, and gave:\n%s\nwant:\n%s", files, got, want)
	}

	options.Checkpoint = finished
	gone := func(context.Context) (replay.Subject, func(), error) { return nil, nil, errors.New("it was started") }
	report, err := Check(t.Context(), gone, options)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := saved(t, report, dir); got != want {
		t.Errorf("once finished, it gave:\n%s\nwant:\n%s", got, want)
	}
}
