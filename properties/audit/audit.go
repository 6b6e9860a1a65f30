// Package audit judges the very instance that a trial has just timed, at the
// size and the age that it then has. A check's scripts are small and new, so a
// design that goes wrong only with 500 users, or after a million calls, passes them.
//
// An audit begins once the window has ended, and so cannot slow it. It needs
// nothing of a plugin but to record answers, whatever its language.
//
//  1. The accounts of every user and node are compared with the model's.
//  2. Once the limits are due, every kind of read is made (sweep.go).
//  3. The workers' tapes are played on, in turn by one worker and by all at once (play.go).
//  4. The instance is made older still, to see whether it grows (growth.go).
//
// A brief audit ends after the readings of limits in step 2. Each answer goes to
// judge.go, which asks users.go or nodes.go whether any state explains it.
package audit

import (
	"context"
	"errors"
	"time"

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
	Options properties.Options // of which only the scope counts
	Depth   Depth
	// Filled and Timed are what the process held before the warm-up and after the
	// window. Growth is looked for only if they are known.
	Filled, Timed *replay.Inspection
}

// Depth says how far an audit goes.
type Depth int

// The depths.
const (
	AccountsOnly Depth = iota
	Brief
	Thorough
)

// Findings are what an audit showed. It ends at the first flaw.
type Findings struct {
	Flaw   Flaw
	Detail string // of the flaw, in words
	// LateLimit is a limit that was wrong at its deadline, and right soon after.
	LateLimit string
	// Judged counts the answers that were compared with the model.
	Judged int64
	// Weighed is set if growth was looked for.
	Weighed bool
	// Of the users that were drawn, the model would refuse OverLimit a container.
	Drawn, OverLimit int
}

// Flaw is a kind of thing that an audit finds.
type Flaw int

// The flaws.
const (
	None            Flaw = iota
	AccountingError      // a user, a node or a total is wrong, or a valid write was refused
	WrongLimit           // a limit or a headroom breaks the subject's promise
	WrongAnswer          // so does a decision, a lookup, a scan or a ranking
	Unexplained          // an answer breaks no promise, but no state since the limits settled gives it
	Growth               // memory or goroutines grow with the number of calls
)

// finding ends an audit.
type finding struct {
	flaw   Flaw
	detail string
}

func (f *finding) Error() string { return f.detail }

// auditor keeps the model in step with the subject.
type auditor struct {
	Trial
	Findings
	ctx context.Context

	offer    replay.Declaration // what may be sent
	scope    replay.Declaration // and the part of it that is judged
	unjudged map[*engine.Guarantee]bool
	excused  int // wrong answers that a known departure covers

	state  *loadgen.State
	model  *script.Model
	queues []*queue
	nodes  *nodes // nil until the audit turns out to be thorough
}

// Run returns an error only if the subject failed, or the context ended.
func Run(ctx context.Context, trial Trial) (Findings, error) {
	a := &auditor{Trial: trial, ctx: ctx, offer: trial.Subject.Declaration().Under(trial.Load.Setup)}
	a.scope, a.unjudged = trial.Options.Scope().Narrow(a.offer), trial.Options.Scope().Unjudged()
	err := a.run()
	if found, isFinding := errors.AsType[*finding](err); isFinding {
		a.Flaw, a.Detail, err = found.flaw, found.detail, nil
	}
	return a.Findings, err
}

func (a *auditor) run() error {
	stopped := time.Now()
	a.state = a.Load.StateAt(a.Workers)
	if impossible := a.state.Hold(a.Workers); impossible != "" {
		return &finding{AccountingError, impossible}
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
	difference, err := a.state.AccountingError(a.ctx, a.Subject, a.scope)
	if difference != "" {
		return &finding{AccountingError, difference}
	}
	return err
}

// timedSteps returns how many steps the window had, which tells how fast the subject is.
func (a *auditor) timedSteps() int {
	return int((&replay.Measurement{Workers: a.Workers}).Steps())
}
