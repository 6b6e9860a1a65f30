// Package faulty holds implementations with one planted fault each, which prove
// that the checker can fail. Nothing here is fit for use.
package faulty

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Fault is one planted fault.
type Fault struct {
	Name string
	// Racy is set if the fault shows only with two workers, or on the real clock.
	Racy bool
	open opener
}

type opener func(clock capacity.Clock, name string) (capacity.Implementation, error)

// Faults lists the planted faults. README.md says what each one re-creates.
func Faults() []Fault {
	exact, bounded, eventual := planted(capacity.Exact), planted(capacity.Bounded), planted(capacity.Eventual)
	const racy, sequential = true, false
	return []Fault{
		{lostUpdate, racy, exact},
		{"empty-cache-entry", racy, aroundUsers(newEmptyCacheEntry)},
		{"live-partitions", racy, aroundUsers(newLivePartitions)},
		{unlockedDelete, racy, exact},
		{lostUser, racy, eventual},
		{"double-submit", racy, aroundUsers(newDoubleSubmit)},
		{tornRead, racy, exact},
		{"lock-order", racy, aroundUsers(newLockOrder)},
		{"read-lock-cycle", racy, aroundUsers(newReadLockCycle)},
		{resurrectedUser, sequential, exact},
		{pendingIsActive, sequential, exact},
		{leakingCount, sequential, eventual},
		{staleHeadroom, sequential, exact},
		{limitBypass, sequential, exact},
		{partitionMixUp, sequential, exact},
		{driftingRatio, sequential, exact},
		{clampedRelease, sequential, exact},
		{"no-floor", sequential, misreading(func(q *capacity.Queue) { q.MULP = 0 })},
		{"no-cap", sequential, misreading(func(q *capacity.Queue) { q.Factor = capacity.NoFactor })},
		{"inverted-weights", sequential, misreading(invertWeights)},

		{"dead-refresher", sequential, deadRefresher},
		{"late-refresher", sequential, lateRefresher},
		{"virtual-refresher", racy, virtualRefresher},
		{"leaked-goroutine", sequential, leakedGoroutine},
		{missedLastWrite, racy, eventual},
		{unarmedReconfigure, sequential, eventual},
		{firstQueueOnly, sequential, eventual},
		{debouncedRefresh, sequential, eventual},
		{liveWeight, sequential, eventual},
		{"lies-in-flight", racy, liesInFlight},

		{lostDelta, racy, bounded},
		{heldActivity, sequential, bounded},
		{slackPerShard, sequential, bounded},
		{staleDecision, sequential, bounded},
		{twoCorners, sequential, bounded},

		{checkThenAllocate, racy, plantedInAdmission},
		{checkThenPlace, racy, plantedInAdmission},
		{tornDecision, racy, plantedInAdmission},
		{amountIgnored, sequential, plantedInAdmission},
		{memoryOnlyFit, sequential, plantedInAdmission},

		{doubleCount, sequential, plantedInTracker},
		{missedResize, sequential, plantedInTracker},
		{narrowTotal, sequential, plantedInTracker},
		{staleLargest, sequential, plantedInTracker},
		{staleRank, sequential, plantedInTracker},
		{intransitiveOrder, sequential, plantedInTracker},
		{collapsedTies, sequential, plantedInTracker},
		{erasedHost, sequential, plantedInTracker},
		{ownOrderByAge, sequential, plantedInOwnOrder},
		{liveSort, racy, plantedInTracker},
		{shiftingScan, racy, plantedInTracker},
	}
}

// The controls are the parts that faults are planted in, with none planted.
var controls = []Fault{
	{Name: "none", open: planted(capacity.Exact)},
	{Name: "none-bounded", open: planted(capacity.Bounded)},
	{Name: "none-eventual", open: planted(capacity.Eventual)},
	{Name: "none-admission", open: plantedInAdmission},
	{Name: "none-nodes", open: plantedInTracker},
	{Name: "none-own-order", open: plantedInOwnOrder},
	{Name: "none-late", open: plantedLate},
}

// Open returns the implementation with the named fault. Most offer only the
// component that the fault is in.
func Open(clock capacity.Clock, fault string) (capacity.Implementation, error) {
	var names []string
	late := []Fault{{Name: slowAdmission, open: plantedLate}}
	for _, flaw := range LateFlaws() {
		late = append(late, Fault{Name: flaw.Name, open: plantedLate})
	}
	for _, f := range slices.Concat(controls, Faults(), late) {
		if f.Name == fault {
			return f.open(clock, fault)
		}
		names = append(names, f.Name)
	}
	return capacity.Implementation{}, fmt.Errorf("unknown fault %q: use one of %s", fault, strings.Join(names, ", "))
}

// maybeYield marks the window of a race. It yields the processor one time in 16, as a thread that is descheduled
// would, so that the race can show on one core too.
func maybeYield() {
	if rand.N(16) == 0 {
		runtime.Gosched()
	}
}
