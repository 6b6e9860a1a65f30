package main

import (
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/headroom/headroom/internal/display"
)

// progress shows a bar on a terminal, and elsewhere a line for each new stage.
type progress struct {
	bar         *progressbar.ProgressBar
	stage       string
	done, total int
}

func newProgress(total int) *progress {
	p := &progress{total: total}
	if term.IsTerminal(int(os.Stderr.Fd())) && total > 0 {
		// The bar has no spinner and no clock, because nothing may run in the harness during a trial.
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionShowCount(), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return p
}

// begin notes that the next piece of work starts.
func (p *progress) begin(stage, detail string) {
	if p.bar != nil {
		p.bar.Describe(display.Text(fmt.Sprintf("%.40s", stage+", "+detail)))
		// A bar that cannot be drawn is no reason to stop.
		_ = p.bar.Set(p.done)
	} else if stage != p.stage {
		fmt.Fprintf(os.Stderr, "[%3d%%] %s\n", 100*p.done/p.total, display.Text(stage))
	}
	p.stage = stage
	// The total can be an estimate, so the count stays below it.
	p.done = min(p.done+1, p.total-1)
}

// beginAt is like begin, but sets the amount done. It is for work that is measured by the clock, and that may
// outlast the total.
func (p *progress) beginAt(done int, stage, detail string) {
	p.done = min(done, p.total-1)
	p.begin(stage, detail)
}

// found shows a finding at once, since the run may never reach its end.
func (p *progress) found(finding string) {
	p.end()
	fmt.Fprintln(os.Stderr, "Found:", display.Text(finding))
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
