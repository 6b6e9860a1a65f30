// Package scheduler is a small, deterministic model of the Capacity Scheduler in
// virtual time. It obeys a [Manager] about the user limits, and tells an [Observer]
// all that happens. It knows neither how limits are kept nor what is measured.
//
// # How a run goes
//
// The clock jumps from one happening to the next: a refresh of the manager, an
// event such as the end of a container, the arrival of a job, a run of the
// preemption monitor, or a node's heartbeat (scheduler.go). A job must pass the
// limits on applications (admission.go) and on masters (masters.go), and then asks
// for its containers stage by stage (jobs.go, containers.go, activity.go).
//
// A heartbeat descends the tree of queues to a leaf, and goes down that leaf's line
// of asking users until the manager admits one (heartbeat.go, search.go, line.go).
// That user's first job gets a container, and the heartbeat starts again from the
// root. If the container does not fit the node, the node is reserved for it
// (reservations.go). Preemption works within a queue (preemption.go) and between
// queues (reclaim.go).
//
// # The invariant
//
// Everything that derives from users agrees with them between any two happenings: the
// lines, the queues' usage and the totals behind the exact limits. A user is
// therefore edited only inside [Scheduler.change], which takes the user out of
// all these, runs the edit, and puts the user back.
//
// # What is skipped
//
// An answer can change only after a write to its queue or a refresh. Until one
// of those, a leaf remembers that all its users were refused, and heartbeats and
// runs of the monitor that could find nothing else are skipped. So a schedule costs
// time for its containers, and none for idle hours.
package scheduler

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/headroom/headroom/capacity"
)

const (
	// Never is later than all that happens.
	Never = time.Duration(math.MaxInt64)
	// Horizon is the latest that anything may happen. It leaves room to add any time of a trace without overflow.
	Horizon = 200 * 365 * 24 * time.Hour
)

// Scheduler plays one scenario.
type Scheduler struct {
	*Scenario
	// SkipNothing runs every heartbeat, and every plan of preemption over the
	// whole line, so that a test can show that what is skipped changes nothing.
	SkipNothing bool

	manager  Manager
	observer Observer
	isExact  bool // It was made by NewExact.
	work     int64

	scale   Scale
	step    capacity.Resource // This is the minimum allocation.
	nodes   nodes
	queues  []*queue
	waiting *btree.BTreeG[*queue] // Somebody asks in each of these leaves.
	users   []*user

	stall     stall
	changed   []*queue // The place of these leaves among the hopeful queues may be out of date.
	refused   []*queue // These leaves have remembered a refusal since the last refresh.
	reclaimer reclaimer

	now      time.Duration
	nextPlan time.Duration // Preemption within queues does not run again before this time.
	arrived  int           // So many jobs have been submitted.
	running  int           // So many containers run.
	events   *btree.BTreeG[event]
	serial   int64 // This numbers containers and events in the order of their making.
}

// New returns a scheduler at time zero, before the first job. It calls nobody until [Scheduler.Step].
func New(scenario *Scenario, manager Manager, observer Observer) *Scheduler {
	s := &Scheduler{
		Scenario:  scenario,
		manager:   manager,
		observer:  observer,
		reclaimer: reclaimer{chosenAt: map[*container]time.Duration{}},
		waiting:   ordered(func(a, b *queue) bool { return a.number < b.number }),
		events:    ordered(event.before),
	}
	leaf := scenario.Queues[slices.IndexFunc(scenario.Queues, func(q Queue) bool { return q.Leaf != nil })].Leaf
	s.step, s.scale.Calculator = leaf.MinAllocation, leaf.Calculator
	for _, node := range scenario.Nodes {
		s.scale.Total = s.scale.Total.Add(node.Total)
	}
	s.nodes = newNodes(scenario.Nodes, scenario.Heartbeat, s.scale, s.step)
	s.buildQueues()
	return s
}

// Done reports whether every job has come and gone.
func (s *Scheduler) Done() bool { return s.queues[0].jobs == 0 && s.arrived == len(s.Jobs) }

// event is something that was set to happen. It has one of its last four fields.
type event struct {
	at       time.Duration
	serial   int64
	ending   *container
	delayed  *request
	expiring *job
	begun    *job // This job's master has just started.
}

func (a event) before(b event) bool {
	if a.at != b.at {
		return a.at < b.at
	}
	return a.serial < b.serial
}

func ordered[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}

// after returns the item that follows one in a tree, or nil. That one need not be in the tree.
func after[T any](tree *btree.BTreeG[*T], item *T) (next *T) {
	tree.Ascend(item, func(each *T) bool {
		if each != item {
			next = each
		}
		return next == nil
	})
	return next
}

// count adds to a tally, which keeps no zeros.
func count(tally map[int]int, key, more int) {
	if tally[key] += more; tally[key] == 0 {
		delete(tally, key)
	}
}

func roundedUp(at, interval time.Duration) time.Duration {
	return (at + interval - 1).Truncate(interval)
}

func (s *Scheduler) nextSerial() int64 {
	s.serial++
	return s.serial
}

// agenda says when each kind of thing happens next, which may be never.
type agenda struct {
	refresh, event, arrival, preemption, reclaim, heartbeat time.Duration

	turn            int64 // This is the turn of that heartbeat.
	refreshMayAlter bool  // That refresh may change an answer.
}

func (s *Scheduler) agenda() agenda {
	a := agenda{event: Never, arrival: Never, heartbeat: Never}
	a.refresh, a.refreshMayAlter = s.manager.NextRefresh()
	if first, ok := s.events.Min(); ok {
		a.event = first.at
	}
	if s.arrived < len(s.Jobs) {
		a.arrival = s.Jobs[s.arrived].Submit
	}
	a.preemption, a.reclaim = s.nextPreemption(), s.nextReclaim()
	a.turn = s.nextTurn()
	if a.turn != noTurn {
		a.heartbeat = s.nodes.timeOf(a.turn)
	}
	return a
}

func (a agenda) next() time.Duration {
	return min(a.refresh, a.event, a.arrival, a.preemption, a.reclaim, a.heartbeat)
}

// Step does the next thing. At one instant, refreshes come first, then events,
// arrivals, preemption and a heartbeat.
func (s *Scheduler) Step() error {
	a := s.agenda()
	isIdle := min(a.event, a.preemption, a.heartbeat) == Never && !a.refreshMayAlter
	if isIdle && (a.reclaim == Never || !s.reclaimer.isDue) && s.queues[0].jobs > 0 {
		s.abandonOne()
		return nil
	}
	if s.SkipNothing {
		a.preemption = s.firstPlan()
		a.turn = s.nodes.firstTurn(s.now)
		a.heartbeat = s.nodes.timeOf(a.turn)
	}
	if a.next() > Horizon {
		return errors.New("the jobs would take more than 200 years: give them a larger cluster")
	}
	s.do(a)
	return nil
}

func (s *Scheduler) do(a agenda) {
	next := a.next()
	s.observer.Elapsing(next - s.now)
	s.now = next
	switch next {
	case a.refresh:
		if a.refreshMayAlter {
			s.forgetAllAnswers()
		}
	case a.event:
		s.handleNextEvent()
	case a.arrival:
		s.submitNext()
	case a.preemption:
		s.preempt()
	case a.reclaim:
		s.runMonitor()
	default:
		s.heartbeat(s.nodes.take(a.turn))
	}
}

func (s *Scheduler) handleNextEvent() {
	switch e, _ := s.events.PopMin(); {
	case e.ending != nil:
		s.complete(e.ending)
	case e.delayed != nil && !e.delayed.job.hasFailed:
		s.ask(e.delayed, e.delayed.Count)
	case e.expiring != nil && !e.expiring.hasFailed:
		s.expire(e.expiring)
	case e.begun != nil:
		s.beginStage(e.begun)
	}
}
