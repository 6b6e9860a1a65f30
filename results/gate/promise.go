package gate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// weakenings describes each way in which the new build promises or offers less than the old one. Each phrase
// completes a sentence that begins with "it".
func weakenings(was, is results.Plugin) (phrases []string) {
	if was.Promise == nil || is.Promise == nil {
		return nil
	}
	if promisesLess(*is.Promise, *was.Promise) {
		phrases = append(phrases, fmt.Sprintf("promises less: it declares %q, and the old one %q", is.Promise, was.Promise))
	}
	dropped := slices.DeleteFunc(slices.Clone(is.Lacks), func(name string) bool {
		return slices.Contains(was.Lacks, name)
	})
	if len(dropped) > 0 {
		phrases = append(phrases, fmt.Sprintf("lacks %s, which the old one offers", display.List(dropped)))
	}
	return phrases
}

func promisesLess(is, was capacity.Promise) bool {
	switch {
	case was.HasExactNodes() && !is.HasExactNodes():
		return true
	case is.Guarantee == capacity.Exact:
		return false
	case is.Guarantee > was.Guarantee || is.Deadline > was.Deadline || is.DeadlinePerUser > was.DeadlinePerUser:
		return true
	case is.Guarantee == was.Guarantee && is.Slack > was.Slack:
		return true
	// A promise of atomic decisions covers the remaining promises.
	case is.AtomicDecisions:
		return false
	}
	return was.AtomicDecisions || was.ExactDecisions && !is.ExactDecisions || was.WholeLimits && !is.WholeLimits
}
