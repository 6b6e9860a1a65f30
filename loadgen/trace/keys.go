package trace

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/suggest"
)

// maxOddKeys bounds the notes on keys that have no effect.
const maxOddKeys = 20

// vocabulary is the keys of one kind of SLS object.
type vocabulary struct {
	kind string
	keys []string
	// If hasSize is set, the object also takes the name of any resource type as a key, after the prefix.
	hasSize bool
	prefix  string
}

var (
	clusterKeys = vocabulary{kind: "the cluster", keys: []string{"num.nodes", "num.racks"}}
	jobKeys     = vocabulary{kind: "a job", hasSize: true, prefix: "am.", keys: []string{
		"job.start.ms", "job.end.ms", "job.queue.name", "job.user", "job.id", "job.count", "job.label.expression",
		"job.tasks", "am.memory-mb", "am.vcores", "am.type", "yarn.sls.am.type",
	}}
	taskKeys = vocabulary{kind: "a task", hasSize: true, prefix: "container.", keys: []string{
		"count", "container.host", "container.memory-mb", "container.vcores", "container.priority", "container.type",
		"container.execution.type", "container.allocation.id", "container.request.delay",
		"container.duration.ms", "duration.ms", "container.start.ms", "container.end.ms",
	}}
	rackKeys = vocabulary{kind: "a rack", keys: []string{"rack", "nodes"}}
	nodeKeys = vocabulary{kind: "a node", hasSize: true, keys: []string{"node", "memory-mb", "vcores", "labels"}}
)

// likely returns the known key that was probably meant. That is one which starts or ends with the given key, or else
// the closest. A shared prefix would make all keys look close, so it is left out of the comparison.
func (v *vocabulary) likely(key string) (string, bool) {
	for _, known := range v.keys {
		if strings.HasPrefix(known, key+".") || strings.HasSuffix(known, "."+key) {
			return known, true
		}
	}
	rest, prefixed := strings.CutPrefix(key, v.prefix)
	var names []string
	for _, known := range v.keys {
		if name, found := strings.CutPrefix(known, v.prefix); found {
			names = append(names, name)
		}
	}
	if name, found := suggest.Closest(rest, names); found {
		return v.prefix + name, true
	}
	if prefixed && v.prefix != "" {
		return "", false
	}
	return suggest.Closest(key, v.keys)
}

// resourceName returns the resource type whose amount a key gives, if it gives one.
//
// SLS takes only the types that its own configuration declares, which a trace
// does not tell. So a number under an unknown name is taken for a type, unless
// that name is like a key's.
func (r *reader) resourceName(o *object, v *vocabulary, key string) (name string, ok bool) {
	name, prefixed := strings.CutPrefix(key, v.prefix)
	switch {
	case !v.hasSize || !prefixed:
		return "", false
	case name == "memory-mb" || name == "vcores" || strings.Contains(name, "/") || slices.Contains(*r.types, name):
		return name, true
	case slices.Contains(v.keys, key) || r.oddKeys[v.kind+key]:
		return "", false
	}
	_, notNumber := strconv.ParseFloat(strings.Trim(string(o.fields[key]), `"`), 64)
	_, misspelt := v.likely(key)
	return name, notNumber == nil && !misspelt
}

// slsResource lays the amounts that an object gives over a default size.
func (r *reader) slsResource(o *object, v *vocabulary, size capacity.Resource) capacity.Resource {
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		name, ok := r.resourceName(o, v, key)
		if !ok {
			continue
		}
		typesBefore := len(*r.types)
		i, err := r.types.Index(name)
		if err != nil {
			o.fail(fmt.Errorf("%.60q: %w", key, err))
			break
		}
		if len(*r.types) > typesBefore && !strings.Contains(name, "/") {
			r.note(fmt.Sprintf("%.60q is taken for the amount of a resource type, "+
				"which SLS reads only if it is declared", key))
		}
		size = size.With(i, o.integer(key, size.At(i), 0, math.MaxInt32))
	}
	return size
}

// noteOddKeys names each key that has no effect, where it first comes.
func (r *reader) noteOddKeys(line int, o *object, v *vocabulary) {
	var odd []string
	for key := range o.fields {
		if !slices.Contains(v.keys, key) && !r.oddKeys[v.kind+key] {
			odd = append(odd, key)
		}
	}
	slices.Sort(odd)
	for _, key := range odd {
		if _, isResource := r.resourceName(o, v, key); !isResource {
			const format = "%.60q is not a key of %s and has no effect (in the object that begins on line %d)%s"
			r.noteOnce(v.kind+key, fmt.Sprintf(format, key, v.kind, line, advice(v, key)))
		}
	}
}

// noteOnce adds a note unless the key has had one. It does so for at most maxOddKeys keys.
func (r *reader) noteOnce(key, text string) {
	switch {
	case r.oddKeys[key]:
	case len(r.oddKeys) == maxOddKeys:
		r.note("there are further keys that have no effect")
	default:
		r.oddKeys[key] = true
		r.note(text)
	}
}

func advice(v *vocabulary, key string) string {
	sameFile := []*vocabulary{&clusterKeys, &jobKeys, &taskKeys}
	if !slices.Contains(sameFile, v) {
		sameFile = []*vocabulary{&rackKeys, &nodeKeys}
	}
	for _, other := range sameFile {
		if slices.Contains(other.keys, key) {
			return ": it belongs in the object of " + other.kind
		}
	}
	if likely, found := v.likely(key); found {
		return fmt.Sprintf(": did you mean %q?", likely)
	}
	return ""
}
