package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/internal/table"
)

// moment is one row of an interleaving.
type moment struct {
	tick         int64
	column, text string
}

const widestAnswer, mostMoments = 32, 80

// SideBySide shows the order in which the workers and the plugin's own goroutines ran,
// in a column for each. It shows the calls around a race only if a goroutine ran among them.
func (s *Script) SideBySide(outcome *op.Outcome) []string {
	tapes := s.Tapes()
	last := len(tapes) - 1
	var columns []string
	var moments []moment
	for worker := range last - 1 {
		columns = append(columns, workerColumn(worker))
		moments = append(moments, momentsOf(worker, tapes[1+worker], outcome.History[1+worker])...)
	}
	switches := switchMoments(outcome.Switches)
	isAlone := func(m moment) bool { return !isAmong(moments, m.tick) }
	if slices.ContainsFunc(switches, func(m moment) bool { return isAlone(m) && strings.Contains(m.text, "paused") }) ||
		len(columns) < 2 && len(switches) > 0 {
		moments = slices.Concat(moments, momentsOf(schedule.Caller, tapes[0], outcome.History[0]),
			momentsOf(schedule.Caller, tapes[last], outcome.History[last]))
	} else {
		switches = slices.DeleteFunc(switches, isAlone)
	}
	moments = append(moments, switches...)
	slices.SortFunc(moments, func(a, b moment) int { return cmp.Compare(a.tick, b.tick) })
	return tabulate(columns, moments)
}

// isAmong reports whether a tick lies between the workers' first call and their last return. A call that never
// returned lasts to the end.
func isAmong(workers []moment, tick int64) bool {
	open, later := 0, false
	for _, m := range workers {
		switch {
		case m.tick > tick:
			later = true
		case strings.HasPrefix(m.text, "…"):
			open--
		default:
			open++
		}
	}
	return open > 0 || later && slices.ContainsFunc(workers, func(m moment) bool { return m.tick < tick })
}

func tabulate(columns []string, moments []moment) (lines []string) {
	if earlier := len(moments) - mostMoments; earlier > 0 {
		lines, moments = []string{fmt.Sprintf("  (after %d earlier rows)", earlier)}, moments[earlier:]
	}
	for _, m := range moments {
		if !slices.Contains(columns, m.column) {
			columns = append(columns, m.column)
		}
	}
	if len(columns) < 2 {
		return nil
	}
	t := table.Table{Head: columns}
	for _, m := range moments {
		row := make([]string, len(columns))
		row[slices.Index(columns, m.column)] = m.text
		t.Add(row...)
	}
	return append(lines, strings.Split(strings.TrimSuffix(t.Text("  "), "\n"), "\n")...)
}

func workerColumn(thread int) string {
	if thread == schedule.Caller {
		return "the other moves"
	}
	return fmt.Sprint("worker ", thread+1)
}

// switchMoments returns a row for each switch of threads. Goroutines that the same line started share a column, in
// which the second and later ones are marked #2, #3 and so on.
func switchMoments(switches []schedule.Switch) (moments []moment) {
	started := map[string][]int{}
	for _, at := range switches {
		m := moment{at.Tick, workerColumn(at.Thread), "… paused at " + at.Site}
		if at.Blocked {
			m.text = "… blocked at " + at.Site
		}
		if at.Thread >= schedule.Caller {
			// A switch with no site came between two operations, and is not worth a row.
			if at.Site != "" {
				moments = append(moments, m)
			}
			continue
		}
		if at.Site == "" {
			m.text = "… ends"
		}
		m.column = "goroutine from " + cmp.Or(at.Origin, "elsewhere")
		if !slices.Contains(started[m.column], at.Thread) {
			started[m.column] = append(started[m.column], at.Thread)
		}
		if number := 1 + slices.Index(started[m.column], at.Thread); number > 1 {
			m.text = fmt.Sprintf("#%d %s", number, m.text)
		}
		moments = append(moments, m)
	}
	return moments
}

// momentsOf returns each operation's call and its return, as far as it got.
func momentsOf(thread int, tape []op.Op, results []op.Result) (moments []moment) {
	for i := range results {
		o, result := &tape[i], &results[i]
		if result.Call > 0 {
			call := o.Code.String()
			if target := Target(o); target != "" {
				call += " " + Name(target)
			}
			moments = append(moments, moment{result.Call, workerColumn(thread), call})
		}
		if result.Return > 0 {
			moments = append(moments, moment{result.Return, workerColumn(thread), "… returns " + briefAnswer(o.Code, result)})
		}
	}
	return moments
}

func briefAnswer(code op.Code, result *op.Result) string {
	answer := []rune(Answer(code, result))
	switch {
	case result.Err == "" && code.Spec().Answer == op.GivesNothing:
		return ""
	case len(result.Nodes) > 0:
		answer = []rune(IDs(result.Nodes))
	}
	if len(answer) > widestAnswer {
		return string(answer[:widestAnswer-1]) + "…"
	}
	return string(answer)
}
