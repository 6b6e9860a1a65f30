package properties

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/headroom/headroom/loadgen/replay"
)

const (
	printedDumpLines   = 60
	printedStderrLines = 15
)

// String gives the verdicts, and then each counterexample, the shortest first.
func (r *Report) String() string {
	var text strings.Builder
	if r.declared != "" {
		fmt.Fprintf(&text, "%s (%s)\n", r.declared, r.searched)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var found []*Counterexample
	for _, o := range r.Outcomes {
		fmt.Fprintf(table, "  %s\t%v\t%s\n", o.Guarantee, o.Verdict, o.Evidence)
		if o.Counterexample != nil {
			found = append(found, o.Counterexample)
		}
	}
	table.Flush()
	slices.SortStableFunc(found, func(a, b *Counterexample) int { return cmp.Compare(a.Steps(), b.Steps()) })
	for _, c := range found {
		fmt.Fprintf(&text, "\n%s", c.words())
	}
	if r.Failure != nil {
		fmt.Fprintf(&text, "the plugin failed: %v\n", r.Failure)
		if fault, ok := errors.AsType[*replay.Fault](r.Failure); ok && strings.TrimSpace(fault.Dump) != "" {
			lines := strings.Split(strings.TrimSpace(fault.Dump), "\n")
			text.WriteString(indented("    ", lines[max(0, len(lines)-printedStderrLines):]))
		}
	}
	return strings.Map(printable, text.String())
}

// printable keeps what a plugin wrote from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

func indented(margin string, lines []string) string {
	return margin + strings.Join(lines, "\n"+margin) + "\n"
}

func (c *Counterexample) words() string {
	f, stem := &c.file, strings.TrimSuffix(c.saved, ".json")
	lines := append(f.Words(), "At:       "+f.Subject, "Expected: "+f.Expected, "Actual:   "+f.Actual)
	if c.dump != "" {
		dump := strings.Split(relevantStacks(c.dump), "\n")
		if c.saved != "" {
			dump = append(dump[:min(len(dump), printedDumpLines)], "The whole dump is in "+stem+".txt")
		}
		lines = append(lines, dump...)
	}
	if c.saved != "" && c.picture != nil {
		lines = append(lines, "Picture:  "+stem+".html")
	}
	if c.saved != "" {
		lines = append(lines, "Replay:   "+c.replayCommand())
	}
	return fmt.Sprintf("  %s: %s.\n%s", f.Guarantee, guaranteeNamed(f.Guarantee).statement, indented("    ", lines))
}

func (c *Counterexample) replayCommand() string {
	return shellquote.Join("headroom", "check", "--plugins", c.file.Plugin, "--replay", c.saved)
}

// relevantStacks keeps the workers' stacks, if the dump tells them apart.
func relevantStacks(dump string) string {
	stacks := strings.Split(strings.TrimSpace(dump), "\n\n")
	workers := slices.DeleteFunc(slices.Clone(stacks), func(stack string) bool { return !strings.Contains(stack, "replay.supervised(") })
	if len(workers) > 0 {
		stacks = workers
	}
	return strings.Join(stacks, "\n\n")
}
