package simulate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/loadgen/scenario"
)

// recordedOutcomes has what Hadoop 3.5.0 made of the traces from seed 0 on, as oracle_test.go records it.
const recordedOutcomes = "testdata/hadoop_outcomes.jsonl"

// A schedule that is not Hadoop's to the millisecond mostly has another cause for each trace. So the count of those
// that are the same falls if any one of the scheduler's rules is changed, even where the figures stay close.
func TestTheRecordedTracesEndAsTheyDidInHadoop(t *testing.T) {
	outcomes, err := os.ReadFile(recordedOutcomes)
	if err != nil {
		t.Fatal(err)
	}
	if same := expectAgreement(t, outcomes, 0, 150); same < 121 {
		t.Errorf("only %d traces have Hadoop's very figures", same)
	}
}

// expectAgreement compares the simulator with Hadoop's outcomes of some traces. It returns how many have the same
// figures to a hundredth of a percent.
func expectAgreement(t *testing.T, lines []byte, first, count int) (same int) {
	t.Helper()
	outcomes, agreed, kills := json.NewDecoder(bytes.NewReader(lines)), 0, 0
	for seed := first; seed < first+count; seed++ {
		var inHadoop struct {
			Ends  []int
			Kills int
		}
		if err := outcomes.Decode(&inHadoop); err != nil {
			t.Fatal(err)
		}
		trace := generateTrace(seed)
		simulated := run(t, openLocking, build(t, trace.options(t)))
		ofEnd, ofMedian := trace.errors(simulated, inHadoop.Ends)
		agrees := ofEnd <= 0.02 && ofMedian <= 0.15
		if agrees {
			agreed++
		}
		if max(ofEnd, ofMedian) < 1e-4 {
			same++
		}
		kills += inHadoop.Kills
		t.Logf("trace %d agrees: %v. The last end is off by %.1f%%, and the worst median by %.1f%%; %d kills against Hadoop's %d",
			seed, agrees, 100*ofEnd, 100*ofMedian, simulated.Preempted, inHadoop.Kills)
	}
	t.Logf("%d of %d agree, and %d have the same figures", agreed, count, same)
	if agreed*10 < count*9 || kills == 0 {
		t.Errorf("only %d of %d agree, with %d kills in Hadoop", agreed, count, kills)
	}
	return same
}

// realTrace is a line for TraceOracle.java.
type realTrace struct {
	Settings map[string]string `json:"settings"`
	Nodes    []realSize        `json:"nodes"`
	Jobs     []realJob         `json:"jobs"`
}

type realSize struct {
	Memory int `json:"memory"`
	VCores int `json:"vcores"`
}

type realJob struct {
	Submit   int      `json:"submit"`
	User     string   `json:"user"`
	Queue    string   `json:"queue"`
	Master   realSize `json:"master"`
	Task     realSize `json:"task"`
	Tasks    int      `json:"tasks"`
	Duration int      `json:"duration"`
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// generateQueues returns the keys of a tree of two levels, and its leaves.
func generateQueues(r *rand.Rand) (keys map[string]string, leaves []string) {
	keys = map[string]string{}
	set := func(path, setting string, value any) { keys[settings.Prefix+path+"."+setting] = fmt.Sprint(value) }
	var divide func(parent string)
	divide = func(parent string) {
		shares := oneOf(r, []int{50, 50}, []int{75, 25}, []int{20, 30, 50}, []int{60, 40})
		// Hadoop's preemption can throw if two queues have one last name.
		stem := strings.TrimPrefix(parent[len("root"):], ".")
		names := []string{stem + "a", stem + "b", stem + "c"}[:len(shares)]
		set(parent, "queues", strings.Join(names, ","))
		for i, share := range shares {
			path := parent + "." + names[i]
			set(path, "capacity", share)
			set(path, "maximum-capacity", oneOf(r, 100, 100, 80))
			set(path, "max-parallel-apps", oneOf(r, 1000, 1000, 1000, 3))
			if parent == "root" && r.IntN(4) == 0 {
				divide(path)
				continue
			}
			leaves = append(leaves, path)
			set(path, "minimum-user-limit-percent", oneOf(r, 100, 50, 25))
			set(path, "user-limit-factor", oneOf(r, 1, 2, 4))
			set(path, "maximum-am-resource-percent", oneOf(r, 0.1, 0.1, 0.2))
			set(path, "ordering-policy", oneOf(r, "fifo", "fifo", "fair"))
			set(path, "disable_preemption", r.IntN(8) == 0)
		}
	}
	divide("root")
	return keys, leaves
}

// generateTrace has 60 jobs come in 20 minutes, with enough work to keep the cluster between half and fully busy.
func generateTrace(seed int) (trace realTrace) {
	r := rand.New(rand.NewPCG(uint64(seed), 29))
	keys, leaves := generateQueues(r)
	maps.Copy(keys, map[string]string{
		settings.Prefix + "resource-calculator": "org.apache.hadoop.yarn.util.resource." +
			oneOf(r, "Default", "Default", "Dominant") + "ResourceCalculator",
		settings.Prefix + "schedule-asynchronously.enable":                   "false",
		settings.Prefix + "per-node-heartbeat.maximum-offswitch-assignments": oneOf(r, "1", "100"),
		settings.Prefix + "user.max-parallel-apps":                           oneOf(r, "1000", "1000", "4"),
		settings.PreemptionKey:                                               oneOf(r, "true", "false"),
		settings.ClearsNodesKey:                                              oneOf(r, "true", "false"),
		settings.BalanceKey + "enabled":                                      oneOf(r, "true", "false", "false"),
		settings.BalanceKey + "max-wait-before-kill":                         "24000",
	})
	trace.Settings = keys
	trace.Nodes = slices.Repeat([]realSize{{16 * 1024, 16}}, 10+r.IntN(15))
	for range 60 {
		trace.Jobs = append(trace.Jobs, realJob{
			Submit: r.IntN(1_200_000), User: fmt.Sprint("u", r.IntN(5)), Queue: oneOf(r, leaves...),
			Master: realSize{oneOf(r, 1024, 2048), 1}, Task: realSize{oneOf(r, 1024, 1024, 2048, 4096), oneOf(r, 1, 1, 2)},
			Tasks: 1 + r.IntN(60), Duration: 20_000 + r.IntN(100_000),
		})
	}
	slices.SortFunc(trace.Jobs, func(a, b realJob) int { return a.Submit - b.Submit })
	for i := range slices.Backward(trace.Jobs) {
		trace.Jobs[i].Submit -= trace.Jobs[0].Submit
	}
	return trace
}

func (trace realTrace) options(t *testing.T) scenario.Options {
	var keys, nodes, jobs []string
	for key, value := range trace.Settings {
		keys = append(keys, key+"="+value)
	}
	for i, node := range trace.Nodes {
		nodes = append(nodes, fmt.Sprintf(`{"node": "127.0.0.1:%d", "memory-mb": %d, "vcores": %d}`, i+1, node.Memory, node.VCores))
	}
	for _, j := range trace.Jobs {
		jobs = append(jobs, fmt.Sprintf(`{"job.start.ms": %d, "job.user": %q, "job.queue.name": %q, "am.memory-mb": %d,
			"job.tasks": [{"count": %d, "container.duration.ms": %d, "container.memory-mb": %d, "container.vcores": %d}]}`,
			j.Submit, j.User, j.Queue, j.Master.Memory, j.Tasks, j.Duration, j.Task.Memory, j.Task.VCores))
	}
	return scenario.Options{
		Trace: file(t, jobs...), Configs: []string{file(t, keys...)},
		NodesFile: file(t, `{"rack": "r", "nodes": [`+strings.Join(nodes, ",")+`]}`),
	}
}

// errors compares the last end, and each queue's median turnaround.
func (trace realTrace) errors(simulated metrics, ends []int) (ofEnd, ofMedian float64) {
	off := func(got float64, millis int) float64 { return math.Abs(got*1000/float64(millis) - 1) }
	turnarounds := map[string][]int{}
	for i, job := range trace.Jobs {
		if ends[i] > 0 {
			turnarounds[job.Queue] = append(turnarounds[job.Queue], ends[i]-job.Submit)
		}
	}
	if len(turnarounds) != len(simulated.Queues) {
		return 1, 1
	}
	for _, q := range simulated.Queues {
		own := slices.Sorted(slices.Values(turnarounds[q.Path]))
		if len(own) != q.Jobs {
			return 1, 1
		}
		ofMedian = max(ofMedian, off(q.TurnaroundP50, own[(len(own)-1)/2]))
	}
	return off(simulated.Seconds, slices.Max(ends)), ofMedian
}
