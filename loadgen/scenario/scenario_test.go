package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
)

func file(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func row(submit, processors, user, group int) string {
	return fmt.Sprintf("1 %d -1 60 %d -1 -1 -1 -1 -1 1 %d %d -1 -1 -1 -1 -1", submit, processors, user, group)
}

func queues(t *testing.T) []string {
	const root = "yarn.scheduler.capacity.root."
	return []string{file(t, root+"queues=a,b,none,stopped", root+"a.capacity=20", root+"a.maximum-capacity=20",
		root+"b.capacity=60",
		root+"none.capacity=0", root+"stopped.capacity=20", root+"stopped.state=STOPPED")}
}

func TestJobsFindTheirQueues(t *testing.T) {
	named := func(user, queue string) string {
		return fmt.Sprintf(`{"job.user": %q, "job.queue.name": %q, "job.tasks": [{"duration.ms": 1}]}`, user, queue)
	}
	swf := file(t, row(0, 1, 1, 1), row(0, 1, 2, 1), row(0, 1, 3, 2), row(0, 1, 1, 1), row(0, 1, 4, 2), row(0, 1, 5, 2))
	for _, c := range []struct {
		options    Options
		want, rule string
	}{
		{Options{Trace: swf}, "a b b a b a", "each user"},
		{Options{Trace: swf, ByGroup: true}, "a a b a b b", "each group"},
		{Options{Trace: file(t, named("x", "b"), named("x", "root.a"))}, "b a", "the queue that it names"},
		{Options{Trace: file(t, named("x", "b"), named("x", "stopped"), named("y", "other"))}, "b a b", "1 job named a running leaf, and 2 named another"},
	} {
		c.options.Configs, c.options.Cluster = queues(t), "memory=100Gi,vcores=100"
		s, description, err := Build(c.options)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, job := range s.Jobs {
			got = append(got, strings.TrimPrefix(s.Queues[s.Users[job.User].Queue].Path, "root."))
		}
		if strings.Join(got, " ") != c.want || !strings.Contains(description.QueueRule, c.rule) {
			t.Errorf("got %v by the rule %q, want %s by %q", got, description.QueueRule, c.want, c.rule)
		}
	}
}

func TestClusterIsCutIntoNodes(t *testing.T) {
	big := `{"job.tasks": [{"duration.ms": 1, "container.memory-mb": 30000}]}`
	for _, c := range []struct {
		trace, cluster string
		gib            []int64
	}{
		{"; MaxProcs: 32\n" + row(0, 1, 1, 1), "", []int64{10, 11, 11}},
		{row(0, 7, 1, 1) + "\n" + row(0, 21, 1, 1), "", []int64{10, 11}},
		{row(0, 1, 1, 1), "memory=4Gi", []int64{4}},
		{big, "memory=100Gi,vcores=100", []int64{33, 33, 34}},
		{big, "", []int64{31}},
		// The third job starts as the first ends, so at most 12 + 9 processors are held.
		{"User|Start|ElapsedRaw|NCPUS\na|0|10|12\nb|5|10|9\nc|10|10|11", "", []int64{10, 11}},
	} {
		s, _, err := Build(Options{Trace: file(t, c.trace), Cluster: c.cluster})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.EqualFunc(s.Nodes, c.gib, func(n capacity.Node,
			gib int64) bool {
			return n.Total.MemoryMB == gib*1024
		}) {
			t.Errorf("got %v, want nodes of %v GiB", s.Nodes, c.gib)
		}
	}
}

func TestSpeedupDividesEveryTimeFromTheFirstSubmission(t *testing.T) {
	s, _, err := Build(Options{Trace: file(t, row(1_700_000_020, 1, 1, 1), row(1_700_000_000, 1, 2, 1)), Speedup: 10})
	if err != nil || s.Jobs[0].Submit != 0 || s.Jobs[1].Submit != 2*time.Second ||
		s.Jobs[1].Tasks[0].Duration != 6*time.Second {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	sized := func(mb int) string {
		return file(t, fmt.Sprintf(`{"num.nodes": 2} {"job.tasks": [{"duration.ms": 1, "container.memory-mb": %d}]}`,
			mb))
	}
	for cause, options := range map[string]Options{
		"more processors than the cluster": {Trace: file(t, "; MaxProcs: 8", row(0, 9, 1, 1))},
		"larger than any node":             {Trace: sized(10241)},
		"exceeds the maximum of its queue": {Trace: sized(4096), Configs: queues(t)},
		"it holds none":                    {Trace: file(t, "; MaxProcs: 8")},
		"must hold the minimum allocation": {Cluster: "vcores=5"},
		"beyond the limit of 70 years":     {Trace: file(t, row(0, 1, 1, 1), row(1e9, 1, 1, 1)), Speedup: 0.001},
		"more containers than the limit": {Trace: file(t,
			`{"job.count": 1001, "job.tasks": [{"duration.ms": 1, "count": 1000000}]}`)},
		`did you mean "job.tasks"?`: {Trace: file(t, `{"job.start.ms": 0, "job.task": [{"duration.ms": 1}]}`)},
		"than the limit of 1000000000": {
			Trace: file(t, `{"am.type": "stream", "job.end.ms": 2000000000, "job.tasks": [{"duration.ms": 1}]}`),
		},
		"more containers at once": {
			Trace:   file(t, `{"job.count": 11, "job.tasks": [{"duration.ms": 1, "count": 1000000}]}`),
			Cluster: "memory=20Pi",
		},
	} {
		if _, _, err := Build(options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
