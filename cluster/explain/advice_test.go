package explain

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// tangle describes a state in which several limits may be tight at once.
type tangle struct {
	*rand.Rand
	lines []string
}

func (g *tangle) sometimes(key string, values ...string) {
	if g.IntN(4) == 0 {
		g.lines = append(g.lines, key+"="+values[g.IntN(len(values))])
	}
}

func (g *tangle) size(most int64) capacity.Resource { return of(1+g.Int64N(most), 1+g.Int64N(most)) }

func (g *tangle) tree() (leaf, own string) {
	leaf, own = "root.p.a", "root.p.a."
	g.lines = []string{"root.queues=p,c", "root.p.queues=a,b"}
	g.sometimes(settings.CalculatorSetting, settings.DominantClass)
	shares, maximums := []string{"60", "40", "30", "70"}, []string{"35", "62.5", "80"}
	switch g.IntN(5) {
	case 0:
		const small = "[memory=9Gi,vcores=9]"
		shares = []string{"[memory=30Gi,vcores=30]", small, small, small}
		maximums = []string{"[memory=31Gi,vcores=40]"}
	case 1:
		g.lines = append(g.lines, "legacy-queue-mode.enabled=false")
		shares = []string{"2w", "[memory=20%,vcores=8]", "50", "1w"}
		maximums = append(maximums, "[memory=50%,vcores=12]")
	case 2:
		leaf, own = "root.p.ann", "root.p.auto-queue-creation-v2.leaf-template."
		g.lines = append(g.lines, "root.p.auto-queue-creation-v2.enabled=true")
		shares = []string{"3w", "2w", "1w", "1w"}
	}
	for i, path := range []string{"root.p", "root.c", "root.p.a", "root.p.b"} {
		g.lines = append(g.lines, path+".capacity="+shares[i])
	}
	for _, start := range []string{"root.p.", own} {
		g.sometimes(start+"maximum-capacity", maximums...)
		g.sometimes(start+"max-parallel-apps", "2", "50", "50")
		g.sometimes(start+"maximum-allocation-mb", "4096", "8192")
	}
	return leaf, own
}

func (g *tangle) inquiry(t *testing.T) Inquiry {
	leaf, own := g.tree()
	g.sometimes(own+"user-limit-factor", "0.3", "2", "-1", "10")
	g.sometimes(own+"maximum-am-resource-percent", "0.05", "0.5")
	g.sometimes(own+"maximum-applications", "3", "40")
	g.sometimes("maximum-applications", "3", "20", "100")
	g.sometimes("user.max-parallel-apps", "1", "9")
	g.sometimes("root.user-settings.ann.weight", "0", "0.5", "1")
	g.sometimes(settings.MinMemoryKey, "512", "768")
	g.sometimes(settings.MaxVCoresKey, "32")
	if g.IntN(2) == 0 {
		g.lines = append(g.lines, "minimum-user-limit-percent=20")
		g.sometimes("root.user-settings.bob.weight", "2", "5")
	}
	if g.IntN(20) == 0 {
		g.lines = append(g.lines, "root.p.state=STOPPED")
	}

	in := Inquiry{Question: Question{Queue: leaf, Container: g.size(6)}, Nodes: []Batch{{"", 8, of(12, 12)}}}
	in.Masters = []Batch{{"ann", g.IntN(4), g.size(2)}}
	in.Users = []User{{"ann", g.size(28).Add(of(6, 6)), true}, {"bob", g.size(10), g.IntN(2) == 0}}
	in.Used = []Batch{{"b", 1, g.size(12)}, {"c", 1, g.size(36)}}
	if g.IntN(6) == 0 {
		in.Used[1].Size = of(94, 94).Sub(in.Users[0].Holds).Sub(in.Users[1].Holds).Sub(in.Used[0].Size)
	}
	in.Submit = []Batch{{"ann", 1, g.size(5)}}
	// Some states have large requests, with little but the nodes in their way.
	if g.IntN(8) == 0 {
		g.lines = append(g.lines, own+"user-limit-factor=10", own+"maximum-am-resource-percent=1")
		in.Container, in.Submit[0].Size = of(8, 2), of(7, 1)
	}
	return overlaid(t, in, g.lines...)
}

var smaller = regexp.MustCompile(`^Ask for at most (.*)`)

// isServedSooner reports whether a finding says that, with no further change, the application gets what the advice of
// an earlier finding said it would.
func isServedSooner(before, after diagnose.Finding) bool {
	_, promise, _ := strings.Cut(before.Advice[0], "It then gets ")
	advice := strings.Join(after.Advice, " ")
	switch {
	case strings.HasPrefix(before.Changes[0], settings.PreemptionKey):
		return strings.Contains(advice, "is on, and should make room")
	case before.Next == diagnose.None:
		return after.Cause == diagnose.None || after.Alone != diagnose.None && !strings.Contains(advice, "With no change")
	}
	isFirst := after.Cause != diagnose.WaitsBehind && !strings.Contains(advice, "With no change")
	return isFirst || strings.Contains(advice, "With no change, it gets "+promise)
}

// Following the advice removes the cause, and brings up the one that was said to be next.
func TestAdviceRemovesTheCause(t *testing.T) {
	followed := map[diagnose.Cause]int{}
	for seed := range uint64(600) {
		g := tangle{Rand: rand.New(rand.NewPCG(seed, 19))}
		in := g.inquiry(t)
		for _, f := range diagnosed(t, in).findings {
			changed := in
			switch {
			case f.Cause == diagnose.MastersDeadlock: // Its change only keeps the deadlock from happening again.
				continue
			case len(f.Changes) > 0:
				changed = overlaid(t, in, f.Changes...)
			case f.Cause == diagnose.PartitionFull:
				changed.Nodes = append(slices.Clone(in.Nodes), Batch{"", 1, of(12, 12)})
			case f.Cause == diagnose.FitsNoNode && smaller.MatchString(f.Advice[0]):
				text := strings.NewReplacer(",", "", "<", "").Replace(smaller.FindStringSubmatch(f.Advice[0])[1])
				size := of(0, 1)
				_, _ = fmt.Sscanf(text, "%d MB %d", &size.MemoryMB, &size.VCores)
				// A smaller Container would also change what is held, so a master asks in its place.
				changed.Submit, f.Application = []Batch{{"ann", 1, size}}, "new"
			default:
				continue
			}
			followed[f.Cause]++
			after := findingFor(t, changed, f.Application, f.User)
			// The scheduler's maximum-applications also raises the queue's, and a node changes every quota.
			isForeseen := len(f.Changes) > 0 && f.Cause != diagnose.MaximumApplications
			isLifted := after.Alone != f.Cause && (!isForeseen || after.Alone == f.Next)
			switch {
			case f.Cause == diagnose.WaitsBehind:
				isLifted = isServedSooner(f, after)
			case isForeseen && f.Next == diagnose.WaitsBehind:
				isLifted = after.Alone == diagnose.None && after.Cause == diagnose.WaitsBehind
			case isForeseen && slices.Contains(f.Advice, "Then nothing else that was checked stands in the way."):
				isLifted = after.Cause == diagnose.None
			}
			if !isLifted {
				t.Errorf("seed %d: %+v\nleaves %+v\n%q", seed, f, after, g.lines)
			}
		}
	}
	for _, cause := range []diagnose.Cause{
		diagnose.AboveMaximumAllocation, diagnose.QueueStopped, diagnose.MaximumApplications, diagnose.MaxParallelApps,
		diagnose.QueueMasterLimit, diagnose.UserMasterLimit, diagnose.PartitionFull, diagnose.QueueMaximum,
		diagnose.UserLimit, diagnose.FitsNoNode, diagnose.WaitsBehind,
	} {
		if followed[cause] < 5 {
			t.Errorf("the advice for %v was followed only %d times", cause, followed[cause])
		}
	}
}

// The next lower value than the advised one leaves the cause in place.
func TestAdviceIsTheLeastChange(t *testing.T) {
	steps := map[diagnose.Cause]float64{diagnose.QueueMasterLimit: 0.01, diagnose.MaxParallelApps: 1,
		diagnose.QueueMaximum: 1}
	tried := 0
	for seed := range uint64(300) {
		in := (&tangle{Rand: rand.New(rand.NewPCG(seed, 20))}).inquiry(t)
		for _, f := range diagnosed(t, in).findings {
			var value float64
			if len(f.Changes) != 1 || steps[f.Cause] == 0 {
				continue
			}
			key, text, _ := strings.Cut(f.Changes[0], "=")
			if _, err := fmt.Sscan(text, &value); err != nil {
				continue // The value is an absolute amount.
			}
			tried++
			less := fmt.Sprintf("%s=%.6g", key, value-steps[f.Cause])
			if after := findingFor(t, overlaid(t, in, less), f.Application, f.User); after.Cause != f.Cause {
				t.Errorf("seed %d: %s is advised, and %s is enough", seed, f.Changes[0], less)
			}
		}
	}
	if tried < 50 {
		t.Errorf("only %d changes were tried", tried)
	}
}
