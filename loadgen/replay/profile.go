package replay

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// allocationGap is the mean number of bytes between sampled allocations. The runtime's own 512 KiB would leave a short
// window with only a handful of samples.
const allocationGap = 16 << 10

// profiledIf runs a window, and if wanted adds what the profilers saw in it.
func profiledIf(wanted bool, window func() (*Measurement, error)) (*Measurement, error) {
	if !wanted {
		return window()
	}
	defer func(gap int) { runtime.MemProfileRate = gap }(runtime.MemProfileRate)
	runtime.MemProfileRate = allocationGap
	before := cumulativeProfiles()

	var cpu bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return nil, err
	}
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)
	m, err := window()
	runtime.SetMutexProfileFraction(0)
	runtime.SetBlockProfileRate(0)
	pprof.StopCPUProfile()
	if err != nil {
		return nil, err
	}

	m.Profiles = map[string][]byte{"cpu": cpu.Bytes()}
	for kind, after := range cumulativeProfiles() {
		if m.Profiles[kind], err = difference(before[kind], after); err != nil {
			return nil, fmt.Errorf("the %s profile: %w", kind, err)
		}
	}
	return m, nil
}

// cumulativeProfiles returns the profiles that count from the start of the process, by kind.
func cumulativeProfiles() map[string][]byte {
	runtime.GC() // A collection publishes the allocations so far.
	byKind := map[string][]byte{}
	for _, kind := range []string{"allocs", "mutex", "block"} {
		var data bytes.Buffer
		_ = pprof.Lookup(kind).WriteTo(&data, 0) // Writing to a Buffer cannot fail.
		byKind[kind] = data.Bytes()
	}
	return byKind
}

func difference(before, after []byte) ([]byte, error) {
	earlier, err := profile.ParseData(before)
	if err != nil {
		return nil, err
	}
	later, err := profile.ParseData(after)
	if err != nil {
		return nil, err
	}
	earlier.Scale(-1)
	gained, err := profile.Merge([]*profile.Profile{later, earlier})
	if err != nil {
		return nil, err
	}
	gained.Sample = slices.DeleteFunc(gained.Sample, isProfilers)
	var data bytes.Buffer
	err = gained.Compact().Write(&data)
	return data.Bytes(), err
}

// isProfilers reports whether a sample is of profiling itself.
func isProfilers(sample *profile.Sample) bool {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if name := line.Function.Name; strings.HasPrefix(name, "runtime/pprof.") && name != "runtime/pprof.Do" {
				return true
			}
		}
	}
	return false
}
