package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/headroom/headroom/internal/suggest"
)

// likelyKey returns the key that was probably meant, given what follows Prefix in an unknown one. It returns "" if
// there is none.
func (a *unheededKeys) likelyKey(rest string) string {
	if len(rest) > maxPathBytes {
		return ""
	}
	if setting := schedulerSettings.nearest(rest); setting != "" {
		return Prefix + setting
	}
	if first, after, _ := strings.Cut(rest, "."); nearest(first, []string{"root"}) != "" {
		rest = after
	}
	for q := a.result.Queues["root"]; q != nil; {
		name, after, _ := strings.Cut(rest, ".")
		if child := a.result.Queues[q.Path+"."+name]; child != nil && after != "" {
			q, rest = child, after
			continue
		}
		start := template.FindString(rest)
		if setting := queueSettings.nearest(rest[len(start):]); setting != "" {
			return Prefix + q.Path + "." + start + setting
		}
		q, rest = a.likelyQueue(q, name), after
	}
	return ""
}

// likelyQueue returns a child with nearly that name, or else the only queue below that has it.
func (a *unheededKeys) likelyQueue(parent *Queue, name string) *Queue {
	if near := nearest(name, parent.childNames()); near != "" {
		return a.result.Queues[parent.Path+"."+near]
	}
	var found *Queue
	for path, q := range a.result.Queues {
		if strings.HasPrefix(path, parent.Path+".") && strings.HasSuffix(path, "."+name) {
			if found != nil {
				return nil
			}
			found = q
		}
	}
	return found
}

// likelyForeignKey returns the key that was probably meant by one whose Prefix is missing or misspelt. It returns ""
// if there is none.
func (a *unheededKeys) likelyForeignKey(key string) string {
	if slices.Contains(siteKeys, key) || len(key) > maxPathBytes {
		return ""
	}
	if _, role := schedulerSettings.find(key); role != unknown {
		return Prefix + key
	}
	if start, rest, found := strings.Cut("."+key, ".root."); found && isSlipOfPrefix(start) {
		return Prefix + "root." + rest
	}
	if parts := strings.SplitAfterN(key, ".", 4); len(parts) == 4 && distance(strings.Join(parts[:3], ""), Prefix) <= 2 {
		return Prefix + parts[3]
	}
	// The Fair Scheduler's increment-allocation keys are further away than this.
	if likely := nearest(key, siteKeys); likely != "" && distance(key, likely) <= 3 {
		return likely
	}
	return ""
}

func isSlipOfPrefix(start string) bool {
	return slices.Contains([]string{"", ".capacity", ".scheduler.capacity", ".yarn.scheduler", ".yarn.capacity"}, start)
}

// nearest returns the setting that text was probably meant for, or "". Where the setting has a *, the result keeps the
// name that text has there.
func (all roles) nearest(text string) string {
	parts := strings.Split(text, ".")
	var names []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case !strings.Contains(name, "*"):
			names = append(names, name)
		case len(parts) > 2 && strings.Contains(name, ".*."):
			names = append(names, strings.Replace(name, "*", strings.Join(parts[1:len(parts)-1], "."), 1))
		}
	}
	if len(parts) == 1 {
		// A name that was cut short, such as user-limit, is far from any by its letters.
		short := strings.NewReplacer("max-", "maximum-", "min-", "minimum-").Replace(text)
		starts := func(name string) bool { return strings.Contains(text, "-") && strings.HasPrefix(name, short) }
		if i := slices.IndexFunc(names, starts); i >= 0 {
			return names[i]
		}
	}
	// If the text is a whole setting with more in front of it, it starts with a queue's name and is no misspelling of
	// that setting.
	startsWithQueue := func(name string) bool { return len(parts) > 1 && strings.HasSuffix(text, "."+name) }
	return nearest(text, slices.DeleteFunc(names, startsWithQueue))
}

// nearest returns the candidate that is closest to text, or "". It is stricter than [suggest.Closest], since settings
// share long words and queues have short names.
func nearest(text string, candidates []string) string {
	closest, found := suggest.Closest(text, candidates)
	if !found || distance(text, closest) > min(len(text)/3, 4) {
		return ""
	}
	return closest
}

// distance counts the letters to change, whatever their case. It gives up on texts of very different lengths.
func distance(a, b string) int {
	if gap := max(len(a)-len(b), len(b)-len(a)); gap > 8 || len(a) > maxPathBytes {
		return max(gap, len(a))
	}
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}
