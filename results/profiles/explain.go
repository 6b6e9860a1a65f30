package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
	"github.com/headroom/headroom/results"
)

// goCaveats says how to read the sites.
const goCaveats = `Go blames a lock wait on the site that unlocks, and not on those that waited: "blocked" shows them.
Waits are summed over all workers, so a step can carry more wait than it takes. The harness's own are left out.
An empty mutex profile does not rule out contention on atomics, which shows as CPU time.
Profiled trials are apart from the timed ones, and count towards no timing.`

const (
	spinningCaveat = `"spinning" is CPU time spent waiting for a lock, which no lock wait shows. It is also part of "CPU".`
	javaCaveat     = `Java blames a lock wait on the site that waited. Its spinning is under "the JVM and the kernel".`
)

// CaveatsOf returns goCaveats and whatever else applies to a run's profiles, a sentence or two each.
func CaveatsOf(run *results.Run) []string {
	caveats := append(strings.Split(goCaveats, "\n"), spinningCaveat)
	inJava := func(site results.Site) bool { return site.Function == jvmCost }
	for _, cell := range run.Cells {
		for _, series := range cell.Series {
			if series.Profile != nil && slices.ContainsFunc(series.Profile.Sites["cpu"], inJava) {
				return append(caveats, javaCaveat)
			}
		}
	}
	return caveats
}

// Account is what the profiles say of one plugin in one cell.
type Account struct {
	// Plugin is an index into the run's Plugins.
	Plugin int
	// Heading names the plugin, and says how many trials were profiled or why none were.
	Heading string
	// Verdict describes the most contended site, and completes a sentence that begins with the plugin's name. It is
	// empty if there is no mutex profile.
	Verdict string
	// Tables holds the table of sites and, if there is a baseline to compare with, the table of changes against it.
	Tables []table.Table
}

// Explain returns an account of each plugin that was to be profiled in the cell.
func Explain(run *results.Run, cell *results.Cell) (accounts []Account) {
	for i, series := range cell.Series {
		p, label := series.Profile, run.Plugins[i].Label
		switch {
		case p == nil:
		case p.Unsupported:
			accounts = append(accounts, Account{Plugin: i, Heading: label + ": unsupported, as it lacks profiles"})
		case p.Steps > 0:
			a := Account{
				Plugin: i, Verdict: verdict(p), Tables: []table.Table{topSites(p)},
				Heading: fmt.Sprintf("%s: %s steps in %s",
					label, display.Rate(float64(p.Steps)), display.Plural(p.Trials, "profiled trial")),
			}
			if baseline := cell.Series[0].Profile; i > 0 && baseline != nil && baseline.Steps > 0 {
				a.Tables = append(a.Tables, changes(baseline, p, run.Plugins[0].Label, label))
			}
			accounts = append(accounts, a)
		}
	}
	return accounts
}

// Text returns the accounts of all cells for a terminal.
func Text(run *results.Run) string {
	var text strings.Builder
	for i := range run.Cells {
		for _, a := range Explain(run, &run.Cells[i]) {
			fmt.Fprintf(&text, "\n%s\n", table.OneLine(run.Cells[i].Title()+"; "+a.Heading))
			for _, t := range a.Tables {
				fmt.Fprintf(&text, "\n%s", t.Text("  "))
			}
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return text.String() + "\n" + strings.Join(CaveatsOf(run), "\n") + "\n"
}

func total(sites []results.Site) (sum float64) {
	for _, site := range sites {
		sum += float64(site.Cost)
	}
	return sum
}

// negligible is a cost per step, in nanoseconds or bytes, that starting the
// workers could account for.
const negligible = 1

func (k kind) perStep(cost float64) string {
	if cost > 0 && cost < negligible {
		return "<" + k.format(negligible)
	}
	return k.format(cost)
}

func share(part, whole float64) string { return fmt.Sprintf("%.1f%%", 100*part/max(whole, 1)) }

func place(site results.Site) string {
	if site.Line == 0 {
		return site.File
	}
	return fmt.Sprintf("%s:%d", site.File, site.Line)
}

func verdict(p *results.Profile) string {
	mutex := kinds[0]
	sites, profiled := p.Sites[mutex.name]
	if !profiled {
		return ""
	}
	text := "waits for no lock, which does not rule out contention on atomics"
	if len(sites) > 0 {
		text = "has " + mostCostly(p, mutex)
	}
	switch spun := len(p.Sites[spinning.name]) > 0; {
	case spun && len(sites) > 0:
		return text + ", and " + mostCostly(p, spinning)
	case spun:
		return "has " + mostCostly(p, spinning)
	}
	return text
}

func mostCostly(p *results.Profile, k kind) string {
	site, whole := p.Sites[k.name][0], total(p.Sites[k.name])
	return fmt.Sprintf("%s of %s a step, %s of it at %s", k.perStep(whole/float64(p.Steps)), k.title,
		share(float64(site.Cost), whole), strings.TrimSuffix(site.Function+", "+place(site), ", "))
}

// topSites returns a table of each kind of cost. It lists the implementation's costliest sites first, then its other
// sites as one line, and then the costs from outside it.
func topSites(p *results.Profile) table.Table {
	t := table.Table{Head: []string{"cost", "per step", "share", "function", "place"}}
	for _, k := range costs {
		sites, profiled := p.Sites[k.name]
		whole := total(sites)
		if profiled && whole < negligible*float64(p.Steps) {
			t.Add(k.title, k.perStep(whole/float64(p.Steps)), "", "", "")
			continue
		}
		var listed, others, outside []results.Site
		for _, site := range sites {
			switch large := float64(site.Cost) >= whole/200; {
			case isOwn(site) && len(listed) < k.shown && (large || listed == nil):
				listed = append(listed, site)
			case !isOwn(site) && large:
				outside = append(outside, results.Site{Function: "(" + site.Function + ")", Cost: site.Cost})
			default:
				others = append(others, site)
			}
		}
		if rest := total(others); rest > 0 && rest >= whole/200 {
			listed = append(listed, results.Site{
				Function: "(" + display.Plural(len(others), "other site") + ")", Cost: int64(rest),
			})
		}
		title := k.title
		for _, site := range append(listed, outside...) {
			t.Add(title, k.perStep(float64(site.Cost)/float64(p.Steps)), share(float64(site.Cost), whole), site.Function,
				place(site))
			title = ""
		}
	}
	return t
}

// mostChanged is how many functions are listed under each total.
const mostChanged = 3

// changes returns a table of how a plugin's costs differ from the baseline's. It compares costs per step, because
// the faster plugin made more steps. It matches sites by function, because an edit moves their lines.
func changes(baseline, p *results.Profile, baselineLabel, label string) table.Table {
	t := table.Table{Head: []string{"change per step", baselineLabel, label, "difference", "function"}}
	for _, k := range costs {
		_, both := baseline.Sites[k.name]
		if _, profiled := p.Sites[k.name]; !profiled || !both {
			continue
		}
		var whole [2]float64
		byFunction := map[string][2]float64{}
		for side, profile := range []*results.Profile{baseline, p} {
			for _, site := range profile.Sites[k.name] {
				pair, cost := byFunction[site.Function], float64(site.Cost)/float64(profile.Steps)
				pair[side], whole[side] = pair[side]+cost, whole[side]+cost
				if isOwn(site) {
					byFunction[site.Function] = pair
				}
			}
		}
		add := func(title, function string, pair [2]float64) {
			sign := "+"
			if pair[1] < pair[0] {
				sign = "-"
			}
			difference := "about 0"
			if size := math.Abs(pair[1] - pair[0]); size >= negligible {
				difference = sign + k.format(size)
			}
			t.Add(title, k.perStep(pair[0]), k.perStep(pair[1]), difference, function)
		}
		add(k.title, "(all)", whole)
		moved := func(function string) float64 { return math.Abs(byFunction[function][1] - byFunction[function][0]) }
		functions := slices.SortedFunc(maps.Keys(byFunction), func(a, b string) int {
			return cmp.Or(cmp.Compare(moved(b), moved(a)), cmp.Compare(a, b))
		})
		for _, function := range functions[:min(len(functions), mostChanged)] {
			// The block profile would only repeat the functions of the mutex profile, so it gets just its total.
			if k.name != "block" && moved(function) > max(whole[0]/20, whole[1]/20, negligible) {
				add("", function, byFunction[function])
			}
		}
	}
	return t
}
