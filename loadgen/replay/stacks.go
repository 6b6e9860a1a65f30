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
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // Writing to a Builder cannot fail.
	return dump.String()
}

// WorkerStacks returns the workers' stacks in the dump of a [Fault]. If the dump marks no stack as a worker's, as one
// from another runtime does not, it returns every stack.
func WorkerStacks(dump string) []string {
	stacks := strings.Split(strings.TrimSpace(dump), "\n\n")
	if !slices.ContainsFunc(stacks, isWorker) {
		return stacks
	}
	return slices.DeleteFunc(stacks, func(stack string) bool { return !isWorker(stack) })
}

// workerRoot is the function at the root of every goroutine that calls an implementation for the harness.
var workerRoot = path.Base(runtime.FuncForPC(reflect.ValueOf(supervised).Pointer()).Name())

// isWorker reports whether a stack is a worker's. It reads both of the runtime's formats, which put either arguments
// or an offset after a function's name.
func isWorker(stack string) bool {
	return strings.Contains(stack, workerRoot+"(") || strings.Contains(stack, workerRoot+"+")
}

// plumbing holds the packages whose goroutines every plugin, or every test, has. Those goroutines are not the
// implementation's.
var plumbing = []string{
	"headroom/headroom/loadgen/", "headroom/headroom/internal/op", "headroom/headroom/plugins/sdk",
	"google.golang.org/grpc", "hashicorp/go-plugin", "os/signal.", "runtime/pprof.",
}

func isPlumbing(stack string) bool {
	return slices.ContainsFunc(plumbing, func(name string) bool { return strings.Contains(stack, name) })
}
