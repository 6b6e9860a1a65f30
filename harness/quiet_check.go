package harness

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

// Listener follows a command of several stages.
type Listener struct {
	// Progress hears of each round, simulation and trial as it begins.
	Progress func(stage, detail string)
	// Found hears of each violation, accounting error and failure, once it is stored.
	Found func(finding string)
}

// runQuietly runs a check that is one stage of a larger command. What headroom
// check would print goes into the run's folder.
func runQuietly(ctx context.Context, check *Check, store *results.Store, listener Listener) error {
	var text strings.Builder
	var unsaved error
	check.Progress = func(plugin string, batch int) {
		listener.Progress("checking "+plugin, fmt.Sprintf("batch %d", batch+1))
	}
	check.Found = listener.Found
	check.Checked = func(plugin string, report *properties.Report, err error) {
		fmt.Fprintf(&text, "%s: %v\n", plugin, report)
		unsaved = cmp.Or(unsaved, err)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // the heap is small and nearly all garbage
	err := check.Run(ctx, store)
	return cmp.Or(err, unsaved, store.WriteFile(results.CheckFile, []byte(text.String())))
}
