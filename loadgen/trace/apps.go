package trace

import (
	"bufio"
	"fmt"
	"time"

	"github.com/headroom/headroom/cluster/dump"
)

func (r *reader) readApps(text *bufio.Reader) error {
	return dump.EachRecord(text, func(line int, a dump.Record) error {
		if latest := max(a.Submit, a.Launch, a.End); latest > MaxTime.Milliseconds() {
			return fmt.Errorf("the time %d is beyond the limit of 70 years, in milliseconds", latest)
		}
		millis := func(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }
		return r.addTotals(&totals{
			line: line, id: a.ID, user: a.User, queue: a.Queue, labelled: a.Partition != "",
			submit: millis(a.Submit), launch: millis(a.Launch), finish: millis(a.End), stillRunning: !a.HasEnded,
			counted: a.HasTotals, memorySeconds: a.MemorySeconds, vcoreSeconds: a.VCoreSeconds,
		})
	})
}
