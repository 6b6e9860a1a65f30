// Three layers give a setting, and each overrules the one before it: the ResourceManager's files, what it serves as
// being in force, and the operator's overlays.
package settings

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/hadoopconf"
	"github.com/headroom/headroom/cluster/reclaim"
)

// Settings is a configuration as the scheduler understands it.
type Settings struct {
	Tree     *capacity.Tree
	Queues   map[string]*Queue // It holds every queue by its path.
	Warnings []string
	Release  Release

	MaxApplications   int // This is the limit for the whole scheduler.
	QueueApplications int // If it is positive, it applies to each queue with no limit of its own.
	MaxAllocation     capacity.Resource
	MaxAllocationKeys [capacity.Dimensions]string
	MasterLabel       string // Masters that name no label go to this one.
	Preempts          bool   // Preemption between queues is on.
	ObservesOnly      bool   // Preemption kills nothing, even if it is on.
	ChecksACLs        bool
	// HasStore is set if the configuration is kept in a store, and changed over REST.
	HasStore bool
	Reclaim  reclaim.Policy // It says how the scheduler would preempt, whether or not Preempts is set.
	Pace     Pace

	weightSums      map[[2]string]float32 // It caches the sum of the children's weights, by the parent's path and a label.
	userParallel    map[string]int
	anyUserParallel int
	reader          *reader
}

// Sources are where settings come from. Among files, a later one wins.
type Sources struct {
	Files    []hadoopconf.File
	Served   *Served
	Overlays []hadoopconf.File
	// Wanted holds the paths of queues to create, in order. Each is created only if its parent creates queues on
	// demand.
	Wanted  []string
	Release Release
}

// Load reads the sources. It adds the resource types that it meets to types.
func Load(types *capacity.Types, sources Sources) (*Settings, error) {
	r := newReader(types, "")
	r.release = sources.Release
	var paths []string
	for _, file := range slices.Concat(sources.Files, sources.Overlays) {
		paths = append(paths, file.Path)
		relevant, err := r.set.Lay(file)
		if err != nil {
			return nil, err
		}
		if !relevant {
			r.warnings = append(r.warnings, file.Path+" holds no yarn.* key")
		}
	}
	r.source = strings.Join(paths, ", ")
	if sources.Served != nil {
		r.served, r.firstOverlay, r.source = sources.Served, len(sources.Files), sources.Served.Source
		for _, q := range r.served.Created {
			r.want(q.Path)
			r.kinds[q.Path] = q.Kind
		}
		r.adoptServed()
	}
	for _, path := range sources.Wanted {
		r.want(path)
	}
	return r.settings()
}

// FromProperties is like [Load], but takes full keys and their values. Messages name source as their origin. It
// accepts, with a warning, the spacing and the spellings that Hadoop would refuse.
func FromProperties(types *capacity.Types, source string, properties map[string]string) (*Settings, error) {
	r := newReader(types, source)
	r.lenient = true
	for key, value := range properties {
		r.set.Put(key, hadoopconf.Property{Value: value, Source: source})
	}
	return r.settings()
}

func newReader(types *capacity.Types, source string) *reader {
	return &reader{
		set: new(hadoopconf.Set), types: types, source: source,
		inForce: map[string]bool{}, warned: map[string]bool{}, heeded: map[string]bool{},
		created: map[string][]string{}, wanted: map[string]bool{}, kinds: map[string]Creation{},
	}
}

func (r *reader) settings() (*Settings, error) {
	r.keys = r.set.Keys()
	r.readScheduler()
	tree := &capacity.Tree{Calculator: r.calculator, MinAllocation: r.minAllocation(), ByVectors: !r.legacy}
	r.result = &Settings{Tree: tree, Queues: map[string]*Queue{}, Release: r.release, reader: r}
	r.result.weightSums = map[[2]string]float32{}
	r.readSchedulerLimits()
	tree.Root = r.queue("root", &Queue{TreeQueue: new(capacity.TreeQueue), access: labelSet{anyLabel: true}})
	if r.err != nil {
		return nil, r.err
	}
	r.reportUnheeded()
	r.result.Warnings = r.warnings
	return r.result, nil
}
