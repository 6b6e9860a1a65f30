package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/headroom/headroom/capacity"
)

// A remedy makes room for one more container under one limit, and somebody else may be first in line for it. The code
// here tries a remedy in a forecast.

// These bound the forecasts of remedies in one report, since each distinct finding needs a forecast of its own. The
// work is in the units of maxForecastWork.
const (
	maxRemedyForecasts = 40
	maxRemedyWork      = maxForecastWork / 10
)

// tryRemedies settles who gets the room after each finding's changes, as far as those bounds allow. The subjects are
// the applications that the findings are about.
func (c *Cluster) tryRemedies(findings []Finding, subjects []*application) {
	tried, work := map[variant]bool{}, int64(0)
	stoppedBy := sync.OnceValue(c.countCauses)
	for i, a := range subjects {
		f := &findings[i]
		if f.remedied == nil || !c.canForecast(a) {
			continue
		}
		v := variant{remedied: f.remedied}
		if !c.competes(a) {
			if stoppedBy()[f.Cause] > 1 {
				continue // The change may let the others in too, and the forecast does not model which.
			}
			v.newcomer = a
		}
		if !tried[v] {
			if len(tried) == maxRemedyForecasts || work+c.workOfForecast(a.label) > maxRemedyWork {
				continue
			}
			tried[v], work = true, work+c.workOfForecast(a.label)
		}
		if forecast := c.forecastOf(a.label, v); forecast != nil {
			contest{f.remedied, a, forecast}.concludeRemedy(f)
		}
	}
}

// countCauses counts the demands that each cause stops.
func (c *Cluster) countCauses() map[Cause]int {
	counts := map[Cause]int{}
	for i := range c.demands {
		if a := &c.demands[i]; a.isWaitingForRoom() {
			counts[c.alone(a.demand).Cause]++
		}
	}
	return counts
}

func (c *Cluster) canForecast(a *application) bool {
	isGuessed := a.sizeAssumed && c.answers.ShowsUsage()
	return a.isWaitingForRoom() && !a.strict && !a.mayNotAsk && !isGuessed
}

// concludeRemedy replaces the last sentence of the advice.
func (t contest) concludeRemedy(f *Finding) {
	conclusion := nothingElseStands
	if t.outcome().atOnce == 0 {
		ahead := t.firstAhead()
		if ahead == nil {
			return
		}
		f.Next = WaitsBehind
		conclusion = fmt.Sprintf("Then it would wait behind %s, and get %s.", t.nameOf(ahead), t.whatItGets())
	}
	f.Advice = append(slices.Clone(f.Advice[:len(f.Advice)-1]), conclusion)
}

func (t contest) whatItGets() string {
	switch {
	case t.outcome().isServed:
		return t.when(t.outcome())
	case t.outcome().hasReserved:
		return "a reserved node, on which it waits for the tasks to end"
	}
	return "nothing even once every task that runs now has ended"
}

// usersAfterRemedy returns a leaf's settings for the user limit, with those of s in their place.
func (s *demandState) usersAfterRemedy(users capacity.Queue) *capacity.Queue {
	users.MULP, users.Factor = s.mulp, s.factor
	if s.weight != users.Weight(s.user) {
		weights := map[string]float32{}
		maps.Copy(weights, users.Weights)
		weights[s.user], users.Weights = s.weight, weights
	}
	return &users
}
