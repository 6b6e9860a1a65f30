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
	// mostConditions is how many are tried for one fault before its call is left out always.
	mostConditions = 3
)

// narrowestFirst orders the situations that a draft tries.
var narrowestFirst = []string{
	"shared-host", "over-committed", "zero-amount", "missing-resource", "sort-with-ties", "labelled",
	"dominant-calculator", "pending-user", "rounding-decides", "users-came-or-went", "concurrent",
}

// DraftKnown returns a file of known departures under which a check that gave this report
// passes. It keeps those of the options.
//
// A counterexample is as short as can be, so leaving out any of its operations ends it. The draft
// takes the narrowest situation that does so, and checks again. If that was not the cause, the fault comes
// back and gets a wider departure. In the end, those that made no difference are dropped.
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
	tries        map[string]int // by guarantee and call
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

// cover adds a departure for each cause in a report, and tells whether there was any.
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

// narrowest returns the widest departure if nothing narrower is left to try.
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
	slices.Reverse(suspects) // the last is nearest to the fault

	d.tries[f.Guarantee+c.call]++
	for _, when := range narrowestFirst {
		for _, code := range suspects {
			avoidance, _ := script.Avoiding([]op.Code{code}, when) // the names are those of package script
			isOnlyARace := when == "concurrent" && code.Writes()   // which would leave no workers
			if d.tries[f.Guarantee+c.call] <= mostConditions && !isOnlyARace &&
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

// file drops each departure in one situation that the guarantees hold without.
func (d *draft) file() ([]byte, error) {
	for i, each := range slices.Backward(d.added) {
		if !each.isConditional() || each.when() == "concurrent" { // a race may not show in one more check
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
