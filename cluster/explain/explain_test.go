package explain

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/internal/display"
)

const dominant = " resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"

func of(gb, vcores int64) capacity.Resource {
	return capacity.Resource{MemoryMB: gb << 10, VCores: vcores}
}

// ask explains root.a in a cluster of 100 GB and 100 vcores. Users ask, and are
// named u, v and so on.
func ask(t *testing.T, keys string, holds ...capacity.Resource) []diagnose.UserRow {
	t.Helper()
	q := Question{Totals: map[string]capacity.Resource{"": of(100, 100)}, Queue: "a"}
	for i, held := range holds {
		q.Users = append(q.Users, User{string(rune('u' + i)), held, true})
	}
	lines := strings.Fields("root.queues=a,b root.a.capacity=100 " + keys)
	return diagnosed(t, overlaid(t, Inquiry{Question: q}, lines...)).users[""].Rows
}

func TestBindingTerm(t *testing.T) {
	const tenth = "root.a.capacity=10 root.b.capacity=90 "
	for _, c := range []struct {
		settings    string
		holds       []capacity.Resource
		limit, most int64
		binding     diagnose.Term
		advice      string
	}{
		{"", []capacity.Resource{{}}, 100, 100, diagnose.Maximum, "its user limit allows all of"},
		{"minimum-user-limit-percent=25", []capacity.Resource{{}, {}}, 25, 100, diagnose.UserMinimum, "raise yarn.scheduler.capacity.root.a.minimum-user-limit-percent."},
		{"minimum-user-limit-percent=25", []capacity.Resource{of(40, 1), of(40, 1)}, 41, 100, diagnose.EvenShare, "rises with their usage"},
		{"minimum-user-limit-percent=25 root.user-settings.u.weight=2", []capacity.Resource{{}, {}}, 50, 100,
			diagnose.UserMinimum, "at a weight of 2"},
		{"root.user-settings.u.weight=0", []capacity.Resource{{}}, 0, 0, diagnose.UserFactor, "weight of 0"},
		{tenth, []capacity.Resource{{}}, 10, 10, diagnose.UserFactor, "user-limit-factor to 10 to fill the cluster"},
		{tenth + "minimum-user-limit-percent=50", []capacity.Resource{{}}, 5, 10, diagnose.UserMinimum,
			"stays ahead of it. Further up, user-limit-factor will"},
		{tenth + "root.a.maximum-capacity=50", []capacity.Resource{{}}, 10, 10, diagnose.UserFactor, "to 5 to reach the queue's maximum"},
		{tenth + "root.a.maximum-capacity=50 user-limit-factor=8", []capacity.Resource{of(50, 1)}, 51, 50, diagnose.Maximum, "user-limit-factor to 10."},
		{tenth + "root.maximum-capacity=50 user-limit-factor=-1", []capacity.Resource{of(50, 1)}, 50, 50, diagnose.Maximum, "Raise yarn.scheduler.capacity.root.maximum-capacity."},
		{"root.a.capacity=[memory=20Gi] root.a.maximum-capacity=[memory=20Gi]", []capacity.Resource{{}}, 20, 20, diagnose.Maximum, "root.a.maximum-capacity."},
	} {
		u := ask(t, c.settings, c.holds...)[0]
		if u.Limit.MemoryMB != c.limit<<10 || u.Most.MemoryMB != c.most<<10 || u.Binding != c.binding || !strings.Contains(strings.Join(u.Advice, " "), c.advice) {
			t.Errorf("%s: got %+v", c.settings, u)
		}
	}
}

func TestTheAdvisedFactorFillsTheCluster(t *testing.T) {
	advised := regexp.MustCompile(`Set (\S+) to (\S+) to fill`)
	for _, split := range []string{"90 10", "70 30", "33 67", "7.5 92.5", "0.1 99.9"} {
		for _, more := range []string{"", dominant, " minimum-user-limit-percent=25 root.user-settings.u.weight=1.05"} {
			a, b, _ := strings.Cut(split, " ")
			keys := "root.a.capacity=" + a + " root.b.capacity=" + b + more
			match := advised.FindStringSubmatch(strings.Join(ask(t, keys, capacity.Resource{})[0].Advice, " "))
			if match == nil {
				t.Fatalf("%s: no factor is advised", keys)
			}
			if u := ask(t, keys+" "+match[1]+"="+match[2], of(99, 99))[0]; u.Headroom.MemoryMB != 1024 || u.Most.MemoryMB != 100<<10 {
				t.Errorf("%s: with a factor of %s, got %+v", keys, match[2], u)
			}
		}
	}
}

// A value of 29 would raise the limit of the two other users by one minimum allocation, and leave ann stuck.
func TestOneScreenAdvisesOneValue(t *testing.T) {
	in := Inquiry{
		Question: Question{Queue: "a", Users: []User{{"ann", of(30, 0), true}, {"bob", of(5, 0), true}, {"cy", of(5, 0), true}}},
		Configs:  []string{"testdata/cases/two-advices.txt"}, Nodes: []Batch{{"", 4, of(25, 25)}},
	}
	text := textOf(t, diagnosed(t, in))
	advised := regexp.MustCompile(`minimum-user-limit-percent to (\d+)`).FindAllStringSubmatch(text, -1)
	if len(advised) != 2 || advised[0][1] != "59" || advised[1][1] != "59" {
		t.Errorf("want 59 in the finding and under the table:\n%s", text)
	}
}

var origins = map[diagnose.Term]string{
	diagnose.EvenShare: "an even share", diagnose.UserMinimum: "a minimum-user-limit-percent",
	diagnose.UserFactor: "a user-limit-factor", diagnose.Maximum: "the queue's maximum",
}

// expectAgreement compares a user's finding with its row of the table, and reports whether it is user-limit.
func expectAgreement(t *testing.T, report *Report, f diagnose.Finding) bool {
	t.Helper()
	users := report.users[f.Partition]
	u := users.Rows[slices.IndexFunc(users.Rows, func(u diagnose.UserRow) bool { return u.Name == f.User })]
	advice := strings.Join(u.Advice, " ")
	promises := strings.Contains(advice, "To allow one more container")
	isLastLimit := f.Next == diagnose.None || f.Next == diagnose.WaitsBehind // The table speaks only of limits.
	switch {
	case promises != (f.Cause == diagnose.UserLimit && len(f.Changes) > 0 && isLastLimit):
		t.Errorf("the table says %q beside %+v", advice, f)
	case f.Cause == diagnose.None && (users.Obstacle != "" || strings.Contains(advice, "To lift it, set")):
		t.Errorf("the table says %q and %q beside %+v", users.Obstacle, advice, f)
	case f.Cause == diagnose.UserLimit:
		expectText(t, f.Reason, display.Count(u.Limit.MemoryMB)+" MB", "The limit is "+origins[u.Binding])
		expectText(t, advice, "!stays ahead of it")
		for _, change := range f.Changes {
			expectText(t, advice, strings.Replace(change, "=", " to ", 1))
		}
		if match := reaching.FindStringSubmatch(strings.Join(f.Advice, " ")); match != nil && len(f.Changes) == 1 {
			expectText(t, advice, "user-limit-factor to "+match[1]+" to ")
		}
	}
	return f.Cause == diagnose.UserLimit
}

var reaching = regexp.MustCompile(`A factor of (\S+) lets`)

func TestTheTableAgreesWithTheFindings(t *testing.T) {
	limited := 0
	for seed := range uint64(400) {
		g := tangle{Rand: rand.New(rand.NewPCG(seed, 21))}
		in := g.inquiry(t)
		in.Submit = nil
		if seed%4 == 0 { // The cluster's size is given in memory alone.
			in.Nodes[0].Size.VCores = 0
		}
		report := diagnosed(t, in)
		for _, f := range report.findings {
			if expectAgreement(t, report, f) {
				limited++
			}
		}
	}
	for _, s := range sampleOfStuck(t) {
		if s.Cause != "user-limit" && s.Cause != "none" {
			continue
		}
		var files []string
		for name, text := range s.Answers {
			files = append(files, name, text)
		}
		report := diagnosed(t, Inquiry{States: []string{write(t, files...)}, Question: Question{Queue: s.Flags.Queue}})
		for _, f := range report.findings {
			if f.Application == s.Application && report.users != nil && expectAgreement(t, report, f) {
				limited++
			}
		}
	}
	if limited < 30 {
		t.Errorf("only %d users were at their limit", limited)
	}
}

// Raising the maximums that the table names lets the queue have the whole cluster, and none of them can be spared.
func TestTheTableNamesTheMaximumsThatRestrict(t *testing.T) {
	named, tried := regexp.MustCompile(`yarn\S+maximum-capacity`), 0
	for seed := range uint64(150) {
		g := tangle{Rand: rand.New(rand.NewPCG(seed, 22))}
		in := overlaid(t, g.inquiry(t), "root.user-settings.ann.weight=1")
		keys := named.FindAllString(strings.Join(diagnosed(t, in).users[""].Rows[0].Advice, " "), -1)
		whole := "=100"
		if slices.Contains(g.lines, "root.p.capacity=[memory=30Gi,vcores=30]") {
			whole = "=[memory=96Gi,vcores=96]"
		}
		for spared := -1; spared < len(keys); spared++ {
			var lines []string
			for i, key := range keys {
				if i != spared {
					lines = append(lines, key+whole)
				}
			}
			var ceiling capacity.Resource // It stays zero if Hadoop refuses an amount above the parent's.
			if report, err := Diagnose(t.Context(), new(capacity.Types), overlaid(t, in, lines...)); err == nil {
				ceiling = report.users[""].Ceiling
			}
			if isWhole := ceiling.MemoryMB == 96<<10 && ceiling.VCores%96 == 0; isWhole != (spared < 0) {
				t.Errorf("seed %d: of %q, raising %q gives a maximum of %v\n%q", seed, keys, lines, ceiling, g.lines)
			}
		}
		tried += len(keys)
	}
	if tried < 30 {
		t.Errorf("only %d maximums were named", tried)
	}
}
