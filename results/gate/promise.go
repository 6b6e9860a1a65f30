package gate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/results"
)

// retreats tells where the new build is held to less than the old one would be, each after "it".
func retreats(was, is results.Plugin) (steps []string) {
	if was.Promise == nil || is.Promise == nil {
		return nil
	}
	if promisesLess(*is.Promise, *was.Promise) {
		steps = append(steps, fmt.Sprintf("promises less: it declares %q, and the old one %q", is.Promise, was.Promise))
	}
	dropped := slices.DeleteFunc(slices.Clone(is.Lacks), func(name string) bool {
		return slices.Contains(was.Lacks, name)
	})
	if len(dropped) > 0 {
		steps = append(steps, fmt.Sprintf("lacks %s, which the old one offers", display.List(dropped)))
	}
	return steps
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
	case is.AtomicDecisions: // which covers the rest
		return false
	}
	return was.AtomicDecisions || was.ExactDecisions && !is.ExactDecisions || was.WholeLimits && !is.WholeLimits
}
