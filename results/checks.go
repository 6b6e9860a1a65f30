package results

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Check is the verdict on one property of one plugin, in one part of a check. The field Guarantee names the
// property.
type Check struct {
	Plugin    string `json:"plugin"`
	Guarantee string `json:"guarantee"`
	// Verdict is one of the words in the list verdicts.
	Verdict  string `json:"verdict"`
	Evidence string `json:"evidence"`
	Part     int    `json:"part"`
	// Machine is an index into Run.Machines.
	Machine int `json:"machine"`
	// Steps gives the moves of the counterexample in words. It is empty if another property's counterexample has the
	// same cause.
	Steps string `json:"steps,omitempty"`
}

// Search is how far the check of one plugin has got.
type Search struct {
	Finished bool `json:"finished"`
	// Checkpoint is written by package properties, which can resume the search from it.
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
}

// PutSearch adds the next plugin's search and its checks, or replaces an earlier
// one's. The last of the checks must be the verdict on them all.
func (r *Run) PutSearch(number int, search Search, checks []Check) {
	if number >= len(r.Searches) {
		r.Searches, r.Checks = append(r.Searches, search), append(r.Checks, checks...)
		return
	}
	r.Searches[number] = search
	starts := r.searchStarts()
	r.Checks = slices.Replace(r.Checks, starts[number], starts[number+1], checks...)
}

// searchStarts returns the index in Checks at which each plugin's checks begin, followed by the index at which the
// last plugin's end. For two plugins with 23 checks each, it returns 0, 23 and 46.
func (r *Run) searchStarts() []int {
	starts := []int{0}
	for i, check := range r.Checks {
		if check.Guarantee == wholeCheck {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// verdicts go from the best news to the worst.
var verdicts = []string{"unsupported", "held", "mended", "inherited", "not told apart", "inconclusive", "violated"}

func byVerdict(a, b Check) int {
	return slices.Index(verdicts, a.Verdict) - slices.Index(verdicts, b.Verdict)
}

// WorstVerdict returns the worst verdict of any check, or "" if the run has none.
func (r *Run) WorstVerdict() string {
	if len(r.Checks) == 0 {
		return ""
	}
	return slices.MaxFunc(r.Checks, byVerdict).Verdict
}

// checksByProperty groups the checks by plugin and property. A group has one check for each part of the run.
func (r *Run) checksByProperty() (all [][]Check) {
	index := map[[2]string]int{}
	for _, c := range r.Checks {
		key := [2]string{c.Plugin, c.Guarantee}
		if _, known := index[key]; !known {
			index[key] = len(all)
			all = append(all, nil)
		}
		all[index[key]] = append(all[index[key]], c)
	}
	return all
}

// ChecksTable lists each property with its worst verdict in any part.
func (r *Run) ChecksTable() string {
	var t table.Table
	for _, parts := range r.checksByProperty() {
		worst := slices.MaxFunc(parts, byVerdict)
		t.Add(worst.Plugin, worst.Guarantee, worst.Verdict, r.whereChecked(worst, len(parts)))
	}
	var text strings.Builder
	text.WriteString(t.Text(""))
	for _, note := range r.Notes {
		fmt.Fprintln(&text, note)
	}
	return display.Text(text.String())
}

// whereChecked gives a verdict's evidence, and the part that it comes from if
// the check was split.
func (r *Run) whereChecked(worst Check, parts int) string {
	switch {
	case worst.Part == 0:
		return worst.Evidence
	case byVerdict(worst, Check{Verdict: "held"}) > 0:
		return fmt.Sprintf("in part %d, on %s: %s", worst.Part, r.Machines[worst.Machine].Host, worst.Evidence)
	}
	return "in " + display.Plural(parts, "part")
}

// wholeCheck takes the place of a property's name in the verdict on a plugin's whole check.
const wholeCheck = "(all)"

// Guarantees lists the properties of one plugin, by their worst verdict in any part.
type Guarantees struct {
	Held         []string `json:"held"`
	Violated     []string `json:"violated"`
	Inconclusive []string `json:"inconclusive"`
	Unsupported  []string `json:"unsupported"`
	// These three lists are filled only in a run against an old build. A property that is Mended is also in Held.
	Mended    []string `json:"mended,omitempty"`
	Inherited []string `json:"inherited,omitempty"`
	Untold    []string `json:"not_told_apart,omitempty"`
	// Failure says how the plugin broke down during its check.
	Failure string `json:"failure,omitempty"`
}

// GuaranteesOf sums up the checks of a plugin. It takes the name that [Plugin.AsTyped] returns.
func (r *Run) GuaranteesOf(plugin string) Guarantees {
	g := Guarantees{Held: []string{}, Violated: []string{}, Inconclusive: []string{}, Unsupported: []string{}}
	lists := map[string]*[]string{"held": &g.Held, "violated": &g.Violated, "inconclusive": &g.Inconclusive,
		"unsupported": &g.Unsupported, "mended": &g.Mended, "inherited": &g.Inherited, "not told apart": &g.Untold}
	for _, parts := range r.checksByProperty() {
		switch worst := slices.MaxFunc(parts, byVerdict); {
		case worst.Plugin != plugin:
		case worst.Guarantee != wholeCheck:
			*lists[worst.Verdict] = append(*lists[worst.Verdict], worst.Guarantee)
		case worst.Evidence != "see above":
			g.Failure = worst.Evidence
		}
	}
	g.Held = append(g.Held, g.Mended...)
	return g
}

// Checked returns how many properties were checked, which is all but the unsupported ones.
func (g Guarantees) Checked() int {
	return len(g.Held) + len(g.Violated) + len(g.Inconclusive) + len(g.Inherited) + len(g.Untold)
}

// Changes describes the differences from an old build that do not fail the plugin. Each phrase completes a sentence
// that begins with "it", as in "mends no-leak".
func (g Guarantees) Changes() (phrases []string) {
	for _, each := range []struct {
		words string
		names []string
	}{
		{"mends %s", g.Mended}, {"inherits violations of %s", g.Inherited},
		{"could not be told from the old build in %s", g.Untold},
	} {
		if each.names != nil {
			phrases = append(phrases, fmt.Sprintf(each.words, display.List(each.names)))
		}
	}
	return phrases
}

// Kept counts the properties that held, as in "kept its 22 checked properties".
func (g Guarantees) Kept() string {
	if len(g.Held) == 1 {
		return "kept its 1 checked property"
	}
	return "kept its " + display.Count(len(g.Held)) + " checked properties"
}

// Breach names the violated properties, as in "violated no-leak". It returns "" if there are none.
func (g Guarantees) Breach() string {
	if len(g.Violated) == 0 {
		return ""
	}
	return "violated " + firstFew(g.Violated)
}

// Doubt says why a check that found no violation is no pass either, or is empty.
func (g Guarantees) Doubt() string {
	switch {
	case g.Failure != "":
		return "failed in its check: " + display.FirstLine(g.Failure)
	case len(g.Inconclusive) > 0:
		return "had an inconclusive check of " + firstFew(g.Inconclusive)
	case g.Checked() == 0:
		return "was checked for no property"
	}
	return ""
}

// firstFew lists up to four names. It shortens a longer list, as in "a, b, c and 2 more".
func firstFew(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(slices.Clone(names[:shown]), fmt.Sprintf("%d more", len(names)-shown))
	}
	return display.List(names)
}

// ChecksOf returns a plugin's worst check of each property, if the verdict of that check is among those wanted.
func (r *Run) ChecksOf(plugin string, wanted ...string) (checks []Check) {
	for _, parts := range r.checksByProperty() {
		worst := slices.MaxFunc(parts, byVerdict)
		if worst.Plugin == plugin && worst.Guarantee != wholeCheck && slices.Contains(wanted, worst.Verdict) {
			checks = append(checks, worst)
		}
	}
	return checks
}
