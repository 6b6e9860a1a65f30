package simulate

import (
	"math"
	"sort"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/results"
)

// meter gathers the metrics. An amount is as its scale measures it. Until the end, resource-time is in amount-seconds.
type meter struct {
	results.SimulationMetrics
	limitErrors, waits, turnarounds, timesToMinimum distribution

	scale       scheduler.Scale
	leaves      []leaf // The index is the queue's.
	users       []user
	jobs        []job
	withholding map[*leaf]int // These leaves may have something withheld. The values are their indexes.

	used             capacity.Resource // All users hold this together, without what is reserved.
	askers           int
	shortfall        int64   // All users together lack this much of their minimums.
	busy             float64 // This much resource-time has been in use.
	jainSeconds      float64 // This is Jain's index, summed over contestedSeconds.
	contestedSeconds float64 // Users competed for so many seconds, summed over the queues.
	history          history
	harm             harmMeter
	second           time.Duration // The latest placement was in this second.
	placedInSecond   int64
}

type leaf struct {
	*scheduler.Queue
	number    int // This is its place among the leaves, as the implementation counts them.
	rule      *capacity.Rule
	askers    int
	fairness  fairness
	fairSince time.Duration // Its fairness is summed up to this time.

	finished           int
	waits, turnarounds distribution

	refusedWrongly bool // The present walk of its line has wrongly refused a container that fits.
	// withheld is the amount that exact limits would have granted at the last
	// walk, if that placed nothing because of a wrong refusal.
	withheld int64
}

type user struct {
	scheduler.Demand
	number  int
	name    string
	leaf    *leaf
	weight  float32
	minimum int64             // This is measured by the meter's scale.
	ceiling capacity.Resource // Its limit can never be higher than this.

	shortfall int64         // It lacks this much of its minimum.
	cameAt    time.Duration // It began to ask with nothing then. This is Never once it has its minimum.
}

type job struct {
	user      *user
	launched  bool // It has had a container.
	treatment treatment
}

func newMeter(scenario *scheduler.Scenario, scale scheduler.Scale) meter {
	m := meter{
		limitErrors: distribution{}, waits: distribution{}, turnarounds: distribution{}, timesToMinimum: distribution{},
		scale: scale, leaves: make([]leaf, len(scenario.Queues)), jobs: make([]job, len(scenario.Jobs)),
		withholding: map[*leaf]int{},
	}
	leaves := 0
	for i, q := range scenario.Queues {
		if q.Leaf != nil {
			m.leaves[i] = leaf{Queue: &scenario.Queues[i], number: leaves, rule: q.Leaf.Rule(capacity.DefaultPartition)}
			m.leaves[i].waits, m.leaves[i].turnarounds = distribution{}, distribution{}
			leaves++
		}
	}
	for i, each := range scenario.Users {
		l := &m.leaves[each.Queue]
		u := user{number: i, name: each.Name, leaf: l, weight: l.Leaf.Weight(each.Name), cameAt: scheduler.Never}
		empty := l.rule.Terms(new(capacity.Usage), new(capacity.Weights),
			capacity.ActiveUsers, capacity.RespectExclusivity)
		u.minimum = scale.Amount(scale.Calculator.Min(scale.Total, empty.Floor, empty.Cap).Scale(float64(u.weight)))
		u.ceiling = scheduler.Ceiling(l.Leaf, l.rule, u.weight)
		m.users = append(m.users, u)
	}
	for i, j := range scenario.Jobs {
		m.jobs[i].user = &m.users[j.User]
	}
	m.history = newHistory(scenario, &m)
	return m
}

func (m *meter) userOf(job int) *user { return m.jobs[job].user }

// share turns an amount into a fraction of the cluster.
func (m *meter) share(amount float64) float64 { return amount / float64(m.scale.Total.MemoryMB) }

// decision is the implementation's answer about one container, beside the exact limit.
type decision struct {
	granted, fits    bool
	published, exact capacity.Resource // These are the user's limit as the implementation gives it, and as it should be.
}

func (m *meter) judge(job int, d decision, now time.Duration) {
	u := m.userOf(job)
	exact := m.scale.Amount(d.exact)
	base := float64(max(exact, m.scale.Amount(u.leaf.Leaf.MinAllocation), 1)) // A limit can be zero.
	m.Decisions++
	m.limitErrors.add(math.Abs(float64(m.scale.Amount(d.published))-float64(exact)) / base)
	deserved := u.leaf.rule.Admits(u.Used, d.exact)
	if d.fits {
		m.harm.decide(&m.jobs[job].treatment, d.granted, deserved, now)
	}
	switch {
	case d.granted && !deserved:
		m.WrongGrants++
		if d.fits {
			m.OvershootMax = max(m.OvershootMax, float64(m.scale.Amount(u.Used)-exact)/base)
		}
	case deserved && !d.granted:
		m.WrongRefusals++
		u.leaf.refusedWrongly = u.leaf.refusedWrongly || d.fits
	}
}

// grantable is the amount that exact limits would give an asking user in a
// queue with room. Some asking user is always within the even share, which
// climbs with every grant, so in the end only the cap stops them.
func (m *meter) grantable(u *user) int64 {
	wanted, each := m.scale.Amount(u.Wanted), max(m.scale.Amount(u.Next), 1)
	containers := sort.Search(int(wanted/each)+1, func(n int) bool {
		return !u.leaf.rule.Admits(u.Used.Add(u.Next.Scale(float64(n))), u.ceiling)
	})
	return min(wanted, int64(containers)*each)
}

// follow takes a user out of the sums as it was, and adds it as it is.
func (m *meter) follow(u *user, demand scheduler.Demand, now time.Duration) {
	if demand.Asking && !u.Asking && u.Used.IsZero() {
		u.cameAt = now
	}
	m.sumFairness(u.leaf, now)
	m.count(u, -1)
	m.used = m.used.Sub(u.Used.Sub(u.Reserved)).Add(demand.Used.Sub(demand.Reserved))
	u.Demand, u.shortfall = demand, 0
	// A user has its minimum once its next container would take it beyond that.
	used := m.scale.Amount(u.Used)
	if u.Asking && (used == 0 || m.scale.Amount(u.Used.Add(u.Next)) <= u.minimum) {
		u.shortfall = min(u.minimum, m.scale.Amount(u.Used.Add(u.Wanted))) - used
	}
	if u.cameAt != scheduler.Never && u.shortfall == 0 && used > 0 {
		m.timesToMinimum.add((now - u.cameAt).Seconds())
		u.cameAt = scheduler.Never
	}
	m.count(u, 1)
	if u.leaf.askers == 0 {
		u.leaf.withheld = 0
		delete(m.withholding, u.leaf)
	}
}

func (m *meter) sumFairness(l *leaf, now time.Duration) {
	if index, contested := l.fairness.index(); contested {
		seconds := (now - l.fairSince).Seconds()
		m.jainSeconds += index * seconds
		m.contestedSeconds += seconds
	}
	l.fairSince = now
}

// count adds an asking user if sign is 1, and takes it out if it is -1.
func (m *meter) count(u *user, sign int) {
	if !u.Asking {
		return
	}
	m.askers += sign
	u.leaf.askers += sign
	m.shortfall += int64(sign) * u.shortfall
	if u.weight > 0 {
		u.leaf.fairness.count(math.Round(float64(m.scale.Amount(u.Used))/float64(u.weight)), float64(sign))
	}
}

// elapse lets time pass in which nothing changes.
func (m *meter) elapse(s *scheduler.Scheduler, now, d time.Duration) {
	// A queue's free amount is what it could still take before any resource ran out.
	free := func(queue int) int64 {
		return max(0, m.scale.Total.MemoryMB-m.scale.Amount(m.scale.Total.Sub(s.Room(queue))))
	}
	const root = 0
	seconds := d.Seconds()
	var withheld int64
	for l, number := range m.withholding {
		withheld += min(l.withheld, free(number))
	}
	idle := float64(min(withheld, free(root)))
	m.WronglyIdle += idle * seconds
	m.harm.elapse(now, d, m.share(idle))
	m.BelowMinimum += float64(m.shortfall) * seconds
	m.busy += float64(m.scale.Amount(m.used)) * seconds
	m.history.elapse(m.scale, now, now+d)
}

func (m *meter) metrics(end time.Duration) *results.SimulationMetrics {
	r := m.SimulationMetrics
	r.Seconds, r.OvershootMax = rounded(end.Seconds()), rounded(r.OvershootMax)
	r.LimitErrorP99, r.LimitErrorMax = m.limitErrors.percentile(99), m.limitErrors.percentile(100)
	r.WaitP50, r.WaitP99 = m.waits.percentile(50), m.waits.percentile(99)
	r.TurnaroundP50, r.TurnaroundP99 = m.turnarounds.percentile(50), m.turnarounds.percentile(99)
	r.TimeToMinimumP50, r.TimeToMinimumP99 = m.timesToMinimum.percentile(50), m.timesToMinimum.percentile(99)
	for _, resourceTime := range []*float64{&r.BelowMinimum, &r.WronglyIdle, &r.WorkLost} {
		*resourceTime = rounded(m.share(*resourceTime))
	}
	if end > 0 {
		r.Utilization = rounded(m.share(m.busy) / end.Seconds())
	}
	r.JainIndex = 1
	if m.contestedSeconds > 0 {
		r.JainIndex = rounded(m.jainSeconds / m.contestedSeconds)
	}
	for _, l := range m.leaves {
		if len(l.waits) > 0 {
			r.Queues = append(r.Queues, results.QueueTimes{
				Path: l.Path, Jobs: l.finished, WaitP50: l.waits.percentile(50), WaitP99: l.waits.percentile(99),
				TurnaroundP50: l.turnarounds.percentile(50), TurnaroundP99: l.turnarounds.percentile(99),
			})
		}
	}
	r.WorstPeriod = m.harm.worstPeriod()
	r.Shares = m.history.shares(m, end)
	return &r
}

func (m *meter) countPlacement(now time.Duration) {
	if second := now.Truncate(time.Second); second != m.second {
		m.second, m.placedInSecond = second, 0
	}
	m.placedInSecond++
	m.PeakPlacements = max(m.PeakPlacements, m.placedInSecond)
}
