package script

import (
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// MaxWait is the longest advance of the clock in one operation.
const MaxWait = time.Hour

const (
	// maxOperations is the limit for one move, including its repeats.
	maxOperations = 5_000_000
	maxWorkers    = 1024
)

// Validate reports what is wrong with a script that was read from a file.
func (s *Script) Validate() error {
	if len(s.Setup.Queues) > op.MaxQueues {
		return fmt.Errorf("there are more than %d queues", op.MaxQueues)
	}
	for i, queue := range s.Setup.Queues {
		if err := queue.Validate(); err != nil {
			return fmt.Errorf("queue %d: %w", i, err)
		}
	}
	for i, step := range s.Steps {
		if err := step.validate(len(s.Setup.Queues)); err != nil {
			return fmt.Errorf("move %d: %w", i+1, err)
		}
	}
	if !s.Suits(replay.Declaration{}) {
		return errors.New("the moves have no one right outcome: workers must own what they change, " +
			"a repeated worker must end as it began, and advance needs the virtual clock")
	}
	return nil
}

// Suits reports whether a subject can run the whole script.
func (s *Script) Suits(offer replay.Declaration) bool {
	fit := s.Fit(offer)
	if fit.Len() != s.Len() {
		return false
	}
	for i, step := range s.Steps {
		if fit.Steps[i].Repeat != step.Repeat {
			return false
		}
	}
	return true
}

func (s Step) validate(queues int) error {
	switch {
	case (s.Kind == Call) != (s.Op != nil), (s.Kind == Call || s.Kind == Close) != (len(s.Workers) == 0):
		return errors.New(`it must have an "op", or a "kind" and its "workers"`)
	case !s.Kind.sideBySide() && len(s.Workers) > 1, len(s.Workers) > maxWorkers:
		return fmt.Errorf("await, fill, churn and rush take one worker, and other moves at most %d", maxWorkers)
	case s.Repeat < 0 || s.Repeat > maxOperations/(&Script{Steps: []Step{s}}).Len(),
		s.Kind == Rush && s.Repeat > maxOperations/Crowd:
		return fmt.Errorf("repeat is %d, and a move may have at most %d operations", s.Repeat, maxOperations)
	case s.Repeat > 0 && s.Kind != Burst && s.Kind != Churn && s.Kind != Rush:
		return errors.New("only a burst, a churn or a rush can repeat")
	case s.Expect != nil && (s.Op == nil || s.Code != op.ActiveLimit && s.Code != op.AllLimit):
		return errors.New(`only a limit can have "expect"`)
	}
	for o := range s.Ops {
		switch spec := o.Code.Spec(); {
		case o.Code.Places():
			return fmt.Errorf("%v is for a workload: use try-allocate and try-place", o.Code)
		case o.Code == op.Tick:
			return errors.New("tick is for a simulation: use advance")
		case spec.About == op.AUser && spec.Writes && o.Name == "":
			return fmt.Errorf(`%v needs the "name" of a user`, o.Code)
		case o.Queue < 0 || o.Code.OnUsers() && o.Queue >= queues:
			return fmt.Errorf("%v names queue %d, and the setup has %d, counted from 0", o.Code, o.Queue, queues)
		case (spec.Argument == op.NewSettings) != (o.Settings != nil), (spec.Argument == op.NewNode) != (o.Node != nil):
			return errors.New(`reconfigure needs "settings" and add-node needs "node", and no other operation takes them`)
		case o.Code == op.Best && (o.Sort > op.LeastUtilized || o.Count < 0 || o.Count > maxOperations):
			return fmt.Errorf("best takes least-allocated or least-utilized, and a count from 0 to %d", maxOperations)
		case o.Wait < 0 || o.Wait > MaxWait || o.Wait%time.Microsecond != 0:
			return fmt.Errorf("the wait is %v, and must be whole microseconds up to %v", o.Wait, MaxWait)
		}
	}
	return nil
}
