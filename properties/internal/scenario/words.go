package scenario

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
	toldSteps      = 40
	toldOperations = 6 // of one worker
)

// Words tells the setup and the numbered steps, one to a line.
func (s *Scenario) Words() (lines []string) {
	for i, queue := range s.Setup.Queues {
		lines = append(lines, fmt.Sprintf("Queue %d has %s.", i, tellQueue(&queue)))
	}
	for o := range s.Ops {
		if c := s.Setup.Cluster; o.Code == op.MaxAllocation {
			lines = append(lines, fmt.Sprintf("The maximum allocation is %v, and the registration wait %v.", c.MaxAllocation, c.RegistrationWait))
			break
		}
	}
	for i, step := range s.Steps {
		if left := len(s.Steps) - i; i < toldSteps-1 || left == 1 {
			lines = append(lines, strings.Split(fmt.Sprintf("%d. %s", i+1, step.words()), "\n")...)
		} else if i == toldSteps-1 {
			lines = append(lines, fmt.Sprintf("   (%d more steps)", left-1))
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
	case Churn:
		text = fmt.Sprintf("%d times, with new names each time:", s.Repeat)
	default:
		if text = "all at once:"; s.Repeat > 1 {
			text = fmt.Sprintf("all at once, %d times each:", s.Repeat)
		}
	}
	for worker, tape := range s.Workers {
		text += fmt.Sprintf("\n     worker %d: %s", worker+1, list(tape, toldOperations, func(o op.Op) string { return Tell(&o) }))
	}
	return text
}

func list[T any](items []T, most int, tell func(T) string) string {
	var told []string
	for _, item := range items[:min(most, len(items))] {
		told = append(told, tell(item))
	}
	if len(items) > most {
		told = append(told, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(told, "; ")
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
	text := fmt.Sprintf("the %v calculator, MULP %v, factor %v, minimum allocation %v", q.Calculator, q.MULP, q.Factor, q.MinAllocation)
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
	if o.Code.OnUsers() && o.Queue > 0 {
		return fmt.Sprintf("in queue %d, %s", o.Queue, tellOnUsers(o))
	} else if o.Code.OnUsers() {
		return tellOnUsers(o)
	}
	switch name := Name(o.Name); o.Code {
	case op.AddNode:
		return "add node " + TellNode(o.Node)
	case op.RemoveNode:
		return "remove node " + name
	case op.Resize:
		return fmt.Sprintf("resize node %s to %v", name, o.Amount)
	case op.Relabel:
		return fmt.Sprintf("move node %s to %s", name, tellPartition(o.Partition))
	case op.SetAllocated:
		return fmt.Sprintf("node %s has %v allocated", name, o.Amount)
	case op.SetUtilized:
		return fmt.Sprintf("node %s has %v utilized", name, o.Amount)
	case op.GetNode:
		return "get node " + name
	case op.CountNodes:
		return "count the nodes"
	case op.CountRack:
		return "count the nodes in rack " + name
	case op.ClusterCapacity:
		return "read the cluster's capacity"
	case op.PartitionCapacity:
		return "read the capacity of " + tellPartition(o.Partition)
	case op.MaxAllocation:
		return "read the maximum allocation"
	case op.Lookup:
		return "look up " + name
	case op.Iterate:
		return "iterate over the nodes"
	case op.Filter:
		return fmt.Sprintf("list the nodes of %s with %v free", tellPartition(o.Partition), o.Amount)
	case op.Sorted:
		return fmt.Sprintf("sort the nodes, %v", o.Sort)
	case op.Best:
		return fmt.Sprintf("list the %d %v nodes", o.Count, o.Sort)
	}
	return fmt.Sprintf("%v pass", o.Wait)
}

func tellOnUsers(o *op.Op) string {
	user, where := Name(o.Name), ""
	if o.Partition != capacity.DefaultPartition {
		where = " in " + tellPartition(o.Partition)
	}
	if o.Mode == capacity.IgnoreExclusivity {
		where += ", ignoring exclusivity"
	}
	switch o.Code {
	case op.Submit:
		return fmt.Sprintf("%s submits application %d", user, o.App)
	case op.Start, op.Ask, op.Satisfied, op.Finish:
		return fmt.Sprintf("%s's application %d %s", user, o.App, [...]string{"starts", "asks", "is satisfied", "finishes"}[o.Code-op.Start])
	case op.Allocate:
		return fmt.Sprintf("%s is allocated %v%s", user, o.Amount, where)
	case op.Release:
		return fmt.Sprintf("%s releases %v%s", user, o.Amount, where)
	case op.ActiveLimit:
		return fmt.Sprintf("read %s's active limit%s", user, where)
	case op.AllLimit:
		return fmt.Sprintf("read %s's all-users limit%s", user, where)
	case op.MayAssign:
		return fmt.Sprintf("ask whether %s may be assigned%s", user, where)
	case op.Headroom:
		return fmt.Sprintf("read %s's headroom%s, with the queue limited to %v and %v free", user, where, o.Amount, o.Free)
	case op.ActiveUsers:
		return "count the active users"
	case op.Users:
		return "list the users"
	}
	return "reconfigure to " + tellQueue(o.Settings)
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
