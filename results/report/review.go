package report

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/results"
)

// review says what a change does to the properties of a plugin. It gives first what the change breaks, with the
// shortest counterexamples, and then what it mends and inherits. The argument further holds inherited flaws that
// were found outside the check.
func review(run *results.Run, plugin string, further []string) (sections []section) {
	broken := section{Title: "Newly broken"}
	for _, check := range run.ChecksOf(plugin, "violated") {
		if check.Steps == "" {
			broken.Points = append(broken.Points, check.Guarantee+": "+check.Evidence)
		} else {
			broken.Parts = append(broken.Parts, section{Title: check.Guarantee, Code: strings.TrimRight(check.Steps, "\n")})
		}
	}
	if broken.Parts == nil && broken.Points == nil {
		broken.Text = []string{"The check found nothing new."}
	}
	sections = append(sections, broken)
	for _, change := range []struct{ title, verdict string }{
		{"Mended", "mended"}, {"Inherited", "inherited"}, {"Not told apart", "not told apart"},
	} {
		s := section{Title: change.title}
		for _, check := range run.ChecksOf(plugin, change.verdict) {
			s.Points = append(s.Points, check.Guarantee+": "+check.Evidence)
		}
		if change.verdict == "inherited" {
			for _, flaw := range further {
				s.Points = append(s.Points, "It "+flaw+".")
			}
		}
		if s.Points != nil {
			sections = append(sections, s)
		}
	}
	return sections
}

// reviews returns a review of each plugin that was checked against an old build.
func reviews(run *results.Run) (sections []section) {
	for _, check := range run.Checks {
		title := check.Plugin + " against " + run.Against
		if run.Against != "" && !slices.ContainsFunc(sections, func(s section) bool { return s.Title == title }) {
			sections = append(sections, section{Title: title, Parts: review(run, check.Plugin, nil)})
		}
	}
	return sections
}
