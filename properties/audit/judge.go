package audit

import (
	"cmp"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/script"
)

// answer is what the subject said to one operation.
type answer struct {
	*op.Op
	got *op.Result
	// inFlight is set if other workers ran at the same time.
	inFlight bool
	// oldAnswer is what the twin said, or nil if there is no twin. matchesOld is set if the subject said the same.
	oldAnswer  *op.Result
	matchesOld bool
}

// play has the subject perform one list of operations for each worker, all at the same time, and judges every
// answer. The lists must be valid in any interleaving. One such call is a batch.
//
// The model plays the lists one after another, and grants whatever the subject granted. An answer that only one
// state can explain is judged at once. The others wait until the end, when all the states that the batch may have
// gone through are known.
func (a *auditor) play(lists ...[]op.Op) ([][]op.Result, error) {
	program := op.Compile(lists...)
	history, err := a.Subject.Record(a.ctx, program)
	if err != nil {
		return nil, err
	}
	oldAnswers, err := a.askTwin(program)
	if err != nil {
		return nil, err
	}
	var waiting []answer
	for worker, list := range lists {
		for i := range list {
			given := answer{Op: &list[i], got: &history[worker][i], inFlight: len(lists) > 1}
			if oldAnswers != nil {
				given.oldAnswer, given.matchesOld = &oldAnswers[i], oldAnswers[i].Equal(given.got)
			}
			switch {
			case given.got.Err != "":
				err = a.judgeRefusal(given)
			case given.Code.Spec().Answer == op.GivesNothing:
			case given.inFlight:
				waiting = append(waiting, given)
			case a.mayBeStale(given):
				waiting, err = append(waiting, given), a.judgeMaximum(given)
			default:
				err = cmp.Or(a.judge(given), a.judgeMaximum(given))
			}
			if err != nil {
				return nil, err
			}
			a.follow(given)
			a.twin.hasDiverged = a.twin.hasDiverged || oldAnswers != nil && given.Code.Writes() && !given.matchesOld
		}
	}
	return history, a.endBatch(waiting)
}

func (a *auditor) judgeRefusal(given answer) error {
	if given.matchesOld || a.twin.hasDiverged {
		return nil
	}
	return a.found(Kind{given.Code, InRefusal}, AccountingError,
		script.Tell(given.Op)+" gave "+script.Answer(given.Code, given.got))
}

func (a *auditor) follow(given answer) {
	switch {
	case !given.Code.Writes():
	case given.Code.OnUsers():
		a.queues[given.Queue].follow(a.model, given)
	default:
		a.nodes.follow(a.model, given)
	}
}

func (a *auditor) endBatch(waiting []answer) error {
	for _, q := range a.queues {
		q.closeBatch()
	}
	a.nodes.closeBatch()
	for _, given := range waiting {
		err := a.judge(given)
		if err == nil && given.inFlight {
			err = a.judgeMaximum(given)
		}
		if err != nil {
			return err
		}
	}
	for _, q := range a.queues {
		q.openBatch()
	}
	a.nodes.openBatch()
	return nil
}

func followsFromLimit(code op.Code) bool { return code.Spec().ByLimit || code == op.TryAllocate }

func isDecision(code op.Code) bool { return code == op.MayAssign || code == op.TryAllocate }

// isFresh reports whether the promise requires an answer to follow the present limit, provided that no write is in
// flight.
func (a *auditor) isFresh(given answer) bool {
	p := a.offer.Promise
	return a.isLinearizable(given) || p.Deadline == 0 || a.queues[given.Queue].isSettled() ||
		isDecision(given.Code) && script.DecidesExactly(p)
}

func (a *auditor) isLinearizable(given answer) bool {
	p := a.offer.Promise
	return p.Guarantee == capacity.Exact || p.AtomicDecisions && given.Code != op.Headroom
}

// mayBeStale reports whether a single worker's answer may follow from any state since the limits settled.
func (a *auditor) mayBeStale(given answer) bool {
	return followsFromLimit(given.Code) && a.offer.Promise.Guarantee == capacity.Eventual && !a.isFresh(given)
}

// verdict is what a judge made of an answer. The zero value says that it could not be judged.
type verdict struct {
	// guarantee names the property that the answer falls under.
	guarantee string
	// flaw is None if the answer is right.
	flaw             Flaw
	expected, actual string
}

func (a *auditor) judge(given answer) error { return a.conclude(given, a.verdictOn(given)) }

func (a *auditor) verdictOn(given answer) verdict {
	switch {
	case !a.scope.Offers(given.Code):
		return verdict{}
	case followsFromLimit(given.Code):
		return a.judgeByLimit(given)
	case given.Code == op.ActiveUsers:
		return a.judgeActiveCount(given)
	}
	return a.nodes.judge(given)
}

// judgeByLimit judges an answer that follows from a limit, by the subject's promise. Where the promise says
// nothing, some state since the limits settled must still explain the answer.
func (a *auditor) judgeByLimit(given answer) verdict {
	q, promise := a.queues[given.Queue], a.offer.Promise
	v := verdict{guarantee: "convergence", flaw: WrongLimit}
	if isDecision(given.Code) {
		v.flaw = WrongAnswer
	}
	var slack float64
	if promise.Guarantee == capacity.Bounded && promise.Deadline > 0 {
		slack = promise.Slack
	}
	var states *span
	switch alone := !given.inFlight; {
	case alone && a.isFresh(given):
		states, slack = q.present(), 0
		if isDecision(given.Code) && script.DecidesExactly(promise) {
			v.guarantee = "exact-decisions"
		} else if promise.Guarantee == capacity.Exact {
			v.guarantee = "users-model"
		}
	case alone && promise.Guarantee == capacity.Bounded:
		states, v.guarantee = q.present(), "bounded-staleness"
	case promise.Guarantee == capacity.Exact:
		states, v.guarantee = &q.inBatch, "linearizability"
	case a.isLinearizable(given):
		states, slack, v.guarantee = &q.inBatch, 0, "atomic-decisions"
	case promise.Deadline == 0:
		states, v.flaw = &q.inBatch, Unexplained
	default:
		states, v.flaw = &q.sinceSettled, Unexplained
	}

	user, known := q.possibleUser(states, slack, given.Op)
	switch {
	case !known:
		return verdict{}
	case user.Explains(given.Op, given.got):
		v.flaw = None
	case isDecision(given.Code):
		v.expected = fmt.Sprintf("the opposite, as it held %v and its limit was %v", user.Used, user.Limit)
	case given.Code == op.Headroom:
		rooms, _ := user.Headrooms(given.Op)
		v.expected = rooms.String()
	default:
		v.expected = user.Limit.String()
	}
	return v
}

// judgeMaximum judges whether a try-allocate respected the queue's maximum. Every design must get that right,
// however stale its limits are.
func (a *auditor) judgeMaximum(given answer) error {
	if given.Code != op.TryAllocate || given.got.Decision == capacity.OverUserLimit || !a.scope.Offers(given.Code) {
		return nil
	}
	q := a.queues[given.Queue]
	used, maximum := q.possibleUsage(given.inFlight), q.settings.Maximum(given.Partition, given.Mode)
	couldGrant := oracle.Fits(used.Least.Add(given.Amount), maximum)
	couldRefuse := !oracle.Fits(used.Most.Add(given.Amount), maximum)
	if decision := given.got.Decision; decision == capacity.Granted && couldGrant ||
		decision == capacity.OverQueueMaximum && couldRefuse {
		return nil
	}
	quota := q.settings.Partitions[given.Partition].Max
	return a.conclude(given, verdict{
		guarantee: "queue-maximum", flaw: WrongAnswer,
		expected: fmt.Sprintf("the opposite, as the queue held %v of its %v", used, quota),
	})
}

// judgeActiveCount judges the count of active users. Among other workers, the count may be off by one for each
// change to an application in the batch.
func (a *auditor) judgeActiveCount(given answer) verdict {
	if !a.scope.Has(replay.ExactActiveCount) {
		return verdict{}
	}
	q, doubt := a.queues[given.Queue], 0
	if given.inFlight {
		doubt = q.inBatch.applicationEvents
	}
	v, want := verdict{guarantee: "users-model"}, q.activeUsers()
	if given.got.Count < want-doubt || given.got.Count > want+doubt {
		v.flaw, v.expected = WrongAnswer, display.Count(want)
	}
	return v
}

// conclude counts an answer as judged, and records a departure unless the answer is right, excused or outside the
// scope.
func (a *auditor) conclude(given answer, v verdict) error {
	if v.guarantee == "" || a.unjudged[engine.Named(v.guarantee)] {
		return nil
	}
	kind := Kind{given.Code, Alone}
	if given.inFlight {
		kind.Setting = InFlight
	}
	if a.matchesTwin(given, v) || v.flaw == None || a.has(kind) {
		a.Judged++
		return nil
	}
	for _, known := range a.Options.Scope().Avoidances() {
		if known.Excuses(a.model, given.Op, given.inFlight) {
			a.excused++
			return nil
		}
	}
	a.Judged++
	company := "with no write in flight"
	if given.inFlight {
		company = "among other workers"
	}
	actual := cmp.Or(v.actual, script.Answer(given.Code, given.got))
	detail := fmt.Sprintf("%s, %q gave %s; expected %s", company, script.Tell(given.Op), actual, v.expected)
	return a.found(kind, v.flaw, detail)
}
