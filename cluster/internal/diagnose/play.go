package diagnose

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
)

// A play runs the simulator's scheduler forward from the state of one partition, with everybody's demands. The rules
// of causes.go judge one demand alone, and only a play shows who else would get the room. Nobody knows how long a
// container will run, so a play has two acts. In the first nothing ends. In the second each task that runs now ends,
// one after another, and none that has started since.

// The first act leaves preemption, at its defaults, time to turn over the whole cluster several times.
const (
	firstAct    = time.Hour
	betweenEnds = 4 * time.Second // in which every node has heartbeats
)

// variant says how a play departs from the state. The zero value is the state itself, without preemption.
type variant struct {
	newNode    capacity.Resource
	preempts   bool
	clearsNode bool
	leaf       *queue // that the next two change
	mulp       float32
	isFair     bool
}

// fate is what became of one demand.
type fate struct {
	atOnce int // the containers that it gets in the first act
	// isServed is set if it gets any. It then has to wait until so many tasks have ended.
	isServed    bool
	endsBefore  int
	hasReserved bool         // a node, whose room it then gets, however long the tasks there run
	blocker     *application // whose container is above a queue's headroom, and holds it up at the end of the first act
}

// play is the outcome of one.
type play struct {
	fates  map[*application]*fate
	takers []*application // in the order of their first containers
	// firstIn has the first taker of each leaf.
	firstIn map[*queue]*application
	tasks   int // that run now, and so can end

	waitingMasters   capacity.Resource // of the applications that ask
	hasContentMaster bool              // whose application asks for nothing, and so may end
}

// playOf returns nil if the partition is too large or too little is known of it, or once a report has had its plays.
func (c *Cluster) playOf(label string, v variant) *play {
	p := c.partition(label)
	if known, found := p.plays[v]; found {
		return known
	}
	containers := max(p.total.MemoryMB, c.root.used[label].MemoryMB)/c.step.MemoryMB + int64(len(c.demands)+len(c.Queues))
	if !p.sized || p.total.MemoryMB == 0 || c.played+containers > mostPlayed {
		return nil
	}
	if p.plays == nil {
		p.plays = map[variant]*play{}
	}
	c.played += containers
	p.plays[v] = c.newStage(label, v).perform()
	return p.plays[v]
}

// mostPlayed bounds the containers, applications and queues of all the plays of a report, which then take a few seconds.
const mostPlayed = 2_000_000

// audience obeys exact limits, and notes who gets what.
type audience struct {
	*play
	cast      []*application // by job; nil for one that only holds
	scheduler *scheduler.Scheduler
	ends      int
}

func (st *stageSet) perform() *play {
	a := &audience{play: st.play, cast: st.cast}
	for _, each := range st.cast {
		a.fates[each] = new(fate)
	}
	a.scheduler = scheduler.New(&st.Scenario, a, a)
	for _, held := range st.held {
		a.scheduler.Resume(held)
	}
	a.scheduler.RunUntil(firstAct)
	a.noteBlockers(st)
	if !st.preempts {
		for end := 1; end <= st.tasks && len(a.takers) < st.askers; end++ {
			a.ends = end
			a.scheduler.RunUntil(firstAct + time.Duration(end)*betweenEnds)
		}
	}
	return a.play
}

// noteBlockers names the blocker of a demand's own leaf, or else the first of another leaf, for which room is held back.
func (a *audience) noteBlockers(st *stageSet) {
	blockerOf := func(job int) *application {
		if blocker, found := a.scheduler.Blocker(st.Scenario.Users[st.Jobs[job].User].Queue); found {
			return a.cast[blocker]
		}
		return nil
	}
	var elsewhere *application
	for job := 0; job < len(a.cast) && elsewhere == nil; job++ {
		elsewhere = blockerOf(job)
	}
	for job, each := range a.cast {
		if a.scheduler.Admits(job) {
			a.fates[each].blocker = cmp.Or(blockerOf(job), elsewhere)
		}
	}
}

func (a *audience) Admits(job int, _ capacity.Resource, _ bool) bool { return a.scheduler.Admits(job) }

func (a *audience) Launched(c scheduler.Container, _ bool) {
	taker := a.cast[c.Job]
	if taker == nil {
		return
	}
	f := a.fates[taker]
	if a.ends == 0 {
		f.atOnce++
	}
	if !f.isServed {
		f.isServed, f.endsBefore = true, a.ends
		a.takers = append(a.takers, taker)
		a.firstIn[taker.leaf] = cmp.Or(a.firstIn[taker.leaf], taker)
	}
}

func (a *audience) Reserved(c scheduler.Container) { a.fates[a.cast[c.Job]].hasReserved = true }

func (*audience) AllUsersLimits([]int) []capacity.Resource { return nil }
func (*audience) NextRefresh() (time.Duration, bool)       { return scheduler.Never, false }
func (*audience) Elapsing(time.Duration)                   {}
func (*audience) Reached(int, scheduler.Milestone)         {}
func (*audience) Changed(int, scheduler.Demand)            {}
func (*audience) Offering(int)                             {}
func (*audience) Walked(int, bool)                         {}
func (*audience) Unreserved(scheduler.Container)           {}
func (*audience) Preempted(scheduler.Container, bool)      {}
func (*audience) Released(scheduler.Container)             {}
