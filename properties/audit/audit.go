// Package audit judges the very instance that a trial has just timed, at the size and the age that it then has. A
// check's scripts are small and new, so a design that goes wrong only with 500 users, or after a million calls,
// passes them.
//
// An audit begins once the measured window has ended, and so cannot slow it. It needs a plugin only to record
// answers, so it works in any language. It has four stages:
//
//  1. The accounts of every user and node are compared with the model's.
//  2. Once the limits are due, every kind of read is made (sweep.go).
//  3. The workers' tapes are played further, alternately by one worker and by all at once (play.go).
//  4. The instance is made older still, to see whether it grows (growth.go).
//
// A brief audit ends after the limits have been read in stage 2. Each answer goes to judge.go, which asks users.go
// or nodes.go whether any state explains it.
package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/script"
)

// Trial is a subject whose workers have stopped.
type Trial struct {
	Subject replay.Subject
	Load    *loadgen.Load
	Workers []replay.Progress
	// The audit uses only the scope of Options, which is Only and Known.
	Options properties.Options
	Depth   Depth
	// Filled and Timed are what the process held before the warm-up and after the
	// window. Growth is looked for only if they are known.
	Filled, Timed *replay.Inspection
	// GoesOn has the audit look for further kinds of flaw after the first.
	GoesOn bool
	// Twin, unless it is nil, is an old build with the same history. Only one worker then runs at a time, and an
	// answer is right if it is the model's or the twin's.
	Twin replay.Subject
}

// Depth says how far an audit goes.
type Depth int

// These are the depths. AccountsOnly ends after stage 1, Brief after the limits of stage 2, and Thorough runs every
// stage.
const (
	AccountsOnly Depth = iota
	Brief
	Thorough
)

// Findings are what an audit showed.
type Findings struct {
	// Departures holds one example of each kind.
	Departures []Departure
	// LateLimit describes a limit that was wrong at its deadline and right soon after, if there was one.
	LateLimit string
	// Judged counts the answers that were compared with the model.
	Judged int64
	// Weighed is set if growth was looked for.
	Weighed bool
	// Drawn is the number of users that were sampled. OverLimit is how many of them the model would refuse a
	// container.
	Drawn, OverLimit int
}

// Flaw is a kind of thing that an audit finds.
type Flaw int

// These are the flaws.
const (
	None Flaw = iota
	// AccountingError means that a user, a node or a total is wrong, or that a valid write was refused.
	AccountingError
	// WrongLimit means that a limit or a headroom breaks the subject's promise.
	WrongLimit
	// WrongAnswer means that a decision, a lookup, a scan or a ranking breaks the subject's promise.
	WrongAnswer
	// WrongScan means that a list of nodes was wrong, and was read while other workers wrote.
	WrongScan
	// Unexplained means that an answer breaks no promise, but that no state since the limits settled gives it.
	Unexplained
	// Growth means that memory or goroutines grow with the number of calls.
	Growth
)

// Departure is an example of one kind of thing that a subject did wrong.
type Departure struct {
	Kind Kind
	Flaw Flaw
	// Detail describes the example in words.
	Detail string
}

// Kind tells apart the departures that may have different causes.
type Kind struct {
	Call    op.Code
	Setting Setting
}

// Setting says where in an audit a call went wrong.
type Setting int

// These are the settings. The last two are for growth, which belongs to no call.
const (
	Alone Setting = iota
	InFlight
	InAccounts
	// InRefusal means that a valid write was refused.
	InRefusal
	InMemory
	InGoroutines
)

// Explains reports whether a departure of this kind is enough to account for one of another.
func (k Kind) Explains(other Kind) bool {
	switch {
	case k == other:
		return true
	case other.Setting >= InMemory || k.Setting >= InMemory:
		return false
	// The component's state differs from the model's, which can make any of its answers wrong.
	case k.Setting == InAccounts || k.Setting == InRefusal:
		return k.Call.OnUsers() == other.Call.OnUsers()
	case k.Setting == Alone && other.Setting <= InFlight:
		return k.Call == other.Call || k.Call == op.ActiveLimit && followsFromLimit(other.Call)
	}
	return false
}

// errFound ends an audit.
var errFound = errors.New("a flaw was found")

func (a *auditor) has(kind Kind) bool {
	return slices.ContainsFunc(a.Departures, func(d Departure) bool { return d.Kind == kind })
}

// found notes a departure, and returns errFound unless the audit goes on.
func (a *auditor) found(kind Kind, flaw Flaw, detail string) error {
	if !a.has(kind) {
		a.Departures = append(a.Departures, Departure{kind, flaw, detail})
	}
	if a.GoesOn {
		return nil
	}
	return errFound
}

// auditor keeps the model in step with the subject.
type auditor struct {
	Trial
	Findings
	ctx context.Context

	// offer says which operations may be sent to the subject.
	offer replay.Declaration
	// scope is the part of offer that is judged.
	scope    replay.Declaration
	unjudged map[*engine.Guarantee]bool
	// excused counts the wrong answers that a known departure covers.
	excused int

	state  *loadgen.State
	model  *script.Model
	queues []*queue
	// nodes is nil until a thorough audit reaches the node tracker.
	nodes *nodes
	twin  twin
}

// Run audits a trial. It returns an error only if the subject failed or the context ended. A flaw is in the
// findings.
func Run(ctx context.Context, trial Trial) (Findings, error) {
	a := &auditor{Trial: trial, ctx: ctx, offer: trial.Subject.Declaration().Under(trial.Load.Setup)}
	a.scope, a.unjudged = trial.Options.Scope().Narrow(a.offer), trial.Options.Scope().Unjudged()
	// The twin gets the same operations, so the audit leaves out whatever either build lacks.
	if trial.Twin != nil {
		a.offer.Lacks = slices.Concat(a.offer.Lacks, trial.Twin.Declaration().Under(trial.Load.Setup).Lacks)
		a.scope.Lacks = slices.Concat(a.scope.Lacks, a.offer.Lacks)
	}
	err := a.run()
	if errors.Is(err, errFound) {
		err = nil
	}
	a.dropMended()
	return a.Findings, err
}

func (a *auditor) run() error {
	stopped := time.Now()
	a.state = a.Load.StateAt(a.Workers)
	if impossible := a.state.Hold(a.Workers); impossible != "" {
		return cmp.Or(a.found(Kind{op.Place, InAccounts}, AccountingError, impossible), errFound)
	}
	a.OverLimit, a.Drawn = a.state.OverLimit()
	if err := a.compareAccounts(); err != nil || a.Depth == AccountsOnly {
		return err
	}

	a.model = script.ModelOf(a.state.Player)
	for number := range a.Load.Setup.Queues {
		a.queues = append(a.queues, newQueue(a.model.Users(number)))
	}
	if err := a.awaitLimits(stopped); err != nil || a.Depth == Brief {
		return err
	}

	a.nodes = newNodes(a.model.Nodes(), a.Load.Setup.Cluster, a.scope)
	if err := a.sweepNodes(); err != nil {
		return err
	}
	cursors, err := a.playOn()
	if err == nil {
		err = a.compareAccounts()
	}
	if err != nil {
		return err
	}
	return a.lookForGrowth(cursors)
}

func (a *auditor) compareAccounts() error {
	differences, err := a.state.AccountingErrors(a.ctx, a.Subject, a.scope)
	var oldErrors map[op.Code]string
	if err == nil && a.Twin != nil && len(differences) > 0 {
		oldErrors, err = a.state.AccountingErrors(a.ctx, a.Twin, a.scope)
	}
	for _, call := range slices.Sorted(maps.Keys(differences)) {
		if err == nil && oldErrors[call] == "" && !a.twin.hasDiverged {
			err = a.found(Kind{call, InAccounts}, AccountingError, differences[call])
		}
	}
	return err
}

// timedSteps returns how many steps the window had, which tells how fast the subject is.
func (a *auditor) timedSteps() int {
	return int((&replay.Measurement{Workers: a.Workers}).Steps())
}
