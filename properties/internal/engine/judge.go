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

// Judge is a playback as one guarantee sees it: what it notes counts for that
// guarantee.
type Judge struct {
	*Playback
	guarantee *Guarantee
}

// Answer is what the subject said to one operation, and what it should have.
type Answer struct {
	*op.Op
	Want, Got *op.Result
	AfterLoad bool   // workers have written at the same time, earlier in the script
	words     string // tell the operation, if it stands for many
	halfOf    *op.Op // the try-allocate whose half about the user this is
}

// Subject tells what was asked.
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
	Dump                      string // of goroutines
	Picture                   []byte // of a history, in HTML
	Op                        *op.Op // that was answered wrongly, if one was

	guarantee *Guarantee
	step      int
	// answer identifies what the subject said, if no other worker ran. Then the
	// same steps should always give the same one.
	answer string
}

// call names the kind of operation that was answered wrongly, or is empty.
func (v *Violation) call() string {
	if v.Op == nil {
		return ""
	}
	return v.Op.Code.String()
}

// Supported reports whether the subject has all that the guarantee needs.
func (j Judge) Supported() bool { return j.guarantee.Lacks(j.Offer) == "" }

// Evidence returns the guarantee's counts in this playback.
func (j Judge) Evidence() *Evidence {
	if j.evidence[j.guarantee] == nil {
		j.evidence[j.guarantee] = new(Evidence)
	}
	return j.evidence[j.guarantee]
}

// Fails counts a check, and reports whether it is the first to fail, or any that
// fails if two builds are compared. The caller then calls Violate.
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
		whole, _ := json.Marshal(j.answered) // which only a NaN can fail
		v.answer = cmp.Or(string(whole), actual)
	case j.Script.Steps[j.at].Kind == script.Fill || j.Script.Steps[j.at].Kind == script.Close:
		v.answer = actual
	}
	j.violations[j.guarantee] = cmp.Or(j.violations[j.guarantee], v)
	j.faults = append(j.faults, v)
	return v
}

// Compare requires the answer that the model gave.
func (j Judge) Compare(a *Answer) {
	if !j.Fails(j.same(a.Want, a.Got)) {
		return
	}
	expected, actual := script.Contrast(a.Code, *a.Want, *a.Got)
	j.Violate(a.Subject(), expected, actual)
}

// CompareAnswersTo is the OnAnswer of a guarantee that holds some operations to the model.
func CompareAnswersTo(codes ...op.Code) func(Judge, *Answer) {
	return func(j Judge, a *Answer) {
		if slices.Contains(codes, a.Code) {
			j.Compare(a)
		}
	}
}

// Witness adds a reading to the evidence, which must show limits that move and bind.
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

// CompareReading is Witness and Compare.
func (j Judge) CompareReading(r *Reading) {
	j.Witness(r)
	j.Compare(&r.Answer)
}

// same compares two answers, having blanked what the subject does not offer.
func (p *Playback) same(want, got *op.Result) bool {
	if !p.Offer.Has(replay.InflatedCapacity) {
		want.Inflated, got.Inflated = capacity.Resource{}, capacity.Resource{}
	}
	return want.Equal(got)
}
