package settings

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Unlimited is Hadoop's number of parallel applications where none is set.
const Unlimited = math.MaxInt32

// Queue is a queue with the settings that decide whether an application starts.
type Queue struct {
	*capacity.TreeQueue
	Parent       *Queue
	Kind         Creation
	Creates      Creation // It says how the queue creates children on demand, and is Static if it does not.
	DefaultLabel string

	MaxAllocation capacity.Resource
	// OwnAllocation is set if the queue or one of its ancestors has a maximum allocation of its own.
	OwnAllocation   bool
	MaxParallel     int
	MaxApplications int // It is negative if the limit follows from the scheduler's.
	Preemptable     bool

	Submitters, Administrators ACL // These are the queue's own ACLs, without those of its ancestors.

	masterFractions map[string]float32 // It has an entry for each partition.
	access          labelSet
	weights         userWeights
}

// MasterFraction returns a leaf's maximum-am-resource-percent. It is 0 in a partition that no key of the leaf names.
func (q *Queue) MasterFraction(label string) float32 { return q.masterFractions[label] }

func (q *Queue) childNames() (names []string) {
	for _, child := range q.Children {
		names = append(names, child.Path[len(q.Path)+1:])
	}
	return names
}

// MayUse reports whether a label is among the queue's accessible-node-labels.
func (q *Queue) MayUse(label string) bool { return q.access.allows(label) }

// UserParallel returns how many applications a user may run at once, and the key that changes that.
func (s *Settings) UserParallel(user string) (limit int, key string) {
	key = Prefix + "user." + user + "." + ParallelSetting
	if !s.Release.LimitsParallelApps() {
		return Unlimited, key
	}
	if limit, own := s.userParallel[user]; own {
		return limit, key
	}
	return s.anyUserParallel, key
}

func (r *reader) readSchedulerLimits() {
	s := r.result
	s.MaxApplications = r.count(Prefix+ApplicationsSetting, 10_000)
	s.QueueApplications = r.count(Prefix+"global-queue-max-application", -1)
	s.anyUserParallel, s.userParallel = r.count(Prefix+"user."+ParallelSetting, Unlimited), map[string]int{}
	for key, rest := range r.under(Prefix + "user.") {
		if user, isLimit := strings.CutSuffix(rest, "."+ParallelSetting); isLimit {
			s.userParallel[user] = r.count(key, Unlimited)
		}
	}
	s.MasterLabel, _ = r.text(masterLabelKey)
	s.ChecksACLs, s.HasStore, s.Pace = r.flag(ACLKey, false), r.hasStore(), r.readPace()
	r.readPreemption()

	s.MaxAllocationKeys = [capacity.Dimensions]string{MaxMemoryKey, MaxVCoresKey}
	s.MaxAllocation = capacity.Resource{
		MemoryMB: r.positiveInteger(MaxMemoryKey, 8192), VCores: r.positiveInteger(MaxVCoresKey, 4),
	}.With(2, capacity.MaxAmount).With(3, capacity.MaxAmount)
	for key, rest := range r.under("yarn.resource-types.") {
		if name, isMaximum := strings.CutSuffix(rest, "."+AllocationSetting); isMaximum {
			text, _ := r.text(key)
			if amount, err := r.types.Parse(name + "=" + text); err == nil {
				i, _ := r.types.Index(name)
				s.MaxAllocation, s.MaxAllocationKeys[i] = s.MaxAllocation.With(i, amount.At(i)), key
			} else {
				r.warn(key, "is left out: %v", err)
			}
		}
	}
}

func (r *reader) readLimits(q *Queue) {
	q.MaxParallel = r.count(r.key(q.Path, ParallelSetting), Unlimited)
	if !r.release.LimitsParallelApps() && !r.inForce[r.key(q.Path, ParallelSetting)] {
		q.MaxParallel = Unlimited
	}
	q.Submitters, q.Administrators = r.acl(q.Path, SubmitSetting), r.acl(q.Path, AdministerSetting)
	q.Preemptable = !r.flag(r.key(q.Path, "disable_preemption"), q.Parent != nil && !q.Parent.Preemptable)
	r.readMaxAllocation(q)
	if q.Users == nil {
		return
	}
	q.MaxApplications = r.count(r.key(q.Path, ApplicationsSetting), -1)
	usual := float32(0.1)
	if q.Kind == Flexible {
		usual = 1
	}
	own := r.number(r.key(q.Path, MastersSetting), usual)
	q.MasterShare = own
	q.masterFractions = map[string]float32{capacity.DefaultPartition: own}
	for _, label := range r.labels(q.Path) {
		q.masterFractions[label] = r.number(r.quotaKey(q.Path, label, MastersSetting), own)
	}
}

func (r *reader) readMaxAllocation(q *Queue) {
	q.MaxAllocation = r.result.MaxAllocation
	if q.Parent != nil {
		q.MaxAllocation, q.OwnAllocation = q.Parent.MaxAllocation, q.Parent.OwnAllocation
	}
	inherited, key := q.MaxAllocation, r.key(q.Path, AllocationSetting)
	if items, given := r.list(key); given {
		q.MaxAllocation, q.OwnAllocation = r.allocation(key, items), true
	} else {
		for i, suffix := range []string{"-mb", "-vcores"} {
			if own := r.count(r.key(q.Path, AllocationSetting+suffix), -1); own != -1 {
				q.MaxAllocation, q.OwnAllocation = q.MaxAllocation.With(i, int64(own)), true
			}
		}
	}
	for i, clusterKey := range r.result.MaxAllocationKeys {
		own, cluster := q.MaxAllocation.At(i), r.result.MaxAllocation.At(i)
		if own > cluster && own != inherited.At(i) && r.set.Has(clusterKey) {
			r.warn(clusterKey, "is below the maximum allocation of %s: Hadoop would not load that", printable(q.Path))
		}
	}
}

var allocationItem = regexp.MustCompile(`^([^=]+)=(\d{1,12})\s?([MmGg]?)$`)

// allocation reads a queue's maximum-allocation, whose units are not those of a capacity. A resource
// that it leaves out has a maximum of zero.
func (r *reader) allocation(key string, items []string) (maximum capacity.Resource) {
	for _, item := range items {
		match := allocationItem.FindStringSubmatch(item)
		if match == nil {
			r.unloadable(key, "write it as in memory-mb=8192,vcores=4, with M, G or no unit")
			return r.result.MaxAllocation
		}
		name, unit := match[1], strings.ToUpper(match[3])
		amount, _ := strconv.ParseInt(match[2], 10, 64)
		switch {
		case name == "gpu" || name == "fpga":
			name = "yarn.io/" + name
		case strings.HasPrefix(name, "memory") && unit == "G":
			amount <<= 10
		case name == "memory" && unit == "":
			r.warn(key, "gives memory with no unit, which Hadoop takes for bytes: write memory-mb=%d", amount)
			amount >>= 20
		}
		if i, err := r.types.Index(name); err == nil {
			maximum = maximum.With(i, amount)
		}
	}
	return maximum
}
