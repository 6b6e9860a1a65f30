package op

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/headroom/headroom/capacity"
)

// Player performs operations on the components of one implementation.
type Player struct {
	Managers []capacity.UsersManager // Managers has one users manager for each queue.
	Tracker  capacity.NodeTracker
	Clock    Clock // Clock is nil on the real clock, where the operation advance sleeps.

	// Record keeps the lists that operations return, which a benchmark drops.
	Record bool
	// Yielding gives up the processor inside predicates, comparators and loops, so
	// that other workers get in between.
	Yielding bool
}

// Clock is a clock that moves only when it is told to.
type Clock interface {
	capacity.Clock
	// Advance returns once the timers that fell due have run.
	Advance(time.Duration)
	// Next returns how far off the next timer is, if there is one.
	Next() (time.Duration, bool)
}

// Result performs one operation and returns its normalized result.
func (p *Player) Result(program *Program, o *Packed) (result Result) {
	result.Err = Refusal(p.Do(program, o, &result))
	result.Normalize(o.Code)
	return result
}

// Refusal returns the typed error in err. Any other error keeps its text, and
// so matches nothing that the contract prescribes.
func Refusal(err error) capacity.Error {
	if typed, ok := errors.AsType[capacity.Error](err); ok || err == nil {
		return typed
	}
	return capacity.Error("untyped error: " + err.Error())
}

// Do performs one operation of a valid program. It sets only the fields of out
// that apply.
func (p *Player) Do(program *Program, o *Packed, out *Result) error {
	switch o.Code.Spec().Component {
	case OnUsers:
		return p.doOnUsers(program, o, out)
	case OnNodes:
		return p.doOnNodes(program, o, out)
	case OnBoth:
		return fmt.Errorf("%v can only be part of a load", o.Code)
	}
	switch o.Code {
	case Advance:
		p.advance(time.Duration(o.Arg) * time.Microsecond)
	case Tick:
		p.advance(time.Duration(o.Arg))
		out.Count = p.untilNextTimer()
	default:
		return errUnknown(o.Code)
	}
	return nil
}

func (p *Player) doOnUsers(program *Program, o *Packed, out *Result) error {
	m, user, partition := p.Managers[o.Queue], program.Names[o.Name], program.Partitions[o.Partition]
	switch o.Code {
	case Submit:
		return m.Submit(user, capacity.AppID(o.Arg))
	case Start:
		return m.Start(user, capacity.AppID(o.Arg))
	case Ask:
		return m.Ask(user, capacity.AppID(o.Arg))
	case Satisfied:
		return m.Satisfied(user, capacity.AppID(o.Arg))
	case Finish:
		return m.Finish(user, capacity.AppID(o.Arg))
	case Allocate:
		return m.Allocate(user, partition, program.Amounts[o.Arg])
	case Release:
		return m.Release(user, partition, program.Amounts[o.Arg])
	case ActiveLimit:
		out.Amount = m.Limit(user, partition, capacity.ActiveUsers, capacity.Mode(o.Variant))
	case AllLimit:
		out.Amount = m.Limit(user, partition, capacity.AllUsers, capacity.Mode(o.Variant))
	case MayAssign:
		out.Granted = m.MayAssign(user, partition, capacity.Mode(o.Variant))
	case Headroom:
		out.Amount = m.Headroom(user, partition, program.Amounts[o.Arg], program.Amounts[o.Arg+1])
	case ActiveUsers:
		out.Count = m.ActiveUsers()
	case Users:
		if users := m.Users(); p.Record {
			out.Users = users
		}
	case Reconfigure:
		return m.Reconfigure(program.Settings[o.Arg])
	case TryAllocate:
		decision, err := m.(capacity.Admitter).TryAllocate(user, partition, program.Amounts[o.Arg],
			capacity.Mode(o.Variant))
		if err == nil { // A decision that comes with an error means nothing.
			out.Decision = decision
		}
		return err
	default:
		return errUnknown(o.Code)
	}
	return nil
}

func (p *Player) doOnNodes(program *Program, o *Packed, out *Result) (err error) {
	t, name, partition := p.Tracker, program.Names[o.Name], program.Partitions[o.Partition]
	var nodes []*capacity.Node
	switch o.Code {
	case AddNode:
		return t.Add(program.Nodes[o.Arg])
	case RemoveNode:
		return t.Remove(name)
	case Resize:
		return t.Resize(name, program.Amounts[o.Arg])
	case Relabel:
		return t.Relabel(name, partition)
	case SetAllocated:
		return t.SetAllocated(name, program.Amounts[o.Arg])
	case SetUtilized:
		return t.SetUtilized(name, program.Amounts[o.Arg])
	case TryPlace:
		out.Granted, err = t.(capacity.Placer).TryPlace(name, program.Amounts[o.Arg])
	case Vacate:
		return t.(capacity.Placer).Vacate(name, program.Amounts[o.Arg])
	case GetNode:
		if node := t.Node(name); node != nil && p.Record {
			nodes = append(nodes, node)
		}
	case CountNodes:
		out.Count = t.Count()
	case CountRack:
		out.Count = t.RackCount(name)
	case ClusterCapacity:
		c := t.Capacity()
		out.Amount, out.Inflated = c.Plain, c.Inflated
	case PartitionCapacity:
		c := t.PartitionCapacity(partition)
		out.Amount, out.Inflated = c.Plain, c.Inflated
	case MaxAllocation:
		out.Amount = t.MaxAllocation()
	case Lookup:
		nodes, err = t.Lookup(name)
	case Iterate:
		nodes, out.Amount = p.iterate()
	case Filter:
		nodes = p.filter(partition, program.Amounts[o.Arg])
	case Sorted:
		nodes = p.sorted(Sort(o.Variant).Comparator())
	case Best:
		nodes = t.Best(capacity.Order(o.Variant), int(o.Arg))
	default:
		return errUnknown(o.Code)
	}
	if p.Record {
		out.Nodes = nodes
	}
	return err
}

// iterate adds up the nodes' allocations, so that a benchmark reads each node.
func (p *Player) iterate() (nodes []*capacity.Node, allocated capacity.Resource) {
	for node := range p.Tracker.All() {
		allocated = allocated.Add(node.Allocated)
		if p.Record {
			nodes = append(nodes, node)
			p.yield()
		}
	}
	return nodes, allocated
}

func (p *Player) filter(partition string, amount capacity.Resource) []*capacity.Node {
	return p.Tracker.Filter(func(node *capacity.Node) bool {
		p.yield()
		return HasRoom(node, partition, amount)
	})
}

func (p *Player) sorted(compare func(a, b *capacity.Node) int) []*capacity.Node {
	if !p.Yielding {
		return p.Tracker.Sorted(compare)
	}
	return p.Tracker.Sorted(func(a, b *capacity.Node) int {
		runtime.Gosched()
		return compare(a, b)
	})
}

func (p *Player) yield() {
	if p.Yielding {
		runtime.Gosched()
	}
}

func (p *Player) advance(d time.Duration) {
	if p.Clock == nil {
		time.Sleep(d)
	} else {
		p.Clock.Advance(d)
	}
}

// noTimer is the answer to Tick when no timer is set.
const noTimer = -1

func (p *Player) untilNextTimer() int {
	if p.Clock != nil {
		if wait, set := p.Clock.Next(); set {
			return int(wait)
		}
	}
	return noTimer
}
