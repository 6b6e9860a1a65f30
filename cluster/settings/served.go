package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Served is the configuration that a ResourceManager shows to be in force.
type Served struct {
	Source   string
	Children map[string][]string // It holds the names of every queue's static children.
	Created  []CreatedQueue      // A parent comes before its children.
	Values   []Value
}

// CreatedQueue is a queue that was created on demand.
type CreatedQueue struct {
	Path string
	Kind Creation
}

// Value is one setting in force.
type Value struct {
	Path    string // This is the queue's path. If it is empty, Setting is a full key.
	Setting string
	Text    string
	// Usual marks Hadoop's default. Such a value is applied only if a file says something else.
	Usual bool
	// Inferred marks a value that is not served as such, so that any file overrules it.
	Inferred bool
}

func (r *reader) isOverlaid(key string) bool {
	return r.set.Has(key) && !r.inForce[key] && r.set.Layer(key) >= r.firstOverlay
}

// adoptServed lays what is served over the ResourceManager's files, and under the overlays.
func (r *reader) adoptServed() {
	for _, v := range r.served.Values {
		own, from := v.Setting, v.Setting
		if v.Path != "" {
			own, from = Prefix+v.Path+"."+v.Setting, r.key(v.Path, v.Setting)
		}
		// If the file's value has a variable that only the ResourceManager can expand, the served value is used.
		if _, err := r.set.Get(from); err != nil && !r.isOverlaid(from) {
			r.set.Force(own, v.Text, r.served.Source)
			r.inForce[own], r.heeded[from] = true, true
			continue
		}
		written, given := r.text(from)
		switch {
		case !given && v.Usual:
		case given && (v.Inferred || r.isOverlaid(from) || agree(written, v.Text)):
		default:
			if given && r.kinds[v.Path] == Static && isPlainValue(written) && isPlainValue(v.Text) {
				r.warn(from, "is %s, but the ResourceManager has %s in force, which is used here: %s",
					written, v.Text, r.whyFileMayDiffer())
			}
			r.set.Force(own, v.Text, r.served.Source)
			r.inForce[own] = true
		}
	}
}

func (r *reader) whyFileMayDiffer() string {
	if r.hasStore() {
		return "it keeps its configuration in a store, so it does not read the file, and would refuse a refresh"
	}
	return "have the queues been refreshed?"
}

func (r *reader) hasStore() bool {
	store, _ := r.text(storeKey)
	return slices.Contains([]string{"memory", "leveldb", "zk", "fs"}, store)
}

// IsChanged reports whether an overlay gives any key of the queues beside a served state.
func (s *Settings) IsChanged() bool {
	for key := range s.reader.under(Prefix) {
		if s.reader.served != nil && s.reader.isOverlaid(key) {
			return true
		}
	}
	return false
}

// Changes reports whether an overlay gives a key another value than it is known to have had.
func (s *Settings) Changes(key string, before *Settings) bool {
	return s.reader.isOverlaid(key) && before.Knows(key) && !agree(s.reader.untrimmed(key), before.reader.untrimmed(key))
}

// StopsInTheSameRefresh reports whether the change itself stops a queue, which since Hadoop 3.3 is enough to remove it.
func (s *Settings) StopsInTheSameRefresh(path string) bool {
	key := Prefix + path + "." + StateSetting
	return !s.Release.isBefore(Release{3, 3, 0}) && s.reader.isOverlaid(key) && s.reader.untrimmed(key) == "STOPPED"
}

// agree reports whether a written value and a served one mean the same. It allows for the float32 arithmetic behind a
// served percentage, and for a written -1 that is served as 100.
func agree(written, served string) bool {
	a, aIsNumber := numberIn(written)
	b, bIsNumber := numberIn(served)
	if aIsNumber && bIsNumber && strings.HasSuffix(written, "w") == strings.HasSuffix(served, "w") {
		return math.Abs(a-b) <= 1e-5*math.Abs(b) || a == -1 && b == 100
	}
	return strings.EqualFold(written, served)
}

func numberIn(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, "w"), 64)
	return number, err == nil
}

// isPlainValue reports whether text is a number or a state. Lists and vectors are not plain, since two spellings of
// one may mean the same.
func isPlainValue(text string) bool {
	_, isNumber := numberIn(text)
	return isNumber || slices.Contains([]string{"RUNNING", "STOPPED"}, strings.ToUpper(text))
}

func (r *reader) servedChildren(path string, written []string) []string {
	names, isServed := r.served.Children[path]
	if !isServed {
		return written // An overlay has added the queue.
	}
	if len(written) > 0 && !slices.Equal(slices.Sorted(slices.Values(written)), slices.Sorted(slices.Values(names))) {
		r.warn(Prefix+path+".queues", "lists other queues than the ResourceManager has, and those in force are used here")
	}
	return names
}

// isAsServed reports whether Hadoop has itself accepted the capacities of a queue's children.
func (r *reader) isAsServed(parent *capacity.TreeQueue) bool {
	isChanged := func(q *capacity.TreeQueue) bool {
		for label := range q.Quotas {
			if r.isOverlaid(r.quotaKey(q.Path, label, CapacitySetting)) {
				return true
			}
		}
		return false
	}
	return r.served != nil && !r.isOverlaid(Prefix+parent.Path+".queues") &&
		!slices.ContainsFunc(parent.Children, isChanged)
}
