package nodeset

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headroom/headroom/capacity"
)

func containers(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

func newNode(id string, size int64) *Entry {
	e := NewEntry(&capacity.Node{ID: id, Host: id, Rack: "/rack", Total: containers(size)})
	e.Admit()
	return e
}

func ids(nodes []*capacity.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.ID)
	}
	return names
}

func TestASnapshotOutlivesAnEditAndARefusalChangesNothing(t *testing.T) {
	entry := newNode("a", 4)
	before := entry.Node()
	for _, step := range []struct {
		edit    Edit
		amount  int64
		refusal error
	}{
		{Place, 4, nil},
		{Place, 1, errNoRoom},
		{Vacate, 5, capacity.ErrOverRelease},
	} {
		if err := entry.Apply(step.edit, containers(step.amount)); !errors.Is(err, step.refusal) {
			t.Errorf("%+v: got %v", step, err)
		}
	}
	totals := NewTotals(capacity.Cluster{}, capacity.RealClock{})
	totals.Replace(nil, before)
	if err := totals.Reshape(entry, func(node *capacity.Node) { node.Partition = "gpu" }); err != nil {
		t.Fatal(err)
	}
	if !before.Allocated.IsZero() || before.Partition != "" {
		t.Errorf("the earlier snapshot changed to %+v", before)
	}
	if now := entry.Node(); now.Allocated != containers(4) || now.Partition != "gpu" {
		t.Errorf("the node is %+v", now)
	}
}

func TestTheRankingFindsWhatASortWould(t *testing.T) {
	const best = 5
	random := rand.New(rand.NewPCG(1, 0))
	entries := map[string]*Entry{}
	var ranking Ranking
	for step := range 5000 {
		id := fmt.Sprint("node", random.IntN(40))
		entry := entries[id]
		switch {
		case entry == nil:
			entry = newNode(id, 16)
			entries[id] = entry
		case random.IntN(8) == 0:
			entry.Retire()
			delete(entries, id)
		default:
			edit := []Edit{SetAllocated, SetUtilized}[random.IntN(2)]
			if err := entry.Apply(edit, containers(random.Int64N(8))); err != nil {
				t.Fatal(err)
			}
		}
		ranking.Note(entry)
		if random.IntN(4) > 0 {
			continue // This lets changes pile up.
		}

		ranking.Repair()
		for _, order := range []capacity.Order{capacity.LeastAllocated, capacity.LeastUtilized} {
			var all []*capacity.Node
			for each := range maps.Values(entries) {
				all = append(all, each.Node())
			}
			slices.SortFunc(all, order.Compare)
			got, want := ids(Best(nil, order, best, ranking.Nominate)), ids(all[:min(best, len(all))])
			if !slices.Equal(got, want) {
				t.Fatalf("step %d, %v: got %v, want %v", step, order, got, want)
			}
		}
	}
}

func TestAnIterationDoesNotMeetANodeThatCameBack(t *testing.T) {
	var roster Roster
	first, second := newNode("a", 1), newNode("b", 1)
	roster.Add(first)
	roster.Add(second)
	roster.Add(newNode("c", 1))
	var seen []string
	roster.Each(func(node *capacity.Node) bool {
		if len(seen) == 0 {
			roster.Remove(first)
			roster.Remove(second)
			roster.Add(newNode("a", 1)) // It goes into b's slot, which the iteration has not reached.
		}
		seen = append(seen, node.ID)
		return true
	})
	if !slices.Equal(seen, []string{"a", "c"}) {
		t.Errorf("it saw %v", seen)
	}
}

func TestAGroupClosesTheGapThatANodeLeaves(t *testing.T) {
	var groups Groups
	entries := []*Entry{newNode("a", 1), newNode("b", 1), newNode("c", 1)}
	for _, entry := range entries {
		groups.Add(Rack, "/rack", entry)
	}
	groups.Remove(Rack, "/rack", entries[0])
	groups.Remove(Rack, "/rack", entries[2])
	if got := ids(groups.Lookup("/rack")); !slices.Equal(got, []string{"b"}) {
		t.Errorf("the rack has %v", got)
	}
}

func TestTheMaximumFallsWithTheLastOfTheLargestNodes(t *testing.T) {
	totals := NewTotals(capacity.Cluster{MaxAllocation: containers(100)}, capacity.RealClock{})
	small, large := newNode("a", 2).Node(), newNode("b", 8).Node()
	for i, step := range []struct {
		leaves, joins *capacity.Node
		want          int64
	}{{nil, small, 2}, {nil, large, 8}, {nil, large, 8}, {large, nil, 8}, {large, nil, 2}, {small, nil, 100}} {
		totals.Replace(step.leaves, step.joins)
		if got := totals.MaxAllocation(); got != containers(step.want) {
			t.Errorf("step %d: the maximum is %v", i, got)
		}
	}
}
