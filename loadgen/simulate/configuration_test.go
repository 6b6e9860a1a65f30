package simulate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/loadgen/scenario"
)

// slsJob has a master of 2 GiB, and tasks of one size.
func slsJob(user, queue string, submit, tasks, gib, seconds int) string {
	return fmt.Sprintf(`{"job.start.ms": %d, "job.user": %q, "job.queue.name": %q, "am.memory-mb": 2048,
		"job.tasks": [{"count": %d, "container.memory-mb": %d, "container.duration.ms": %d}]}`,
		submit*1000, user, queue, tasks, gib*1024, seconds*1000)
}

// onFourNodes has 32 GiB in all.
func onFourNodes(t *testing.T, jobs []string, configs ...[]string) metrics {
	nodes := `{"rack": "r", "nodes": [{"node": "a", "memory-mb": 8192}, {"node": "b", "memory-mb": 8192},
		{"node": "c", "memory-mb": 8192}, {"node": "d", "memory-mb": 8192}]}`
	options := scenario.Options{Trace: file(t, jobs...), NodesFile: file(t, nodes), Configs: slices.Concat(configs...)}
	return run(t, openLocking, build(t, options))
}

func TestTheLimitsOnApplicationsHold(t *testing.T) {
	burst := slices.Repeat([]string{slsJob("ann", "q", 0, 1, 1, 60)}, 10)
	for _, c := range []struct {
		setting            string
		finished, rejected int
		seconds            float64 // Heartbeats may add a little to this.
	}{
		{"maximum-am-resource-percent=1", 10, 0, 60},
		{"maximum-am-resource-percent=0.1", 10, 0, 300}, // 3.2 GiB rounds up to 4, which admits two. Hadoop takes 301 s.
		{"root.q.max-parallel-apps=4", 10, 0, 180},
		{"root.max-parallel-apps=5", 10, 0, 120},
		{"user.ann.max-parallel-apps=1", 10, 0, 600},
		{"user.ann.max-parallel-apps=0", 0, 0, 0},
		{"root.q.maximum-applications=7", 7, 3, 60},
		{"maximum-applications=6", 6, 4, 60},
	} {
		m := onFourNodes(t, burst, config(t, "root.queues=q", "root.q.capacity=100", "maximum-am-resource-percent=1"), config(t, c.setting))
		isOnTime := m.Seconds >= c.seconds && m.Seconds < c.seconds+3
		if m.RejectedJobs != c.rejected || m.Jobs+m.AbandonedJobs+m.RejectedJobs != 10 || m.Jobs != c.finished || !isOnTime {
			t.Errorf("%s: %d finished, %d abandoned and %d rejected in %v s", c.setting, m.Jobs, m.AbandonedJobs, m.RejectedJobs, m.Seconds)
		}
	}
}

func TestAQueueGetsItsGuaranteeBackByPreemption(t *testing.T) {
	jobs := []string{slsJob("ann", "batch", 0, 30, 1, 3600), slsJob("bob", "urgent", 60, 3, 1, 60)}
	queues := config(t, "root.queues=batch,urgent", "root.batch.capacity=25", "root.urgent.capacity=75", "root.batch.user-limit-factor=4")
	on := settings.PreemptionKey + "=true"
	for _, c := range []struct {
		name        string
		keys        []string
		least, most float64 // These bound bob's wait.
	}{
		{"off", nil, 3540, 3541},
		// A round chooses a fifth of the 2 GiB that the master lacks, which is one container, and kills it 15 s later.
		{"on", []string{on}, 30, 37},
		{"all at once", []string{on, "yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor=1"}, 15, 37},
		{"observed", []string{on, settings.ObserveKey + "=true"}, 3540, 3541},
		{"exempt", []string{on, settings.Prefix + "root.batch.disable_preemption=true"}, 3540, 3541},
		{"tolerated", []string{on, settings.DeadZoneKey + "=3"}, 3540, 3541},
	} {
		m := onFourNodes(t, jobs, queues, []string{file(t, append(c.keys, "yarn.acl.enable=false")...)})
		if wait := m.Queues[1].WaitP50; m.Queues[1].Path != "root.urgent" || wait < c.least || wait > c.most || m.Jobs != 2 {
			t.Errorf("%s: %+v, with %d preempted", c.name, m.Queues, m.Preempted)
		}
	}
}

func TestAJobsQueueIsCreatedOnDemand(t *testing.T) {
	jobs := []string{slsJob("ann", "root.users.ann", 0, 14, 1, 60), slsJob("bob", "users.bob", 0, 14, 1, 60)}
	m := onFourNodes(t, jobs, config(t, "root.queues=users", "root.users.capacity=100", "root.users.auto-create-child-queue.enabled=true",
		"root.users.leaf-queue-template.capacity=25", "root.users.leaf-queue-template.maximum-capacity=25"))
	// Each has 8 GiB, so six tasks run beside its master, in three waves.
	if len(m.Queues) != 2 || m.Queues[1].Path != "root.users.bob" || m.Seconds < 180 || m.Seconds > 183 {
		t.Errorf("%+v, in %v s", m.Queues, m.Seconds)
	}
}

// The tasks of the other queue end one at a time. Without a reservation they would take every gap for some minutes.
func TestALargeContainerIsNotStarved(t *testing.T) {
	var tasks []string
	for i := range 1000 {
		tasks = append(tasks, fmt.Sprintf(`{"container.duration.ms": %d}`, 10_000+i*7919%9_000))
	}
	jobs := []string{
		`{"job.user": "ann", "job.queue.name": "a", "job.tasks": [` + strings.Join(tasks, ",") + `]}`,
		strings.Replace(slsJob("bob", "b", 30, 1, 6, 1), "2048", "1024", 1),
	}
	m := onFourNodes(t, jobs, config(t, "root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50", "root.a.user-limit-factor=2"))
	if m.Jobs != 2 || m.Queues[1].TurnaroundP50 > 40 {
		t.Errorf("%+v", m.Queues)
	}
}

// Thirty applications each held one container of 4 GiB for the same ten minutes. Nodes of 10 GiB would hold only 24.
func TestADerivedClusterHoldsTheJobsAsTheyRan(t *testing.T) {
	var apps []string
	for i := range 30 {
		apps = append(apps, fmt.Sprintf(`{"id": "application_1_%d", "user": "u%d", "startedTime": 1700000000000,
			"launchTime": 1700000000000, "finishedTime": 1700000600000, "memorySeconds": 2457600, "vcoreSeconds": 600}`, i, i))
	}
	m := run(t, openLocking, build(t, scenario.Options{Trace: file(t, `{"apps": {"app": [`+strings.Join(apps, ",")+`]}}`)}))
	if m.Jobs != 30 || m.WaitP99 > 1 {
		t.Errorf("%d jobs finished, and one waited %v s", m.Jobs, m.WaitP99)
	}
}
