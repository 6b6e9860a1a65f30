package faulty

import (
	"hash/fnv"
	"runtime"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/sharded"
)

// LateFlaw is a flaw that shows only in a large, old or crowded instance. A check therefore passes it, and the
// audit of a benchmark's trials must find it.
type LateFlaw struct {
	Name     string
	Workload string // Workload names a stock workload that shows the flaw.
	Says     string // Says is a part of the reason that is printed when the plugin is ruled out.
}

const (
	large        = 500    // An instance is large with this many applications or nodes.
	largeCluster = 2000   // This is more nodes than a check ever lists.
	old          = 50_000 // An instance is old after this many calls.
)

// LateFlaws lists the late flaws. Each is planted in the sharded design, except that the one whose name begins with
// "stale" is planted in the concurrent design.
func LateFlaws() []LateFlaw {
	const wrong, unexplained = "gave a wrong answer", "no state explains"
	return []LateFlaw{
		{refusesHalf, "place", wrong},
		{grantsAll, "place", wrong},
		{feignsFullQueue, "place", "as the queue held"},
		{refusesWhenOld, "place", wrong},
		{refusesInACrowd, "place", "among other workers"},
		{staleRefusesHalf, "place", unexplained},
		{frozenLimit, "heartbeat", "had a wrong limit"},
		{noHeadroom, "heartbeat", "had a wrong limit"},
		{leaksMemory, "place", "of live memory"},
		{leaksGoroutines, "place", "goroutines"},
		{starves, "place", "starves workers"},
		{feignsFullNode, "place", "as the node held"},
		{shortScan, "node-scan", "a list without it"},
		{shortScanInACrowd, "node-scan", "among other workers"},
		{shortRack, "node-scan", "look up"},
		{unrankedBest, "node-scan", "least-"},
		{ownOrderDrifts, "node-scan", "as earlier in the same state"},
		{forgetsWhenOld, "node-churn", "get node"},
	}
}

const (
	refusesHalf      = "large-refuses-half"
	grantsAll        = "large-grants-all"
	feignsFullQueue  = "large-feigns-full-queue"
	refusesWhenOld   = "old-refuses-some"
	refusesInACrowd  = "crowded-refuses"
	staleRefusesHalf = "stale-refuses-half"
	frozenLimit      = "old-frozen-limit"
	noHeadroom       = "old-no-headroom"
	leaksMemory      = "large-leaks-memory"
	leaksGoroutines  = "large-leaks-goroutines"
	starves          = "crowded-starves"
	// slowAdmission gives right answers, and so is not a LateFlaw. It is a regression in speed for a gate to find.
	slowAdmission = "large-slow-admission"

	feignsFullNode    = "large-feigns-full-node"
	shortScan         = "large-short-scan"
	shortScanInACrowd = "crowded-short-scan"
	shortRack         = "large-short-rack"
	unrankedBest      = "large-unranked-best"
	ownOrderDrifts    = "large-own-order-drifts"
	forgetsWhenOld    = "old-forgets-nodes"
)

func plantedLate(clock capacity.Clock, flaw string) (capacity.Implementation, error) {
	inner, err := sharded.Open(clock, sharded.Options{})
	if flaw == staleRefusesHalf {
		inner, err = concurrent.Open(clock, concurrent.DefaultOptions())
	}
	planted := inner
	planted.NewUsersManager = func(queue capacity.Queue) (capacity.UsersManager, error) {
		m, err := inner.NewUsersManager(queue)
		if err != nil {
			return nil, err
		}
		return &lateUsers{UsersManager: m, admitter: m.(capacity.Admitter), flaw: flaw}, nil
	}
	planted.NewNodeTracker = func(cluster capacity.Cluster) capacity.NodeTracker {
		t := inner.NewNodeTracker(cluster)
		return &lateNodes{NodeTracker: t, Placer: t.(capacity.Placer), flaw: flaw}
	}
	if flaw == ownOrderDrifts {
		planted.Lacks = []string{replay.StandardBestOrder}
	}
	return planted, err
}

// crowd detects calls that overlap. One call in 16 yields the processor, so that calls overlap even on one core.
type crowd struct{ calls, inside atomic.Int64 }

func (c *crowd) enter() (isCrowded bool) {
	c.inside.Add(1)
	if c.calls.Add(1)%16 == 0 {
		runtime.Gosched()
	}
	return c.inside.Load() > 1
}

func (c *crowd) leave() { c.inside.Add(-1) }

// inHalf picks the same half of all names every time.
func inHalf(name string) bool {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return hash.Sum32()&0x100 == 0
}
