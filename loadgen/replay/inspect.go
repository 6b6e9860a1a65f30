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

// labelKey is the key of a profiler label under which every call of the implementation is made. A goroutine inherits
// the labels of the one that starts it, so this label marks every goroutine that the implementation starts.
const labelKey = "headroom"

var labels atomic.Int64

func newLabel() string { return strconv.FormatInt(labels.Add(1), 10) }

func (h *Host) Inspect(context.Context) (Inspection, error) {
	runtime.GC()
	runtime.GC() // The first collection only retires what a sync.Pool holds, and this one frees it.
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
