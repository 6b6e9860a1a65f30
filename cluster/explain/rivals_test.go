package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

func TestTheRoomGoesToWhoeverTheSchedulerServesFirst(t *testing.T) {
	takesAll := submitting(asking(configured("first-job-takes-all.txt"), "", User{"ann", of(32, 0), true}), "bob", "")
	takesAll.Masters = []Batch{{"ann", 1, of(1, 0)}}
	content := takesAll
	content.Users = []User{{"ann", of(32, 0), false}}
	filled := asking(configured("masters-fill-the-cluster.txt"), "", User{"ann", of(16, 0), true})
	filled.Nodes, filled.Masters = []Batch{{"", 2, of(8, 8)}}, []Batch{{"ann", 8, of(2, 0)}}
	oneTask := filled
	oneTask.Masters = []Batch{{"ann", 7, of(2, 0)}}
	expectAll(t,
		want("the first job takes all", takesAll, "waits-behind: a new application of bob", "beginning with ann",
			"minimum-user-limit-percent to 50.", "the room of the first task that ends", "A new node of 8,192 MB would go to others"),
		want("with the advice", overlaid(t, takesAll, "root.default.minimum-user-limit-percent=50"),
			"!waits-behind: a new", "partition-full: a new application of bob"),
		want("it asks for no more", content, "!waits-behind", "Add a node of at least 1,024 MB"),
		want("masters", filled, "masters-deadlock: ann", "nothing will ever end", "Kill some", "maximum-am-resource-percent to 0.5"),
		want("a task runs", oneTask, "!masters-deadlock", "partition-full: ann"),
		want("a sibling", served("held-back-for-a-sibling"), "waits-behind: application_1798784630623_0002 of bob",
			"held back for application_1798784630623_0001 of ann in root.a", "partition-full: application_1798784630623_0001"),
		want("narrowed", asking(served("held-back-for-a-sibling"), "b"), "held back for application_1798784630623_0001"),
		want("its own leaf", served("behind-fifo-3.5.0"), "waits-behind: application_1798785163429_0002 of bob",
			"It is behind application_1798785163429_0001 of ann", "queue-maximum: application_1798785163429_0001"),
	)
}

func TestAJobThatIsOnlySlowIsToldItsPace(t *testing.T) {
	alone := asking(configured("first-job-takes-all.txt"), "", User{Name: "ann", Asks: true})
	expectAll(t,
		want("on heartbeats", on(settings.Release{3, 3, 6}, alone),
			"It is only slow", "at least 8 heartbeats of each node", "maximum-offswitch-assignments sets that pace"),
		want("asynchronous", alone, "!only slow"),
	)
}

func TestPreemptionIsAdvisedOnlyWhereItFreesTheRoom(t *testing.T) {
	in := Inquiry{Nodes: []Batch{{"", 4, of(8, 8)}}, Used: []Batch{{"a", 1, of(32, 0)}}}
	in = overlaid(t, asking(in, "b", User{Name: "bob", Asks: true}), "root.queues=a,b", "root.a.capacity=25", "root.b.capacity=75")
	expectAll(t,
		want("off", in, "Preemption between queues would help"),
		want("on", overlaid(t, in, settings.PreemptionKey+"=true"), "is on, and should make room"),
		want("each run of the monitor may take less than a container",
			overlaid(t, in, settings.PreemptionKey+"=true", settings.PerRoundKey+"=0.01"), "gets it nothing"),
	)
}

func TestALiftedLimitIsSaidToHelpOnlyIfTheRoomThenComes(t *testing.T) {
	in := Inquiry{Nodes: []Batch{{"", 4, of(8, 8)}}}
	in = asking(in, "a", User{"ann", of(8, 0), true}, User{"bob", of(8, 0), true})
	in = overlaid(t, in, "root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50", "root.a.maximum-capacity=50")
	for user, next := range map[string]diagnose.Cause{"ann": diagnose.None, "bob": diagnose.WaitsBehind} {
		if f := findingFor(t, in, "", user); f.Cause != diagnose.QueueMaximum || f.Next != next {
			t.Errorf("got %+v, want %v next", f, next)
		}
	}
	expectAll(t,
		want("FIFO", in, "Then it would wait behind ann", "Then nothing else that was checked", "!others may get"),
		want("with the advice", overlaid(t, in, "root.a.maximum-capacity=54"), "waits-behind: bob", "none: ann"),
	)
}

// The parent is at its 14 GiB. One node has 1 GiB free, so Hadoop may reserve that one before it finds the other.
func TestAParentsMaximumInALabelCoversTheReservationsThatComeFirst(t *testing.T) {
	stuck := func(label string, usedMB ...int) Inquiry {
		var nodes []string
		for i, used := range usedMB {
			nodes = append(nodes, fmt.Sprintf(`{"id": "n%d", "state": "RUNNING", "nodeLabels": [%q], "usedMemoryMB": %d,
				"availMemoryMB": %d, "usedVirtualCores": 1, "availableVirtualCores": 9}`, i, label, used, 10240-used))
		}
		apps := fmt.Sprintf(`{"apps": {"app": [{"id": "application_1_1", "user": "ann", "queue": "root.p.a", "state": "RUNNING",
			"allocatedMB": 14336, "allocatedVCores": 2, "appNodeLabelExpression": %[1]q, "amNodeLabelExpression": %[1]q,
			"resourceRequests": [{"resourceName": "*", "numContainers": 9, "nodeLabelExpression": %[1]q,
			"capability": {"memory": 2048, "vCores": 1}}]}]}}`, label)
		in := Inquiry{States: []string{write(t, "nodes.json", `{"nodes": {"node": [`+strings.Join(nodes, ",")+`]}}`, "apps.json", apps)}}
		const gpu = ".accessible-node-labels.gpu."
		return overlaid(t, in, "root.queues=p", "root.p.queues=a", "root.p.capacity=100", "root.p.a.capacity=100",
			"root.p"+gpu+"capacity=100", "root.p.a"+gpu+"capacity=100", "root.p"+gpu+"maximum-capacity=71", "root.p.maximum-capacity=71")
	}
	expectAll(t,
		want("a gap", stuck("gpu", 9216, 5120), "gpu.maximum-capacity to 9", "room for 1 reservation"),
		want("no gap", stuck("gpu", 7168, 7168), "gpu.maximum-capacity to 8", "!reservation"),
		want("no label", stuck("", 9216, 5120), "p.maximum-capacity to 8", "!reservation"),
	)
}
