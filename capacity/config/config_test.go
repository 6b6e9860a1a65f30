package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/cluster/settings"
)

var cluster = map[string]capacity.Resource{"": {MemoryMB: 100_000, VCores: 100}}

// summary gives each leaf as "path min-max MULP factor", with memory in MB.
func summary(tree *capacity.Tree) string {
	var lines []string
	for _, leaf := range tree.Leaves(cluster) {
		q, p := leaf.Queue, leaf.Queue.Partitions[""]
		lines = append(lines, fmt.Sprintf("%s %d-%d %v %v", strings.TrimPrefix(leaf.Path, "root."), p.Min.MemoryMB, p.Max.MemoryMB, q.MULP, q.Factor))
	}
	if tree.Calculator == capacity.DominantCalculator {
		return "dominant: " + strings.Join(lines, "; ")
	}
	return strings.Join(lines, "; ")
}

// expect compares a result with a summary, or with "error: " and part of a message.
func expect(t *testing.T, name string, tree *capacity.Tree, err error, want string) {
	t.Helper()
	switch cause, refused := strings.CutPrefix(want, "error: "); {
	case err != nil && (!refused || !strings.Contains(err.Error(), cause)):
		t.Errorf("%s:\n got error: %v\nwant %s", name, err, want)
	case err == nil && summary(tree) != want:
		t.Errorf("%s:\n got %s\nwant %s", name, summary(tree), want)
	}
}

// fromLines loads "key=value" items, separated by spaces or lines. A key that
// does not start with yarn. gets the scheduler's prefix.
func fromLines(lines string) (*capacity.Tree, []string, error) {
	properties := map[string]string{}
	for _, line := range strings.Fields(lines) {
		key, value, _ := strings.Cut(line, "=")
		if !strings.HasPrefix(key, "yarn.") {
			key = prefix + key
		}
		properties[key] = value
	}
	return FromProperties(new(capacity.Types), "test", properties)
}

const (
	prefix        = settings.Prefix
	mulpSetting   = "minimum-user-limit-percent"
	factorSetting = "user-limit-factor"
	tolerance     = 0.0005 // The sum of siblings' fractions may be off by this much.

	onlyA    = "root.queues=a root.a.capacity=100 "
	twoEmpty = "root.queues=a,b "
	dominant = "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator "
)

func quotaKey(path, label, setting string) string {
	return prefix + path + "." + settings.InLabel(label, setting)
}

func TestTreesAndRefusals(t *testing.T) {
	for lines, want := range map[string]string{
		twoEmpty + "root.a.capacity=3w root.b.capacity=1w root.b.maximum-capacity=50":                            "a 75000-100000 100 1; b 25000-50000 100 1",
		twoEmpty + "root.a.capacity=3w":                                                                          "a 100000-100000 100 1; b 0-100000 100 1",
		twoEmpty + "root.a.capacity=[memory=20Gi,vcores=2] root.a.maximum-capacity=[memory=30Gi]":                "a 20480-30720 100 1; b 0-100000 100 1",
		twoEmpty + "root.a.capacity=50.02 root.b.capacity=50f root.b.maximum-capacity=-1 root.c.capacity=70":     "a 50020-100000 100 1; b 50000-100000 100 1",
		twoEmpty + "root.allow-zero-capacity-sum=true":                                                           "a 0-100000 100 1; b 0-100000 100 1",
		onlyA + "root.capacity=7 root.a.maximum-capacity=25":                                                     "a 100000-25000 100 1",
		onlyA + dominant + "user-limit-factor=-1 minimum-user-limit-percent=5 root.user-limit-factor=9":          "dominant: a 100000-100000 5 -1",
		onlyA + "user-limit-factor=2 root.a.user-limit-factor=${x${y}} yarn.y=1":                                 "error: uses ${y}, which is not defined",
		onlyA + "root.a.user-limit-factor=${yarn.x${yarn.y}} yarn.y=1 yarn.x1=4":                                 "a 100000-100000 100 4",
		onlyA + "root.a.user-limit-factor=${env.HEADROOM_UNSET:-3}":                                              "a 100000-100000 100 3",
		onlyA + "root.a.user-limit-factor=${yarn.x} yarn.x=${yarn.y} yarn.y=${yarn.x}":                           "error: cycle",
		onlyA + "root.accessible-node-labels.x.maximum-capacity=-1 root.a.accessible-node-labels.x.capacity=100": "a 100000-100000 100 1",

		"root.capacity=100": "error: test: yarn.scheduler.capacity.root.queues is not set",
		twoEmpty + "root.a.capacity=50 root.b.capacity=50.06": "error: sum to 100.06, and must sum to 100:\n  yarn.scheduler.capacity.root.a.capacity = 50 (test)",
		twoEmpty: "error: sum to 0, and must sum to 100 as the parent has 100",
		onlyA + "root.gone.accessible-node-labels.x.capacity=100":              `error: sum to 0 for the label "x"`,
		twoEmpty + "root.a.capacity=100 root.b.queues=c root.b.c.capacity=100": "error: must sum to 0 as the parent has 0",
		twoEmpty + "root.a.capacity=100 root.b.capacity=1w":                    "error: siblings cannot mix",
		twoEmpty + "root.b.capacity=100 root.a.capacity=[memory=1]":            "error: siblings cannot mix",
		onlyA + "root.a.queues=b root.a.b.capacity=[memory=1]":                 "error: both absolute or both not",
		"root.queues=a root.a.capacity=[memory=2] root.a.queues=b root.a.b.capacity=[memory=1] " +
			"root.a.b.accessible-node-labels.x.capacity=[memory=1]": "error: the parent queue has no capacity for the label",
		onlyA + "root.a.accessible-node-labels.x.capacity=[memory=1]":                                                  "error: must both be absolute amounts",
		onlyA + "root.a.accessible-node-labels.x.maximum-capacity=-1":                                                  "error: must be from 0 to 100",
		"root.queues=a root.a.capacity=101":                                                                            "error: must be from 0 to 100",
		"root.queues=a root.a.capacity=NaN":                                                                            "error: must be a number",
		"root.queues=a root.a.capacity=99,5":                                                                           "error: must be a number",
		"root.queues=a root.a.capacity=10001w":                                                                         "error: from 0 to 10000",
		"root.queues=a root.a.capacity=[memory=1XB]":                                                                   "a 0-100000 100 1",
		"root.queues=a root.a.capacity=[memory=1":                                                                      "error: closing ]",
		"root.queues=a root.a.capacity=[memory=2] root.a.maximum-capacity=[memory=1]":                                  "error: more than the queue's maximum",
		"root.queues=a root.maximum-capacity=[memory=2] root.a.capacity=[memory=3]":                                    "error: more than the queue's maximum",
		"root.queues=a root.maximum-capacity=[memory=2] root.a.capacity=[memory=1] root.a.maximum-capacity=[memory=3]": "error: more than the parent's maximum",
		"root.queues=a root.a.capacity=[memory=2] root.a.queues=b root.a.b.capacity=[memory=3]":                        "error: sum to memory=3,vcores=0, more than the parent's memory=2",
		"root.queues=a,a":    "error: twice",
		"root.queues=a.b":    "error: without dots",
		"root.queues=a\x1bb": `error: "a\x1bb"`,
		onlyA + "root.state=STOPPED root.a.state=running": "error: parent queue is STOPPED",
		onlyA + "root.a.state=DRAINING":                   "error: RUNNING or STOPPED",
		onlyA + "root.reservable=true":                    "error: only a leaf",
		onlyA + "root.auto-create-child-queue.enabled=true root.a.auto-create-child-queue.enabled=true": "error: so is its parent's",
		onlyA + "root.a.accessible-node-labels=x root.a.queues=b root.a.b.accessible-node-labels=*":     "error: may use only",
		onlyA + "root.a.accessible-node-labels=x root.a.default-node-label-expression=y":                "error: not among",
		onlyA + "resource-calculator=Dominant":                                                          "error: DominantResourceCalculator",
		onlyA + "yarn.scheduler.minimum-allocation-mb=0":                                                "error: whole number from 1",
		onlyA + "user-limit-factor=-2":                                                                  "error: capacity.user-limit-factor is -2",
		onlyA + "root.user-settings.u.weight=1.5":                                                       "error: root.user-settings.u.weight is 1.5, and must be from 0 to 1 in root.a",
		onlyA + "root.a.user-settings.u.weight=-1 root.a.user-settings.v.weight=1":                      "error: u.weight is -1",
		onlyA + "root.a.u.minimum-user-limit-percent=101":                                               "error: from 0 to 100",
		onlyA + "root.a.u.minimum-user-limit-percent=5 root.a.minimum-user-limit-percent=0":             "error: above 0",
		onlyA + "root.a.headroom.user-limit-formula=2":                                                  "error: trunk, branch-2",
	} {
		tree, _, err := fromLines(lines)
		expect(t, lines, tree, err, want)
	}
}

func TestWarnings(t *testing.T) {
	for lines, want := range map[string]string{
		onlyA + "root.a.user-limit-factor=${yarn.scheduler.capacity.n} n=2": "",

		onlyA + "root.a.auto-queue-creation-v2.enabled=true":                                   "root.a.auto-queue-creation-v2.enabled is true, and auto-created",
		onlyA + "root.a.auto-create-child-queue.enabled=TRUE":                                  "root.a.auto-create-child-queue.enabled is true, and auto-created",
		onlyA + "root.a.reservable=true":                                                       "reservations are not modelled",
		onlyA + "root.a.reservable=yes":                                                        "counts as false",
		onlyA + "root.a.maximum-capacity=[memory=1]":                                           "Hadoop ignores",
		onlyA + "root.a.maximum-capacity=150":                                                  "Hadoop accepts that",
		onlyA + "root.a.maximum-capacity=[memory=50%,vcores=2]":                                "mixed capacity vector",
		onlyA + "yarn.resourcemanager.scheduler.class=FairScheduler":                           "only the Capacity Scheduler",
		onlyA + "root.a.accessible-node-labels=y root.a.accessible-node-labels.x.capacity=100": "cannot use",
		twoEmpty + "root.a.capacity=[memory=50%,vcores=2w] root.b.capacity=50":                 "root.a.capacity is the mixed capacity vector",
		twoEmpty + "root.a.capacity=1w root.b.capacity=50 legacy-queue-mode.enabled=false":     "",
		twoEmpty + "root.a.capacity=100 root.b.capacity=[memory=1]":                            "overlooks the mix in this order only",
		twoEmpty + "root.a.capacity=[memory=1GB]":                                              "Hadoop drops the memory",
		twoEmpty + "root.a.capacity=[vcores=2]":                                                "counts it as not set",
		twoEmpty + "root.a.capacity=[memory=2] root.a.maximum-capacity=50":                     "Hadoop ignores",
	} {
		_, warnings, err := fromLines(lines)
		if got := strings.Join(warnings, "\n"); err != nil || len(warnings) != min(len(want), 1) || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, %v; want %q", lines, warnings, err, want)
		}
	}
}

func TestLeafSettings(t *testing.T) {
	tree, warnings, err := fromLines(`root.queues=p root.p.capacity=100 root.p.queues=a,b root.p.a.capacity=100
		yarn.scheduler.minimum-allocation-mb=0x200 yarn.resource-types.vcores.minimum-allocation=2
		minimum-user-limit-percent=25 root.p.b.headroom.user-limit-formula=branch-2
		root.user-settings.ann.weight=9 root.p.user-settings.ann.weight=2 root.user-settings.bob.weight=0.5 root.p.a.user-settings.bob.weight=4
		root.p.a.jane.minimum-user-limit-percent=75 root.p.a.josé.díaz.minimum-user-limit-percent=50
		root.p.a.gone.minimum-user-limit-percent=50 root.p.a.gone.capacity=100 root.p.a.gone.deeper.minimum-user-limit-percent=50
		root.p.a.old.minimum-user-limit-percent=50 root.p.a.old.state=STOPPED
		root.p.a.leaf-queue-template.minimum-user-limit-percent=50 root.p.removed.minimum-user-limit-percent=50`)
	if err != nil {
		t.Fatal(err)
	}
	leaves := tree.Leaves(cluster)
	a, b := leaves[0].Queue, leaves[1].Queue
	got := fmt.Sprint(a.Weights, a.Formula, b.Weights, b.Formula, a.MinAllocation)
	if want := "map[ann:2 bob:4 jane:3 josé.díaz:2] trunk map[ann:2 bob:0.5] branch-2 memory=512,vcores=2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(warnings) != 8 || !strings.HasSuffix(warnings[0], "root.p.a.user-settings.jane.weight = 3") || !strings.Contains(warnings[2], "removed queue") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestAUsersOwnMinimumIsMet(t *testing.T) {
	totals := map[string]capacity.Resource{"": {MemoryMB: 100 << 10}}
	for mulp := 1; mulp <= 100; mulp++ {
		for percent := 1; percent < 100; percent += 7 {
			tree, _, err := fromLines(fmt.Sprintf("%s root.a.%s=%d root.a.jane.%[2]s=%[4]d", onlyA, mulpSetting, mulp, percent))
			if err != nil {
				t.Fatal(err)
			}
			users := model.NewUsersManager(tree.Leaves(totals)[0].Queue)
			_ = users.Submit("jane", 0)
			if got := users.Limit("jane", "", capacity.ActiveUsers, capacity.RespectExclusivity).MemoryMB; got != int64(percent)<<10 {
				t.Errorf("jane at %d under MULP %d has %d MB", percent, mulp, got)
			}
		}
	}
}
