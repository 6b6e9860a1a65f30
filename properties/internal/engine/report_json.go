package engine

import "encoding/json"

type reportJSON struct {
	Plugin     string        `json:"plugin"`
	Verdict    string        `json:"verdict"`
	Summary    string        `json:"summary"`
	Failure    string        `json:"failure,omitempty"`
	Guarantees []outcomeJSON `json:"guarantees"`
	Notes      []string      `json:"notes"`
}

type outcomeJSON struct {
	Name           string              `json:"name"`
	Verdict        string              `json:"verdict"`
	Evidence       string              `json:"evidence"`
	SameAs         string              `json:"same_cause_as,omitempty"`
	Counterexample *counterexampleJSON `json:"counterexample,omitempty"`
}

type counterexampleJSON struct {
	Steps    int    `json:"steps"`
	At       string `json:"at"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	File     string `json:"file,omitempty"`
}

// JSON returns the report as "headroom check --json" prints it, under the name of a plugin.
func (r *Report) JSON(plugin string) (json.RawMessage, error) {
	report := reportJSON{
		Plugin:     plugin,
		Verdict:    r.Verdict().String(),
		Summary:    r.heading,
		Guarantees: []outcomeJSON{},
		Notes:      append([]string{}, r.notes...),
	}
	if r.Failure != nil {
		report.Failure = r.Failure.Error()
	}
	for _, o := range r.Outcomes {
		outcome := outcomeJSON{Name: o.Guarantee, Verdict: o.Verdict.String(), Evidence: o.Evidence, SameAs: o.SameAs}
		if c := o.Counterexample; c != nil {
			outcome.Counterexample = &counterexampleJSON{c.Steps(), c.file.Subject, c.file.Expected, c.file.Actual, c.saved}
		}
		report.Guarantees = append(report.Guarantees, outcome)
	}
	return json.Marshal(report)
}
