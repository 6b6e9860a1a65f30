package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxUnheeded bounds the warnings, each of which costs a search for the likely key.
const maxUnheeded = 40

// unheededKeys finds out why each key that the reader passed over has no effect.
type unheededKeys struct {
	*reader
	unmodelled map[string]bool // It holds the names of the settings that Headroom does not model.
	unlisted   map[string]bool // It holds the unlisted queues that have had their warning.
	count      int
}

func (r *reader) reportUnheeded() {
	a := unheededKeys{reader: r, unmodelled: map[string]bool{}, unlisted: map[string]bool{}}
	variables := r.set.Variables()
	keys := slices.DeleteFunc(slices.Clone(r.keys), func(key string) bool {
		return r.heeded[key] || r.inForce[key] || variables[key]
	})
	// An overlay is what the operator has just typed, so its keys come first.
	slices.SortStableFunc(keys, func(x, y string) int { return cmp.Compare(r.set.Layer(y), r.set.Layer(x)) })
	for _, key := range keys {
		a.examine(key)
	}
	if a.count > maxUnheeded {
		r.warnings = append(r.warnings, fmt.Sprintf("%d more keys have no effect", a.count-maxUnheeded))
	}
	if len(a.unmodelled) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(a.unmodelled)), ", ")
		r.warnings = append(r.warnings, "Headroom does not model these settings of Hadoop's: "+names)
	}
}

func (a *unheededKeys) examine(key string) {
	rest, isSchedulers := strings.CutPrefix(key, Prefix)
	switch {
	case !isSchedulers:
		// A file such as yarn-site.xml has many keys that are not the scheduler's.
		if likely := a.likelyForeignKey(key); likely != "" {
			a.report(key, "Hadoop has no such key", func() string { return likely })
		}
	case strings.HasPrefix(rest, "root."):
		a.examineQueueKey(key, rest)
	default:
		switch name, role := schedulerSettings.find(rest); role {
		case unmodelled:
			a.unmodelled[name] = true
		case leafOnly:
			if !a.createsQueues {
				a.report(key, "every leaf queue sets its own", nil)
			}
		case unknown:
			a.report(key, "Hadoop 3.5 has no such key", func() string { return a.likelyKey(rest) })
		}
	}
}

func (a *unheededKeys) examineQueueKey(key, rest string) {
	q, below, setting := a.split(rest)
	templateName := template.FindString(setting)
	name, role := queueSettings.find(setting[len(templateName):])
	likely := func() string { return a.likelyKey(rest) }
	mayBeCreated := strings.HasPrefix(below, "*") || a.creates(q.Path) == Flexible
	switch {
	case role == unknown:
		a.report(key, "Hadoop 3.5 has no such setting", likely)
	case below != "" && !mayBeCreated:
		if path := q.Path + "." + below; !a.unlisted[path] {
			a.unlisted[path] = true
			a.report(key, fmt.Sprintf("no queues key lists %s, so all its keys are ignored", printable(path)), likely)
		}
	case role == unmodelled:
		a.unmodelled[name] = true
	case strings.Contains(below, "*") && templateName == "":
		a.report(key, "a * in a path serves only the templates of auto-queue-creation-v2", nil)
	case below != "":
	case templateName != "" && a.creates(q.Path) != creationOf(templateName):
		a.report(key, q.Path+" does not create queues of that kind", nil)
	case templateName == "" && role == leafOnly && q.Users == nil:
		a.report(key, q.Path+" is a parent, and does not pass this setting down: set it on each leaf", nil)
	}
}

// split finds the deepest queue that starts a key. What follows is a setting, or
// the path of a queue that is not in the tree and then a setting.
func (a *unheededKeys) split(rest string) (q *Queue, below, setting string) {
	q, rest = a.result.Queues["root"], strings.TrimPrefix(rest, "root.")
	for {
		name, after, found := strings.Cut(rest, ".")
		child := a.result.Queues[q.Path+"."+name]
		if !found || child == nil {
			break
		}
		q, rest = child, after
	}
	setting = rest
	for range maxDepth {
		if _, role := queueSettings.find(setting); role != unknown || template.MatchString(setting) {
			return q, strings.TrimSuffix(strings.TrimSuffix(rest, setting), "."), setting
		}
		_, setting, _ = strings.Cut(setting, ".")
		if setting == "" {
			break
		}
	}
	return q, "", rest
}

func (a *unheededKeys) report(key, reason string, likely func() string) {
	a.count++
	if a.count > maxUnheeded {
		return
	}
	if likely != nil {
		if meant := likely(); meant != "" && meant != key {
			reason += ". Did you mean " + printable(meant) + "?"
		}
	}
	a.warn(key, "has no effect: %s", reason)
}
