package replay

import (
	"path"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
)

func allStacks() string {
	var dump strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a Builder cannot fail
	return dump.String()
}

// WorkerStacks returns the workers' stacks in the dump of a [Fault], or every
// stack if it does not tell them apart, as one from another runtime does not.
func WorkerStacks(dump string) []string {
	stacks := strings.Split(strings.TrimSpace(dump), "\n\n")
	if !slices.ContainsFunc(stacks, isWorker) {
		return stacks
	}
	return slices.DeleteFunc(stacks, func(stack string) bool { return !isWorker(stack) })
}

// workerRoot is the function at the root of every goroutine that calls an implementation for the harness.
var workerRoot = path.Base(runtime.FuncForPC(reflect.ValueOf(supervised).Pointer()).Name())

// isWorker reads both of the runtime's formats, which put arguments or an offset after a function's name.
func isWorker(stack string) bool {
	return strings.Contains(stack, workerRoot+"(") || strings.Contains(stack, workerRoot+"+")
}

// plumbing marks the goroutines that every plugin, or every test, has.
var plumbing = []string{
	"headroom/headroom/loadgen/", "headroom/headroom/internal/op", "headroom/headroom/plugins/sdk",
	"google.golang.org/grpc", "hashicorp/go-plugin", "os/signal.", "runtime/pprof.",
}

func isPlumbing(stack string) bool {
	return slices.ContainsFunc(plumbing, func(name string) bool { return strings.Contains(stack, name) })
}
