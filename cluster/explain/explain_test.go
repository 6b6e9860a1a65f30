package explain

import (
	"regexp"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
)

const dominant = " resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"

func of(gb, vcores int64) capacity.Resource {
	return capacity.Resource{MemoryMB: gb << 10, VCores: vcores}
}

// ask explains root.a in a cluster of 100 GB and 100 vcores. Users ask, and are
// named u, v and so on.
func ask(t *testing.T, settings string, holds ...capacity.Resource) []standing {
	t.Helper()
	properties := map[string]string{}
	for _, setting := range strings.Fields("root.queues=a,b root.a.capacity=100 " + settings) {
		key, value, _ := strings.Cut(setting, "=")
		properties[keyPrefix+strings.TrimPrefix(key, keyPrefix)] = value
	}
	tree, _, err := config.FromProperties(new(capacity.Types), "test", properties)
	if err != nil {
		t.Fatal(err)
	}
	q := Question{Totals: map[string]capacity.Resource{"": of(100, 100)}, Queue: "a"}
	for i, held := range holds {
		q.Users = append(q.Users, User{string(rune('u' + i)), held, true})
	}
	report, err := Explain(tree, nil, q)
	if err != nil {
		t.Fatal(err)
	}
	return report.limits[""]
}

func TestBindingTerm(t *testing.T) {
	const tenth = "root.a.capacity=10 root.b.capacity=90 "
	for _, c := range []struct {
		settings    string
		holds       []capacity.Resource
		limit, most int64
		binding     term
		advice      string
	}{
		{"", []capacity.Resource{{}}, 100, 100, queueMaximum, "its user limit allows all of"},
		{"minimum-user-limit-percent=25", []capacity.Resource{{}, {}}, 25, 100, userMinimum, "u.weight (at most 4)"},
		{"minimum-user-limit-percent=25", []capacity.Resource{of(40, 1), of(40, 1)}, 41, 100, evenShare, "percent to 42 or more"},
		{"minimum-user-limit-percent=25 root.user-settings.u.weight=2", []capacity.Resource{{}, {}}, 50, 100,
			userMinimum, "no percentage above 50"},
		{"root.user-settings.u.weight=0", []capacity.Resource{{}}, 0, 0, userFactor, "weight of 0"},
		{tenth, []capacity.Resource{{}}, 10, 10, userFactor, "user-limit-factor to 10 to fill the cluster"},
		{tenth + "minimum-user-limit-percent=50", []capacity.Resource{{}}, 5, 10, userMinimum,
			"stays ahead of it. Further up, user-limit-factor will"},
		{tenth + "root.a.maximum-capacity=50", []capacity.Resource{{}}, 10, 10, userFactor, "to 5 to reach the queue's maximum"},
		{tenth + "root.a.maximum-capacity=50 user-limit-factor=8", []capacity.Resource{of(50, 1)}, 51, 50, queueMaximum, "user-limit-factor to 10."},
		{tenth + "root.maximum-capacity=50 user-limit-factor=-1", []capacity.Resource{of(50, 1)}, 50, 50, queueMaximum, "Raise yarn.scheduler.capacity.root.maximum-capacity."},
		{"root.a.capacity=[memory=20Gi] root.a.maximum-capacity=[memory=20Gi]", []capacity.Resource{{}}, 20, 20, queueMaximum, "root.a.maximum-capacity."},
	} {
		u := ask(t, c.settings, c.holds...)[0]
		if u.activeLimit.MemoryMB != c.limit<<10 || u.most.MemoryMB != c.most<<10 || u.binding != c.binding || !strings.Contains(strings.Join(u.advice, " "), c.advice) {
			t.Errorf("%s: got %+v", c.settings, u)
		}
	}
}

func TestTheAdvisedFactorFillsTheCluster(t *testing.T) {
	advised := regexp.MustCompile(`Set (\S+) to (\S+) to fill`)
	for _, split := range []string{"90 10", "70 30", "33 67", "7.5 92.5", "0.1 99.9"} {
		for _, more := range []string{"", dominant, " minimum-user-limit-percent=25 root.user-settings.u.weight=1.05"} {
			a, b, _ := strings.Cut(split, " ")
			settings := "root.a.capacity=" + a + " root.b.capacity=" + b + more
			match := advised.FindStringSubmatch(strings.Join(ask(t, settings, capacity.Resource{})[0].advice, " "))
			if match == nil {
				t.Fatalf("%s: no factor is advised", settings)
			}
			if u := ask(t, settings+" "+match[1]+"="+match[2], of(99, 99))[0]; u.headroom.MemoryMB != 1024 || u.most.MemoryMB != 100<<10 {
				t.Errorf("%s: with a factor of %s, got %+v", settings, match[2], u)
			}
		}
	}
}
