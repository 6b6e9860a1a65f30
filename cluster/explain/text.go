package explain

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// WriteText prints the report for a person to read, without its warnings.
func (r *Report) WriteText(out io.Writer) error {
	w := new(strings.Builder)
	r.writeFindings(w)
	if len(r.sources) > 0 {
		fmt.Fprintf(w, "Read: %s.\n", table.OneLine(strings.Join(r.sources, ", ")))
	}
	if r.release != "" {
		fmt.Fprintf(w, "Hadoop: %s.\n", r.release)
	}
	calculator := r.tree.Calculator.String()
	if r.tree.Calculator == capacity.DefaultCalculator {
		calculator += ", which ignores vcores"
	}
	fmt.Fprintf(w, "Calculator: %s. Minimum allocation: %s.\n", calculator, r.types.Format(r.tree.MinAllocation))
	for _, label := range r.partitions {
		r.writeTree(w, label)
	}
	for _, label := range slices.Sorted(maps.Keys(r.tree.Root.Quotas)) {
		if _, shown := r.question.Totals[label]; !shown && label != capacity.DefaultPartition {
			fmt.Fprintf(w, "\nThe label %s has quotas too: add --partition %[1]s=RES to see them.\n", label)
		}
	}
	if r.users != nil {
		for _, label := range r.partitions {
			r.writeUsers(w, label)
		}
		r.writePreemption(w)
	}
	_, err := io.WriteString(out, display.Text(w.String())) // The names come from a ResourceManager's users, and are not trusted.
	return err
}

func (r *Report) writeTree(w io.Writer, label string) {
	total, sized := r.question.Totals[label]
	size := r.types.Format(total)
	if !sized {
		size = "of unknown size"
	}
	fmt.Fprintf(w, "\nQueues in %s (%s)\n\n", table.OneLine(diagnose.PartitionName(label)), size)
	t := table.Table{Head: []string{"QUEUE", "CAPACITY", "EFFECTIVE MINIMUM", "EFFECTIVE MAXIMUM", "MULP", "FACTOR"}}
	if r.isServed {
		t.Head = append(t.Head, "USED")
	}
	for _, q := range r.queues {
		quota, name := q.Effective[label], q.Path
		if q.Stopped {
			name += " (stopped)"
		}
		mulp, factor := "-", "-"
		if q.Users != nil {
			mulp, factor = fmt.Sprint(q.Users.MULP), fmt.Sprint(q.Users.Factor)
		}
		whole := func(amount capacity.Resource) string {
			if !sized {
				return "-"
			}
			return fmt.Sprintf("%s (%s)", r.types.Format(amount), r.percent(amount, total))
		}
		row := []string{name, r.allotment(q.Quotas[label].ConfiguredMin), whole(quota.Min), whole(quota.Max), mulp, factor}
		if r.isServed {
			row = append(row, r.resource(r.cluster.Used(q.Path, label)))
		}
		t.Add(row...)
	}
	fmt.Fprint(w, t.Text(""))
}

func (r *Report) writeUsers(w io.Writer, label string) {
	users, total := r.users[label], r.question.Totals[label]
	fmt.Fprintf(w, "\nUsers of %s\n\n", table.OneLine(r.leaf.Path+" in "+diagnose.PartitionName(label)))
	t := table.Table{Head: []string{"USER", "WEIGHT", "HOLDS", "LIMIT", "HEADROOM", "COULD GROW TO", "BINDING"}}
	var advice []string
	concerned := map[string][]string{}
	for _, u := range users.Rows {
		name := u.Name
		if !u.Asks {
			name += " (idle)"
		}
		t.Add(name, fmt.Sprint(u.Weight), r.amount(u.Held, total),
			r.amount(u.Limit, total), r.amount(u.Headroom, total), r.amount(u.Most, total), fmt.Sprint(u.Binding))
		if text := table.OneLine(strings.Join(u.Advice, " ")); u.Asks {
			concerned[text] = append(concerned[text], table.OneLine(u.Name))
			if len(concerned[text]) == 1 {
				advice = append(advice, text)
			}
		}
	}
	fmt.Fprint(w, t.Text(""))
	if users.Obstacle != "" {
		fmt.Fprintf(w, "\n%s\n", users.Obstacle)
	}
	for _, text := range advice {
		fmt.Fprintf(w, "\n%s: %s\n", strings.Join(concerned[text], ", "), strings.ReplaceAll(text, ". ", ".\n  "))
	}
}

func (r *Report) writePreemption(w io.Writer) {
	total := r.question.Totals[r.question.Partition]
	fmt.Fprintf(w, "\nPreemption within %s, if it is on, with containers of %s\n\n",
		table.OneLine(r.leaf.Path), r.resource(r.container()))
	t := table.Table{Head: []string{"POLICY", "KILLS", "RESULT"}}
	for _, p := range r.preemption {
		var changes []string
		for i, u := range r.asked().Rows {
			if p.ends[i] != u.Held {
				changes = append(changes, fmt.Sprintf("%s ends at %s", u.Name, r.amount(p.ends[i], total)))
			}
		}
		if p.killed.IsZero() {
			t.Add(p.policy.String(), "nothing", "-")
		} else {
			t.Add(p.policy.String(), r.amount(p.killed, total), strings.Join(changes, "; "))
		}
	}
	fmt.Fprint(w, t.Text(""))
}

func (r *Report) allotment(a capacity.Allotment) string {
	switch a.Unit {
	case capacity.Absolute:
		return "[" + r.types.Format(a.Amount) + "]"
	case capacity.Weighted:
		return fmt.Sprintf("%vw", a.Number)
	case capacity.Mixed:
		var parts []string
		for i, part := range a.Vector[:2+len(r.types)] {
			suffix := map[capacity.Unit]string{capacity.Percentage: "%", capacity.Weighted: "w"}[part.Unit]
			parts = append(parts, r.types.Name(i)+"="+strconv.FormatFloat(float64(part.Number), 'f', -1, 32)+suffix)
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return fmt.Sprintf("%v%%", a.Number)
}

// resource formats the part of an amount that the calculator counts.
func (r *Report) resource(amount capacity.Resource) string {
	if r.tree.Calculator == capacity.DominantCalculator {
		return r.types.Format(amount)
	}
	memory, _, _ := strings.Cut(r.types.Format(amount), ",")
	return memory
}

func (r *Report) amount(amount, total capacity.Resource) string {
	return fmt.Sprintf("%s (%s)", r.resource(amount), r.percent(amount, total))
}

func (r *Report) percent(amount, total capacity.Resource) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*r.cluster.Share(amount, total)), ".0") + "%"
}
