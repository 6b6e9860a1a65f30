package replay

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
)

// A goroutine inherits its starter's profiler labels. All calls of the
// implementation are made under one, which therefore marks whatever it starts.
const labelKey = "headroom"

var labels atomic.Int64

func newLabel() string { return strconv.FormatInt(labels.Add(1), 10) }

func (h *Host) Inspect(context.Context) (Inspection, error) {
	runtime.GC()
	runtime.GC() // the first only retires what sync.Pool holds
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	inspection := Inspection{HeapBytes: int64(memory.HeapAlloc)}

	var dump strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&dump, 1); err != nil {
		return inspection, err
	}
	mark := fmt.Sprintf("%q:%q", labelKey, h.label)
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if strings.Contains(stack, mark) && !isWorker(stack) {
			inspection.Goroutines = append(inspection.Goroutines, stack)
		}
	}
	return inspection, nil
}
