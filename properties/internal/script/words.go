package script

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

const (
	toldSteps = 40
	// toldOperations is how many operations of each worker are printed.
	toldOperations = 6
)

// Words describes the setup and the numbered moves, one to a line.
func (s *Script) Words() (lines []string) {
	for i, queue := range s.Setup.Queues {
		lines = append(lines, fmt.Sprintf("Queue %d has %s.", i, tellQueue(&queue)))
	}
	for o := range s.Ops {
		if c := s.Setup.Cluster; o.Code == op.MaxAllocation {
			lines = append(lines, fmt.Sprintf("The maximum allocation is %v, and the registration wait %v.",
				c.MaxAllocation, c.RegistrationWait))
			break
		}
	}
	for i, step := range s.Steps {
		if left := len(s.Steps) - i; i < toldSteps-1 || left == 1 {
			lines = append(lines, strings.Split(fmt.Sprintf("%d. %s", i+1, step.words()), "\n")...)
		} else if i == toldSteps-1 {
			lines = append(lines, fmt.Sprintf("   (%d more moves)", left-1))
		}
	}
	return lines
}

func (s Step) words() string {
	var text string
	switch s.Kind {
	case Call:
		return Tell(s.Op)
	case Close:
		return "close everything"
	case Await:
		text = "wait on the real clock for these answers:"
	case Fill:
		text = "fill the queue, each time with the first of these that is allowed:"
	case Rush:
		text = fmt.Sprintf("%d workers at once, %d times each:", Crowd, max(s.Repeat, 1))
	case Churn:
		text = fmt.Sprintf("%d times, with new names each time:", s.Repeat)
	default:
		text = "all at once:"
		if s.Repeat > 1 {
			text = fmt.Sprintf("all at once, %d times each:", s.Repeat)
		}
	}
	for worker, tape := range s.Workers {
		text += fmt.Sprintf("\n     worker %d: %s",
			worker+1, list(tape, toldOperations, func(o op.Op) string { return Tell(&o) }))
	}
	return text
}

func list[T any](items []T, most int, tell func(T) string) string {
	return strings.Join(firstFew(items, most, tell), "; ")
}

// firstFew describes the first items, up to most of them, and then says how many more there are.
func firstFew[T any](items []T, most int, tell func(T) string) (told []string) {
	for _, item := range items[:min(most, len(items))] {
		told = append(told, tell(item))
	}
	if len(items) > most {
		told = append(told, fmt.Sprintf("and %d more", len(items)-most))
	}
	return told
}

var plain = regexp.MustCompile(`^[\w./:@-]+$`)

// Name quotes a name unless it is a plain word.
func Name(name string) string {
	if plain.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

func tellPartition(name string) string {
	if name == capacity.DefaultPartition {
		return "the default partition"
	}
	return "partition " + Name(name)
}

func tellQueue(q *capacity.Queue) string {
	text := fmt.Sprintf("the %v calculator, MULP %v, factor %v, minimum allocation %v",
		q.Calculator, q.MULP, q.Factor, q.MinAllocation)
	if q.Formula != capacity.Trunk {
		text += fmt.Sprintf(", the %v formula", q.Formula)
	}
	for _, user := range slices.Sorted(maps.Keys(q.Weights)) {
		text += fmt.Sprintf(", weight %v for %s", q.Weights[user], Name(user))
	}
	for _, name := range slices.Sorted(maps.Keys(q.Partitions)) {
		p := q.Partitions[name]
		text += fmt.Sprintf("; in %s (%v) from %v to %v", tellPartition(name), p.Total, p.Min, p.Max)
	}
	return text
}

// Tell puts an operation in words.
func Tell(o *op.Op) string {
	text := placeholder.ReplaceAllStringFunc(o.Code.Spec().Phrase, func(field string) string {
		return tellField(o, field)
	})
	if o.Code.OnUsers() && o.Queue > 0 {
		return fmt.Sprintf("in queue %d, %s", o.Queue, text)
	}
	return text
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func tellField(o *op.Op, field string) string {
	switch field {
	case "{name}":
		return Name(o.Name)
	case "{partition}":
		return tellPartition(o.Partition)
	case "{where}":
		return tellWhere(o)
	case "{app}":
		return fmt.Sprint(o.App)
	case "{amount}":
		return o.Amount.String()
	case "{free}":
		return o.Free.String()
	case "{settings}":
		return tellQueue(o.Settings)
	case "{node}":
		return TellNode(o.Node)
	case "{sort}":
		return o.Sort.String()
	case "{count}":
		return strconv.Itoa(o.Count)
	case "{wait}":
		return o.Wait.String()
	}
	return field
}

// tellWhere describes the partition and the mode, unless they are the default ones.
func tellWhere(o *op.Op) (where string) {
	if o.Partition != capacity.DefaultPartition {
		where = " in " + tellPartition(o.Partition)
	}
	if o.Mode == capacity.IgnoreExclusivity {
		where += ", ignoring exclusivity"
	}
	return where
}

// TellNode puts a node in words.
func TellNode(n *capacity.Node) string {
	text := fmt.Sprintf("%s (host %s, rack %s, total %v", Name(n.ID), Name(n.Host), Name(n.Rack), n.Total)
	if n.Partition != capacity.DefaultPartition {
		text += ", " + tellPartition(n.Partition)
	}
	if !n.Allocated.IsZero() {
		text += fmt.Sprintf(", allocated %v", n.Allocated)
	}
	if !n.Utilized.IsZero() {
		text += fmt.Sprintf(", utilized %v", n.Utilized)
	}
	if n.Overcommit != 0 {
		text += fmt.Sprintf(", over-commit %v", n.Overcommit)
	}
	return text + ")"
}
