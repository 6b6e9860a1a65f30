package simulate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/results"
)

const (
	plottedUsers = 8
	maxPoints    = 256
)

// history follows the users with the most work. Its step doubles whenever the
// points run out, since nobody knows beforehand how long a run will be.
type history struct {
	step   time.Duration
	curves []curve
}

type curve struct {
	user         *user
	held, asking series
}

// series holds an integral over each step.
type series [maxPoints]float64

func newHistory(s *scheduler.Scenario, m *meter) history {
	work := make([]float64, len(s.Users))
	for _, j := range s.Jobs {
		for _, t := range j.Tasks {
			seconds := cmp.Or(j.Lifetime, t.Duration).Seconds()
			work[j.User] += float64(m.scale.Amount(s.Sizes[t.Size])) * float64(t.Count) * seconds
		}
	}
	users := slices.Clone(m.users)
	slices.SortStableFunc(users, func(a, b user) int { return cmp.Compare(work[b.number], work[a.number]) })
	h := history{step: time.Second / 64, curves: make([]curve, min(len(users), plottedUsers))}
	for i := range h.curves {
		h.curves[i].user = &m.users[users[i].number]
	}
	return h
}

func (h *history) elapse(scale scheduler.Scale, from, end time.Duration) {
	for ; (end-1)/h.step >= maxPoints; h.step *= 2 {
		for i := range h.curves {
			h.curves[i].held.halve()
			h.curves[i].asking.halve()
		}
	}
	for from < end {
		point := from / h.step
		until := min(end, (point+1)*h.step)
		seconds := (until - from).Seconds()
		for i := range h.curves {
			c := &h.curves[i]
			c.held[point] += float64(scale.Amount(c.user.Used)) * seconds
			if c.user.Asking {
				c.asking[point] += seconds
			}
		}
		from = until
	}
}

func (s *series) halve() {
	for i := range maxPoints / 2 {
		s[i] = s[2*i] + s[2*i+1]
	}
	clear(s[maxPoints/2:])
}

func (h *history) shares(m *meter, end time.Duration) *results.ShareHistory {
	shares := &results.ShareHistory{StepSeconds: h.step.Seconds()}
	mean := func(integral float64) float64 { return math.Round(integral/shares.StepSeconds*1e4) / 1e4 }
	for i := range h.curves {
		c := &h.curves[i]
		minimum := rounded(m.share(float64(c.user.minimum)))
		each := results.UserShares{User: c.user.name, Queue: c.user.leaf.Path, Minimum: minimum}
		for point := range (end + h.step - 1) / h.step {
			each.Share = append(each.Share, mean(m.share(c.held[point])))
			each.Asking = append(each.Asking, mean(c.asking[point]))
		}
		shares.Users = append(shares.Users, each)
	}
	return shares
}
