package profiles

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/headroom/headroom/results"
)

// These name the costs that belong to no site of the implementation.
const (
	callerLock  = "the caller's lock (--caller-lock)"
	harnessCost = "the harness"
	runtimeCost = "the Go runtime"
	jvmCost     = "the JVM and the kernel"
)

// These begin the names of Headroom's own functions, in Go and in Java.
const (
	goModule = "github.com/headroom/headroom/"
	javaRoot = "io.github.headroom.headroom."
)

var (
	// harnessPackages run inside a plugin, and are no part of the implementation.
	harnessPackages = []string{
		goModule + "loadgen/", goModule + "internal/op", goModule + "plugins/sdk",
		"google.golang.org/grpc", "google.golang.org/protobuf", "github.com/hashicorp/go-plugin",
		"github.com/HdrHistogram/",
		javaRoot + "sdk.", javaRoot + "protocol.", "io.grpc.", "com.google.protobuf.", "org.HdrHistogram.",
	}
	// standardLibrary lists the top folders of Go's standard library. A list is needed because a module's path need
	// not contain a dot, so the path alone cannot tell the two apart.
	standardLibrary = strings.Fields(`bufio bytes cmp compress container context crypto encoding errors fmt hash
		internal io iter log maps math net os reflect regexp runtime slices sort strconv strings sync syscall time
		unicode unique vendor weak`)
	javaLibrary = []string{"java.", "javax.", "jdk.", "sun.", "com.sun."}
)

// A sample is a wait for the caller's lock if one of callerLockTakers calls one of mutexMethods in it.
var (
	mutexMethods     = []string{"sync.(*Mutex).", "java.util.concurrent.locks.ReentrantLock."}
	callerLockTakers = []string{goModule + "loadgen/replay.(*worker).", javaRoot + "sdk.internal.replay.Worker."}
)

// clutter is what the compiler adds to a name: type arguments, which can fill a
// screen, and the wrapper of a deferred call.
var clutter = regexp.MustCompile(`\[.*\]|\.deferwrap\d+$`)

// lockLibrary matches the functions of well-known locks and concurrent maps, and
// of the stock designs' own lock. As with package sync, the site is their caller.
var lockLibrary = regexp.MustCompile(`^(golang\.org/x/sync/|go\.uber\.org/atomic\.|` +
	`github\.com/(puzpuzpuz/xsync|sasha-s/go-deadlock|petermattis/goid|orcaman/concurrent-map|` +
	`apache/yunikorn-[^/]+/pkg/locking)[./])|` +
	`/plugins/internal/spin\.`)

// lockMethod matches the methods that take and release a lock of any type. What they call counts as part of the
// lock.
var lockMethod = regexp.MustCompile(`\.(?i:r?(un)?lock)$`)

// spins matches a function that waits for a lock on the processor: a Mutex's
// slow path, and any whose own name begins with "spin".
var spins = regexp.MustCompile(`\.([sS]pin\w*|runtime_doSpin|lockSlow)$`)

// onlySpinning returns the samples of a CPU profile whose stacks have a function that spins matches.
func onlySpinning(cpu *profile.Profile) *profile.Profile {
	waiting := func(sample *profile.Sample) bool {
		return slices.ContainsFunc(sample.Location, func(location *profile.Location) bool {
			return slices.ContainsFunc(location.Line, func(l profile.Line) bool {
				return l.Function != nil && spins.MatchString(l.Function.Name)
			})
		})
	}
	only := &profile.Profile{SampleType: cpu.SampleType}
	for _, sample := range cpu.Sample {
		if waiting(sample) {
			only.Sample = append(only.Sample, sample)
		}
	}
	return only
}

func isOwn(site results.Site) bool { return site.File != "" || site.Function == callerLock }

// sites sums a profile's samples by the place that each is blamed on.
func sites(p *profile.Profile, k kind, preferred []string) []results.Site {
	column := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == k.sampleType })
	if column < 0 {
		return nil
	}
	bySite := map[results.Site]int64{}
	for _, sample := range p.Sample {
		site, _ := blame(sample, k, preferred)
		// Waits in the harness and the runtime are left out. They are waits for work to do, or for the Go
		// scheduler's lock when workers yield, so they say nothing of the plugin.
		if sample.Value[column] > 0 && (isOwn(site) || !k.isWait() && k.name != spinning.name) {
			bySite[site] += sample.Value[column]
		}
	}
	list := slices.Collect(maps.Keys(bySite))
	for i := range list {
		list[i].Cost = bySite[list[i]]
	}
	slices.SortFunc(list, func(a, b results.Site) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line))
	})
	return list
}

// frame is a place in a sample's stack. A location has several lines where calls were inlined.
type frame struct{ location, line int }

// blame returns the site that a sample is charged to, and its frame. That is the innermost frame whose function
// begins with a preferred prefix. Failing that, it is the innermost frame outside the standard library, the harness
// and any lock. The frame means something only if the site is the plugin's own, or the caller's lock.
func blame(sample *profile.Sample, k kind, preferred []string) (results.Site, frame) {
	var own *frame
	var taker frame
	outside, inMutex, platform := "", false, runtimeCost
	for i, location := range sample.Location {
		for j, line := range location.Line {
			switch f := line.Function; {
			case f != nil && hasPrefix(f.Name, preferred):
				return siteOf(line, k), frame{i, j}
			case f == nil || isStandard(f) || lockLibrary.MatchString(f.Name):
				inMutex = inMutex || f != nil && hasPrefix(f.Name, mutexMethods)
				if f != nil && isJava(f) {
					platform = jvmCost
				}
			case !hasPrefix(f.Name, harnessPackages):
				if own == nil || lockMethod.MatchString(own.in(sample).Function.Name) || lockMethod.MatchString(f.Name) {
					own = &frame{i, j}
				}
			case f.Name == goModule+"plugins/sdk.Serve":
				// The cost is the harness's, although the plugin's main function called Serve.
				return results.Site{Function: harnessCost}, frame{}
			case outside == "" && inMutex && hasPrefix(f.Name, callerLockTakers):
				// The caller's lock is the only mutex that a worker takes itself.
				outside, taker = callerLock, frame{i, j}
			case outside == "":
				outside = harnessCost
			}
		}
	}
	if own == nil {
		return results.Site{Function: cmp.Or(outside, platform)}, taker
	}
	return siteOf(own.in(sample), k), *own
}

func (f frame) in(sample *profile.Sample) profile.Line {
	return sample.Location[f.location].Line[f.line]
}

// endingAtSites returns a copy of a profile with only the waits that [sites] counts, and with each stack cut off at
// the blamed frame. Without that, pprof would rank every wait under Unlock or park, which is its innermost frame.
// The label "in" keeps the name of that innermost frame.
func endingAtSites(waits *profile.Profile, k kind, preferred []string) *profile.Profile {
	// Compact returns a copy whose locations are numbered from 1, so len+1 is a free id.
	p := waits.Compact()
	var kept []*profile.Sample
	for _, sample := range p.Sample {
		site, at := blame(sample, k, preferred)
		if !isOwn(site) {
			continue
		}
		if lines := sample.Location[0].Line; len(lines) > 0 && lines[0].Function != nil {
			sample.Label = map[string][]string{"in": {lines[0].Function.Name}}
		}
		// The location is copied, because other samples share it.
		last := *sample.Location[at.location]
		last.ID, last.Line = uint64(len(p.Location)+1), last.Line[at.line:]
		p.Location = append(p.Location, &last)
		sample.Location = append([]*profile.Location{&last}, sample.Location[at.location+1:]...)
		kept = append(kept, sample)
	}
	p.Sample = kept
	return p.Compact()
}

func hasPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func siteOf(line profile.Line, k kind) results.Site {
	// A CPU profile has too few samples to tell lines apart, so the site is the whole function.
	if k.name == "cpu" {
		line.Line = line.Function.StartLine
	}
	file := line.Function.Filename
	return results.Site{
		Function: shortName(line.Function),
		File:     path.Join(path.Base(path.Dir(file)), path.Base(file)), Line: line.Line,
	}
}

// shortName keeps a Go function's package, and a Java method's class.
func shortName(f *profile.Function) string {
	if isJava(f) {
		parts := strings.Split(f.Name, ".")
		return strings.Join(parts[max(len(parts)-2, 0):], ".")
	}
	return path.Base(clutter.ReplaceAllString(f.Name, ""))
}

func isJava(f *profile.Function) bool { return strings.HasSuffix(f.Filename, ".java") }

func isStandard(f *profile.Function) bool {
	// Java is tested first, because its packages may begin with "io" or "net" as Go's standard ones do.
	if isJava(f) {
		return hasPrefix(f.Name, javaLibrary)
	}
	root := f.Name[:strings.IndexAny(f.Name+".", "./")]
	return slices.Contains(standardLibrary, root) || strings.HasSuffix(f.Filename, ".s") ||
		f.Filename == "<autogenerated>"
}
