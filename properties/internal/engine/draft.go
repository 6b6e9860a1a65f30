package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

const (
	mostDrafts = 12
	// mostConditions is how many times a conditional departure is tried for one fault. After that, the draft leaves
	// the call out always, or accepts the whole property as broken.
	mostConditions = 3
)

// narrowestFirst lists the conditions that a draft tries, beginning with those that leave out the least.
var narrowestFirst = []string{
	"shared-host", "over-committed", "zero-amount", "missing-resource", "sort-with-ties", "labelled",
	"dominant-calculator", "pending-user", "rounding-decides", "users-came-or-went", "concurrent",
}

// DraftKnown returns a file of known departures under which the check that gave this report passes. The file
// includes the departures that the options already have.
//
// A counterexample has been shrunk, so leaving out any of its operations should make it pass. The draft takes the
// narrowest condition that leaves one out, and checks again. If that condition was not the cause, the fault comes
// back and gets another departure. At the end, departures that made no difference are dropped.
func DraftKnown(ctx context.Context, start Starter, options Options, report *Report) ([]byte, error) {
	d := draft{ctx: ctx, start: start, options: options, given: options.Scope().known.departures, tries: map[string]int{}}
	d.options.Interim, d.options.Checkpoint, d.options.FailFast = nil, nil, false
	for range mostDrafts {
		if report.Failure != nil {
			return nil, fmt.Errorf("no list of departures covers a plugin that fails: %w", report.Failure)
		}
		if !d.cover(report) {
			return d.file()
		}
		var err error
		if report, err = d.check(d.added); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the check still fails with %d drafts of the list", mostDrafts)
}

type draft struct {
	ctx     context.Context
	start   Starter
	options Options

	given, added []departure
	// tries counts the departures drafted for each fault. Its key is the property's name followed by the call's.
	tries map[string]int
}

func (d *draft) check(added []departure) (*Report, error) {
	options := d.options
	options.Known = &Known{departures: slices.Concat(d.given, added)}
	for _, each := range options.Known.departures {
		if err := options.Known.add(each); err != nil {
			return nil, err
		}
	}
	return Check(d.ctx, d.start, options)
}

// cover adds a departure for each cause in a report, and reports whether there was any.
func (d *draft) cover(report *Report) (hadAny bool) {
	isViolated := report.Verdict() == Violated
	for _, o := range report.Outcomes {
		next := departure{Name: o.Guarantee, Guarantees: []string{o.Guarantee}}
		switch {
		case o.Verdict == Violated && o.SameAs == "":
			next = d.narrowest(o.Counterexample, next)
		case o.Verdict == Inconclusive && !isViolated:
			next.Why = "With the others left out, " + o.Evidence + "."
		default:
			continue
		}
		hadAny = true
		isSame := func(other departure) bool {
			other.Name = next.Name
			return other.String() == next.String()
		}
		if !slices.ContainsFunc(d.added, isSame) {
			d.added = append(d.added, next)
		}
	}
	return hadAny
}

// narrowest returns the narrowest departure that removes an operation from a counterexample. It returns widest if
// nothing narrower is left to try.
func (d *draft) narrowest(c *Counterexample, widest departure) departure {
	f, s := &c.file, &c.file.Script
	widest.Why = fmt.Sprintf("In %s, %s: %s, and not %s.", Count(s.Len(), "move"), f.Subject, f.Actual, f.Expected)
	var wrong op.Code
	var suspects []op.Code
	hasCall := wrong.UnmarshalText([]byte(c.call)) == nil
	for o := range s.Ops {
		if !slices.Contains(suspects, o.Code) && (o.Code.Writes() || o.Code == wrong || !hasCall) {
			suspects = append(suspects, o.Code)
		}
	}
	// Later operations are nearer to the wrong answer, so they are tried first.
	slices.Reverse(suspects)

	d.tries[f.Guarantee+c.call]++
	for _, when := range narrowestFirst {
		for _, code := range suspects {
			// Avoiding cannot fail here, because package script defines every name in narrowestFirst.
			avoidance, _ := script.Avoiding([]op.Code{code}, when)
			// Leaving out concurrent writes would leave the workers nothing to race about.
			removesTheRace := when == "concurrent" && code.Writes()
			if d.tries[f.Guarantee+c.call] <= mostConditions && !removesTheRace &&
				s.Fit(replay.Declaration{}, avoidance).Len() < s.Len() {
				condition := yaml.Node{Kind: yaml.ScalarNode, Value: when}
				return departure{Name: f.Guarantee + "-" + when, Why: widest.Why, LeaveOut: []string{code.String()}, When: condition}
			}
		}
	}
	if hasCall && !wrong.Writes() && !s.Concurrent() {
		return departure{Name: f.Guarantee + "-" + c.call, Why: widest.Why, LeaveOut: []string{c.call}}
	}
	return widest
}

// file returns the draft as YAML. It first drops each conditional departure without which the check still passes.
func (d *draft) file() ([]byte, error) {
	for i, each := range slices.Backward(d.added) {
		// A departure for a race always stays, because one more check could miss the race by chance.
		if !each.isConditional() || each.when() == "concurrent" {
			continue
		}
		others := slices.Delete(slices.Clone(d.added), i, i+1)
		report, err := d.check(others)
		if err != nil {
			return nil, err
		} else if report.Verdict() < Inconclusive {
			d.added = others
		}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(knownFile{knownVersion, slices.Concat(d.given, d.added)})
	return text.Bytes(), err
}
