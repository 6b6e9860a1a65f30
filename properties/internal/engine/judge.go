package engine

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// Judge is a playback as one property sees it. The checks and violations that it records count for that property.
type Judge struct {
	*Playback
	guarantee *Guarantee
}

// Answer is what the subject said to one operation, and what it should have.
type Answer struct {
	*op.Op
	Want, Got *op.Result
	// AfterLoad is set if several workers wrote at the same time earlier in the script.
	AfterLoad bool
	// words, if set, describes an answer that stands for many operations.
	words string
	// halfOf is set if this answer is the part of a try-allocate that says whether the user is within its limit. It
	// points to that try-allocate.
	halfOf *op.Op
}

// Subject describes what was asked.
func (a *Answer) Subject() string {
	switch {
	case a.words != "":
		return a.words
	case a.halfOf != nil:
		return script.Tell(a.halfOf) + ": is the user within its limit?"
	}
	return script.Tell(a.Op)
}

// Violation is a wrong answer.
type Violation struct {
	Subject, Expected, Actual string
	// Dump holds the stacks of goroutines, if they help to explain the violation.
	Dump string
	// Picture is an HTML page that draws the history of a race.
	Picture []byte
	// Op is the operation that was answered wrongly. It is nil if no single operation is to blame.
	Op *op.Op

	guarantee *Guarantee
	step      int
	// answer encodes what the subject said, so that two builds can be compared. It is set only if no other worker
	// ran, because only then should the same moves always give the same answer.
	answer string
}

// call names the kind of operation that was answered wrongly, or is empty.
func (v *Violation) call() string {
	if v.Op == nil {
		return ""
	}
	return v.Op.Code.String()
}

// Supported reports whether the subject has all that the property needs.
func (j Judge) Supported() bool { return j.guarantee.Lacks(j.Offer) == "" }

// Evidence returns the property's counts in this playback.
func (j Judge) Evidence() *Evidence {
	if j.evidence[j.guarantee] == nil {
		j.evidence[j.guarantee] = new(Evidence)
	}
	return j.evidence[j.guarantee]
}

// Fails counts one check, whose result is holds. It reports whether the caller should now call Violate. That is so
// for the property's first failed check in a playback, and for every failed check if two builds are compared.
func (j Judge) Fails(holds bool) bool {
	j.Evidence().Checks++
	return !holds && (j.keepsAll || j.violations[j.guarantee] == nil)
}

// Violate records what went wrong.
func (j Judge) Violate(subject, expected, actual string) *Violation {
	v := &Violation{Subject: subject, Expected: expected, Actual: actual, Op: j.asked, guarantee: j.guarantee, step: j.at}
	switch {
	case !j.keepsAll || j.at >= len(j.Script.Steps) || j.guarantee.OnEnd != nil:
	case j.Script.Steps[j.at].Kind == script.Call && j.answered != nil:
		// Marshal can fail only on a NaN. The answer in words is then used instead.
		whole, _ := json.Marshal(j.answered)
		v.answer = cmp.Or(string(whole), actual)
	case j.Script.Steps[j.at].Kind == script.Fill || j.Script.Steps[j.at].Kind == script.Close:
		v.answer = actual
	}
	j.violations[j.guarantee] = cmp.Or(j.violations[j.guarantee], v)
	j.faults = append(j.faults, v)
	return v
}

// Compare checks that the subject gave the same answer as the model.
func (j Judge) Compare(a *Answer) {
	if !j.Fails(j.same(a.Want, a.Got)) {
		return
	}
	expected, actual := script.Contrast(a.Code, *a.Want, *a.Got)
	j.Violate(a.Subject(), expected, actual)
}

// CompareAnswersTo returns a [Guarantee.OnAnswer] that compares the answers to these operations with the model's.
func CompareAnswersTo(codes ...op.Code) func(Judge, *Answer) {
	return func(j Judge, a *Answer) {
		if slices.Contains(codes, a.Code) {
			j.Compare(a)
		}
	}
}

// Witness counts a reading of a limit as evidence. A pass requires that some limits changed between readings, and
// that some users had reached their limits.
func (j Judge) Witness(r *Reading) {
	e := j.Evidence()
	e.Limits++
	if r.moved {
		e.Moved++
	}
	if r.bound {
		e.Bound++
	}
}

// CompareReading counts a reading as evidence, and checks it against the model.
func (j Judge) CompareReading(r *Reading) {
	j.Witness(r)
	j.Compare(&r.Answer)
}

// same reports whether two answers are equal. It first clears, in both, any field that the subject does not offer.
func (p *Playback) same(want, got *op.Result) bool {
	if !p.Offer.Has(replay.InflatedCapacity) {
		want.Inflated, got.Inflated = capacity.Resource{}, capacity.Resource{}
	}
	return want.Equal(got)
}
