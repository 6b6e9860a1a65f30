package script

import (
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// few is the number of moves up to which trying every pair is affordable.
const few = 24

func (s *Script) with(steps []Step) *Script { return &Script{s.Setup, steps} }

func (s *Script) replacing(i int, steps ...Step) *Script {
	return s.with(slices.Concat(s.Steps[:i], steps, s.Steps[i+1:]))
}

// edited returns a copy of the script in which edit has changed each operation, or dropped it by returning false.
func (s *Script) edited(edit func(*op.Op) (keep bool)) *Script {
	var steps []Step
	for _, step := range s.Steps {
		if step.Op != nil {
			step.Op = new(*step.Op)
			if !edit(step.Op) {
				continue
			}
		}
		step.Workers = slices.Clone(step.Workers)
		for worker, tape := range step.Workers {
			step.Workers[worker] = nil
			for _, o := range tape {
				if edit(&o) {
					step.Workers[worker] = append(step.Workers[worker], o)
				}
			}
		}
		steps = append(steps, step)
	}
	return s.with(steps)
}

// cuts yields the list with each half removed, then with each quarter removed, and so on down to single items. For
// abcd it yields cd and ab, and then bcd, acd, abd and abc.
func cuts[T any](list []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for size := (len(list) + 1) / 2; size > 0; size /= 2 {
			for at := 0; at < len(list); at += size {
				if !yield(slices.Concat(list[:at], list[min(at+size, len(list)):])) {
					return
				}
			}
		}
	}
}

func distinct[T comparable](s *Script, of func(*op.Op) T) (values []T) {
	seen := map[T]bool{}
	for o := range s.Ops {
		if value := of(o); !seen[value] {
			seen[value], values = true, append(values, value)
		}
	}
	return values
}

// withoutReads drops every call that only reads, unless it is the last move. Most faults need no earlier read.
func withoutReads(s *Script, yield func(*Script) bool) {
	var steps []Step
	for i, step := range s.Steps {
		if step.Kind != Call || step.Code.Writes() || step.Code == op.Advance || i == len(s.Steps)-1 {
			steps = append(steps, step)
		}
	}
	if len(steps) < len(s.Steps) {
		yield(s.with(steps))
	}
}

// withoutNames drops all writes to some of the users or nodes.
func withoutNames(s *Script, yield func(*Script) bool) {
	for names := range cuts(distinct(s, Target)) {
		kept := map[string]bool{}
		for _, name := range names {
			kept[name] = true
		}
		variant := s.edited(func(o *op.Op) bool { return kept[Target(o)] || !o.Code.Writes() })
		if variant.Len() < s.Len() && !yield(variant) {
			return
		}
	}
}

func withoutSteps(s *Script, yield func(*Script) bool) {
	for steps := range cuts(s.Steps) {
		if !yield(s.with(steps)) {
			return
		}
	}
}

func (s *Script) pairs(yield func(i, j int) bool) {
	for j := 0; j < len(s.Steps) && len(s.Steps) <= few; j++ {
		for i := range j {
			if s.Steps[i].Kind == Call && s.Steps[j].Kind == Call && !yield(i, j) {
				return
			}
		}
	}
}

// withoutPairs drops two calls at once. That removes calls that cancel out, such as an allocation and its release,
// where dropping either alone would change the outcome.
func withoutPairs(s *Script, yield func(*Script) bool) {
	for i, j := range s.pairs {
		if !yield(s.replacing(j).replacing(i)) {
			return
		}
	}
}

// smallerGroups simplifies a move that has workers. It tries them one after another, then with fewer workers, then
// without one kind of operation, then with shorter tapes, and last with half the repeats.
func smallerGroups(s *Script, yield func(*Script) bool) {
	for i, step := range s.Steps {
		try := func(workers [][]op.Op, repeat int) bool {
			return yield(s.replacing(i, Step{Kind: step.Kind, Workers: workers, Repeat: repeat}))
		}
		if step.Kind.sideBySide() && !yield(s.replacing(i, Calls(slices.Concat(step.Workers...)...)...)) {
			return
		}
		for workers := range cuts(step.Workers) {
			if len(workers) > 0 && !try(workers, step.Repeat) {
				return
			}
		}
		for _, code := range distinct(s.with([]Step{step}), func(o *op.Op) op.Code { return o.Code }) {
			less := s.with([]Step{step}).edited(func(o *op.Op) bool { return o.Code != code })
			if step.Kind != Call && !try(less.Steps[0].Workers, step.Repeat) {
				return
			}
		}
		for worker, tape := range step.Workers {
			for shorter := range cuts(tape) {
				if !try(slices.Replace(slices.Clone(step.Workers), worker, worker+1, shorter), step.Repeat) {
					return
				}
			}
		}
		if step.Kind == Burst && len(step.Workers) == 1 && step.Repeat > 1 && !try(step.Workers, step.Repeat/2) {
			return
		}
	}
}

// hoisted moves a worker's first operation out of a race or a watch, and makes it a call just before.
func hoisted(s *Script, yield func(*Script) bool) {
	for i, step := range s.Steps {
		for worker, tape := range step.Workers {
			if step.Kind != Race && step.Kind != Watch || len(tape) == 0 || len(tape) > few {
				continue
			}
			rest := Step{Kind: step.Kind, Workers: slices.Replace(slices.Clone(step.Workers), worker, worker+1, tape[1:])}
			if len(step.Workers) > 1 && !yield(s.replacing(i, Step{Op: &tape[0]}, rest)) {
				return
			}
		}
	}
}

// folded merges two calls into one, or moves a reconfiguration into the setup.
func folded(s *Script, yield func(*Script) bool) {
	for i, step := range s.Steps {
		if step.Kind == Call && step.Code == op.Reconfigure && step.Settings.Validate() == nil &&
			!yield(s.replacing(i).withQueue(step.Queue, *step.Settings)) {
			return
		}
	}
	for i, j := range s.pairs {
		if both, ok := fold(*s.Steps[i].Op, s.Steps[j].Op); ok {
			if !yield(s.replacing(j).replacing(i, Step{Op: &both})) ||
				!yield(s.replacing(j, Step{Op: &both}).replacing(i)) {
				return
			}
		}
	}
}

// fold returns one operation that does the work of two, if there is one. Two advances add up, and an edit to a node
// becomes part of its addition. Allocations and releases in one partition are all charged to the first user, since
// often only the total matters: 3 GiB for alice and 2 GiB for bob become 5 GiB for alice.
func fold(first op.Op, second *op.Op) (both op.Op, ok bool) {
	samePartition := first.Queue == second.Queue && first.Partition == second.Partition
	switch {
	case first.Code == op.Advance && second.Code == op.Advance:
		first.Wait += second.Wait
		return first, first.Wait <= MaxWait
	case first.Code == op.AddNode && first.Node.ID == second.Name && slices.Contains(NodeEdits, second.Code):
		m := NewModel(replay.Setup{})
		m.Do(&first)
		m.Do(second)
		first.Node = m.Nodes().Node(second.Name)
		return first, first.Node != nil
	case first.Code != op.Allocate && first.Code != op.Release || !samePartition:
	case second.Code == first.Code:
		first.Amount = first.Amount.Add(second.Amount)
		return first, true
	case second.Code == op.Allocate || second.Code == op.Release:
		first.Amount = first.Amount.Sub(second.Amount)
		return first, first.Amount.InRange()
	}
	return first, false
}

// renamed replaces one name by another throughout, so that the script needs one user fewer.
func renamed(s *Script, yield func(*Script) bool) {
	if len(s.Steps) > few || len(s.Setup.Queues) == 0 {
		return
	}
	names := slices.DeleteFunc(distinct(s, func(o *op.Op) string { return o.Name }),
		func(name string) bool { return name == "" })
	for _, from := range names {
		for _, to := range names {
			if from != to && !yield(s.edited(func(o *op.Op) bool {
				if o.Name == from {
					o.Name = to
				}
				return true
			})) {
				return
			}
		}
	}
}
