package explain

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
)

func mb(memory int64) capacity.Resource { return capacity.Resource{MemoryMB: memory} }

func cluster(gb int64) map[string]capacity.Resource {
	return map[string]capacity.Resource{"": of(gb, 100)}
}

// asks returns a question about ann, who holds the given amount in a queue and wants more.
func asks(gb int64, queue string, holds capacity.Resource) Question {
	return Question{Totals: cluster(gb), Queue: queue, Users: []User{{"ann", holds, true}}}
}

// expectText requires each wanted text, and the absence of each that starts with "!".
func expectText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(got), " ")
	for _, want := range wanted {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(flat, text) == unwanted {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

// The answers are those of Hadoop 3.5.0's scheduler.
func TestStuckCases(t *testing.T) {
	submits := func(gb int64, queue string, running int, master int64) Inquiry {
		return Inquiry{
			Question: Question{Totals: cluster(gb), Queue: queue},
			Masters:  []Batch{{"ann", running, mb(master)}}, Submit: []Batch{{"ann", 1, mb(master)}},
		}
	}
	inLabel := submits(48, "", 1, 6784)
	inLabel.Totals["CORE"] = of(24, 8)
	tooLarge := asks(64, "", mb(0))
	tooLarge.Container = mb(8196)
	executors := Question{Users: []User{{"ann", mb(2 * 20275), true}}, Container: mb(20275)}
	pair := asks(1000, "dev", of(120, 0))
	pair.Users = append(pair.Users, User{"bob", of(120, 0), true})

	for file, c := range map[string]struct {
		in   Inquiry
		want []string
	}{
		"am-limit-queue.txt": {submits(110, "", 4, 2560),
			[]string{"queue-am-limit: a new", "10,240 MB of the 11,264 MB"}},
		"am-limit-in-label.txt": {inLabel, []string{"queue-am-limit:", "6,784 MB of the 12,288 MB", "CORE.maximum-am"}},
		"other-queue-holds-cluster.txt": {
			Inquiry{Question: asks(20, "a", of(5, 0)), Used: []Batch{{"b", 1, of(15, 0)}}},
			[]string{"partition-full:", "Preemption between queues would help", "memory=10Gi (50%) memory=0 (0%)"},
		},
		"over-maximum-allocation.txt": {Inquiry{Question: tooLarge}, []string{"above-maximum-allocation:", "-mb to 9216"}},
		"one-executor-a-node.txt": {
			Inquiry{Question: executors, Nodes: []Batch{{"", 2, of(36, 8)}}},
			[]string{"fits-no-node:", "Ask for at most 16,384 MB"},
		},
		"no-nodes.txt":             {Inquiry{Question: asks(0, "", mb(0))}, []string{"no-nodes:"}},
		"maximum-applications.txt": {submits(200, "launcher", 5, 1024), []string{"maximum-applications:", "accepts 5"}},
		"auto-created-v2.txt": {
			Inquiry{Question: asks(100, "root.users.ann", of(40, 0))},
			[]string{"queue-maximum:", "leaf-template.maximum-capacity to 42", "1w memory=75Gi,", "(40%) 100 -1"},
		},
		"capacity-vector.txt": {
			Inquiry{Question: Question{Totals: cluster(100)}},
			[]string{"[memory=50%,vcores=1w] memory=40Gi,vcores=20", "3w memory=40Gi,vcores=60", "!not model"},
		},
		"advice-raise-mulp-past-100.txt": {
			Inquiry{Question: asks(100, "a", of(10, 0))},
			[]string{"none:", "limit of 20,480 MB. The limit is a user-limit-factor", "!a.minimum-user", "!percent binds"},
		},
		"misspelt-keys.txt": {
			Inquiry{Question: Question{Totals: cluster(100)}},
			[]string{"root.etl.user-limit-factor?", "root.etl.maximum-capacity?"},
		},
		"vcores-ignored.txt": {
			Inquiry{Question: Question{
				Totals: map[string]capacity.Resource{"": of(64, 8)}, Users: []User{{"ann", of(16, 16), true}},
			}},
			[]string{"16 vcores of 8, because the default calculator ignores vcores"},
		},
		"false-cannot-all-be-met.txt": {Inquiry{Question: pair}, []string{"!cannot all be met", "!user-limit: "}},
		"percent-then-absolute-at-root.txt": {
			Inquiry{Question: Question{Totals: cluster(1000)}},
			[]string{"root.default 100% memory=1000Gi", "] memory=600Gi", "overlooks the mix"},
		},
		"small-scheduler-dump.json": {Inquiry{}, []string{"user-limit: ann", "53,248 MB against a limit of 51,200 MB"}},
		"docker.env": {
			Inquiry{Question: Question{Totals: cluster(100)}}, []string{"allocation: memory=512,", "root.b 70%"},
		},
		"no-nodes.txt dataproc.json": {Inquiry{Question: Question{Totals: cluster(1)}}, []string{"Calculator: dominant"}},
	} {
		t.Run(file, func(t *testing.T) {
			for name := range strings.FieldsSeq(file) {
				c.in.Configs = append(c.in.Configs, "testdata/cases/"+name)
			}
			expectText(t, textOf(t, diagnosed(t, c.in)), c.want...)
		})
	}
}

// causesOf lists each finding as the end of its application's id, or its user, and its cause.
func causesOf(report *Report) string {
	var causes []string
	for _, f := range report.findings {
		name := strings.TrimLeft(f.Application[strings.LastIndex(f.Application, "_")+1:], "0")
		if name == "" {
			name = f.User
		}
		causes = append(causes, fmt.Sprint(name, " ", f.Cause))
	}
	return strings.Join(causes, ", ")
}

// Each folder has what a real ResourceManager 3.5.0 served.
func TestServedCases(t *testing.T) {
	for folder, c := range map[string]struct {
		causes, byUser string
		text           []string
	}{
		"user-limit": {"1 user-limit, 3 user-limit", "alice user-limit",
			[]string{"0.5 times the queue's guarantee of 40,960"}},
		"am-limit": {
			"3 queue-am-limit, 5 user-am-limit", "carol queue-am-limit, dave user-am-limit",
			[]string{"of the 4,096 MB", "of the 6,144 MB", "may use 10,240 MB"},
		},
		"auto-created": {
			"1 user-limit, 3 queue-maximum", "alice user-limit, carol queue-maximum",
			[]string{"limit of 24,576 MB", "maximum of 30,720 MB", "v2.leaf-template.maximum-capacity to 31"},
		},
		"preemption": {
			"2 partition-full", "bob partition-full",
			[]string{"root.a holds 45,056 MB against a guarantee of 40,960 MB", "Preemption between queues stops there"},
		},
	} {
		t.Run(folder, func(t *testing.T) {
			path := "testdata/rest/" + folder + "/"
			report := diagnosed(t, Inquiry{States: []string{path}})
			expectText(t, textOf(t, report), append(c.text, "!in force, which is used", "!no effect")...)
			for want, inquiries := range map[string][]Inquiry{
				c.causes: {
					{States: []string{path}},
					{States: []string{path + "scheduler.json", path + "apps.json"}},
					{States: []string{path}, Configs: []string{path + "capacity-scheduler.xml"}},
				},
				c.byUser: {{States: []string{path + "scheduler.json"}}},
			} {
				for _, in := range inquiries {
					if got := causesOf(diagnosed(t, in)); got != want {
						t.Errorf("%v: got %s, want %s", in.States, got, want)
					}
				}
			}
		})
	}
}

func TestApplicationsAndNodesStandInForTheScheduler(t *testing.T) {
	for folder, want := range map[string]string{
		"user-limit": "1 user-limit, 3 user-limit", "am-limit": "3 queue-am-limit, 5 user-am-limit",
		"auto-created": "1 user-limit, 3 queue-maximum", "preemption": "2 partition-full",
	} {
		path := "testdata/rest/" + folder + "/"
		in := Inquiry{States: []string{path + "apps.json", path + "nodes.json", path + "capacity-scheduler.xml"}}
		if got := causesOf(diagnosed(t, in)); got != want {
			t.Errorf("%s: got %s, want %s", folder, got, want)
		}
	}
}

func TestAServedStateCanBeAskedAbout(t *testing.T) {
	const path = "testdata/rest/am-limit"
	served := Inquiry{States: []string{path}}
	with := func(change func(*Inquiry)) Inquiry {
		in := served
		change(&in)
		return in
	}
	named := func(user string) []User { return []User{{user, mb(0), true}} }
	for _, c := range []struct {
		in   Inquiry
		want string
	}{
		{with(func(in *Inquiry) { in.Queue = "b" }), "5 user-am-limit"},
		{with(func(in *Inquiry) { in.Users = named("dave") }), "5 user-am-limit"},
		{with(func(in *Inquiry) { in.Queue, in.Users = "a", named("carol") }), "3 queue-am-limit"},
		{with(func(in *Inquiry) { in.Queue, in.Submit = "b", []Batch{{"erin", 1, of(2, 1)}} }),
			"5 user-am-limit, new none"},
		{with(func(in *Inquiry) { in.Nodes = []Batch{{"", 8, of(25, 25)}} }), "3 none, 5 none"},
		{overlaid(t, served, "root.a.maximum-capacity=100"), "3 none, 5 user-am-limit"},
		{overlaid(t, served, "maximum-am-resource-percent=0.2"), "3 none, 5 none"},
		{overlaid(t, served, "root.a.state=STOPPED"), "3 queue-am-limit, 5 user-am-limit"},
	} {
		if got := causesOf(diagnosed(t, c.in)); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.in, got, c.want)
		}
	}
}

func TestAnApplicationThatWaitsOutsideTheScheduler(t *testing.T) {
	folder := write(t, "apps.json", `{"apps": {"app": [
		{"id": "a_1", "user": "ann", "queue": "a", "state": "NEW_SAVING"},
		{"id": "a_2", "user": "ann", "queue": "a", "state": "ACCEPTED", "allocatedMB": 1024},
		{"id": "a_3", "user": "ann", "queue": "c", "state": "FAILED", "diagnostics": "a_3 submitted to unknown queue: c"},
		{"id": "a_4", "user": "ann", "queue": "a", "state": "FAILED", "diagnostics": "exit code 1"},
		{"id": "a_5", "user": "ann", "queue": "a", "state": "FAILED", "diagnostics": "a is STOPPED. Cannot accept"}
		]}}`)
	report := diagnosed(t, Inquiry{States: []string{folder, amLimit + "scheduler.json"}})
	// The last two are users whose applications /scheduler counts, and this /apps lacks.
	if got := causesOf(report); got != "1 none, 2 none, 3 none, 5 queue-stopped, carol queue-am-limit, dave user-am-limit" {
		t.Errorf("got %s", got)
	}
	expectText(t, textOf(t, report), "not reached the scheduler", "not registered", "unknown queue", "Submit it again")
}

func TestAClusterGivenWithoutVCoresIsNotFull(t *testing.T) {
	in := Inquiry{Question: Question{Totals: map[string]capacity.Resource{"": of(100, 0)}, Queue: "a"}}
	in = overlaid(t, in, "root.queues=a", "root.a.capacity=100", strings.TrimSpace(dominant))
	expectText(t, textOf(t, diagnosed(t, in)), "none: anyone", "Not checked: vcores")
}

func TestWhatIsInForceWinsOverAnUnrefreshedFile(t *testing.T) {
	const path = "testdata/rest/user-limit/"
	text, err := os.ReadFile(path + "capacity-scheduler.xml")
	if err != nil {
		t.Fatal(err)
	}
	edited := write(t, "capacity-scheduler.xml", strings.ReplaceAll(string(text), ">0.5<", ">0.9<"))
	report := diagnosed(t, Inquiry{States: []string{path + "scheduler.json", path + "apps.json", edited}})
	expectText(t, textOf(t, report), "user-limit: ",
		"user-limit-factor is 0.9, but the ResourceManager has 0.5 in force")
}

func TestPublicDumps(t *testing.T) {
	const folder = "../../../shared/inputs/rest/"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public inputs are absent")
	}
	for file, want := range map[string][]string{
		"hadoop-cli-scheduler.json":      {"queue-am-limit: user2 in root.b.b1", "root.a.a1.a1a 85%", "of unknown size"},
		"hadoop-scheduler-labels.xml":    {"No findings", "root.a.a2 70%"},
		"hadoop-scheduler-per-user.json": {"no-nodes: user1 and user2 in root.b.b1", "root.a.a2 70%"},
	} {
		text := textOf(t, diagnosed(t, Inquiry{States: []string{folder + file}}))
		expectText(t, text, want...)
		if strings.Contains(text, "--partition =") {
			t.Errorf("%s: the default partition is taken for a label:\n%s", file, text)
		}
	}
}
