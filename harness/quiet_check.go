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

// Listener receives the progress and the findings of a command that has several stages.
type Listener struct {
	// Progress is called as each batch of the check, each simulation and each trial begins.
	Progress func(stage, detail string)
	// Found is called with each violation, accounting error and failure, once it is stored.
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
	// The check's heap is small and nearly all garbage, so collecting it less often is cheap in memory and saves
	// time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	err := check.Run(ctx, store)
	return cmp.Or(err, unsaved, store.WriteFile(results.CheckFile, []byte(text.String())))
}
