package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-core/pkg/common/security"
	"github.com/apache/yunikorn-core/pkg/log"
	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// The tests in this file show each finding with YuniKorn's own calls, and nothing of Headroom's.
// They pass while the bug is there, so one that fails after an upgrade has found it mended.

// beforeRemoval runs when the manager has decided to remove a user, and has not yet done so.
// It logs a line just then and holds no lock, which lets a test lose the race every time.
var beforeRemoval = func() {}

func TestMain(m *testing.M) {
	config := zap.NewProductionConfig()
	core := zapcore.NewCore(zapcore.NewJSONEncoder(config.EncoderConfig), zapcore.AddSync(io.Discard), zap.InfoLevel)
	log.InitializeLogger(zap.New(core, zap.Hooks(func(entry zapcore.Entry) error {
		if entry.Message == "Removing user from manager" {
			beforeRemoval()
		}
		return nil
	})), &config)
	os.Exit(m.Run())
}

func memory(amount resources.Quantity) *resources.Resource {
	return resources.NewResourceFromMap(map[string]resources.Quantity{"memory": amount})
}

func TestANodeKeepsItsRankWhenAPodIsResized(t *testing.T) {
	collection := objects.NewNodeCollection("default")
	for id, used := range map[string]resources.Quantity{"grows": 10, "stays": 50} {
		node := objects.NewNode(&si.NodeInfo{NodeID: id, SchedulableResource: memory(100).ToProto()})
		if err := collection.AddNode(node); err != nil {
			t.Fatal(err)
		}
		node.AddAllocation(objects.NewAllocationFromSI(
			&si.Allocation{AllocationKey: "pod", ResourcePerAlloc: memory(used).ToProto()}))
	}
	order := func() (ids []string) {
		collection.GetNodeIterator().ForEachNode(func(node *objects.Node) bool {
			ids = append(ids, node.NodeID)
			return true
		})
		return ids
	}

	collection.GetNode("grows").UpdateAllocatedResource(memory(80))
	if got := order(); !slices.Equal(got, []string{"grows", "stays"}) {
		t.Errorf("the node that is 90%% full no longer comes first: %v", got)
	}
	collection.SetNodeSortingPolicy(collection.GetNodeSortingPolicy()) // This scores every node afresh.
	if got := order(); !slices.Equal(got, []string{"stays", "grows"}) {
		t.Errorf("the policy's own order is %v", got)
	}
}

const queue = "root.default"

var alice = security.UserGroup{User: "alice"}

// endLastApplication ends alice's only application, and calls meanwhile before she is removed.
func endLastApplication(meanwhile func(*ugm.Manager)) *ugm.Manager {
	manager := ugm.GetUserManager()
	manager.ClearUserTrackers()
	manager.IncreaseTrackedResource(queue, "first", memory(1), alice)
	beforeRemoval = func() { meanwhile(manager) }
	defer func() { beforeRemoval = func() {} }()
	manager.DecreaseTrackedResource(queue, "first", memory(1), alice, true)
	return manager
}

func TestUsageIsLostWhenOneApplicationBeginsAsTheLastEnds(t *testing.T) {
	var charged *resources.Resource
	manager := endLastApplication(func(manager *ugm.Manager) {
		manager.IncreaseTrackedResource(queue, "second", memory(5), alice)
		charged = manager.GetUserResources(alice.User)
	})
	if held := manager.GetUserResources(alice.User); !resources.Equals(charged, memory(5)) || held != nil {
		t.Errorf("alice was charged %v and holds %v, so nothing is lost", charged, held)
	}
}

func TestTheManagerPanicsWhenOneApplicationBeginsAsTheLastEnds(t *testing.T) {
	var tracker *ugm.UserTracker
	outcome := make(chan string)
	endLastApplication(func(manager *ugm.Manager) {
		// The second application finds alice's tracker, and waits for it as it would for any reader or writer.
		tracker = manager.GetUserTracker(alice.User)
		tracker.Lock()
		go func() {
			defer func() { outcome <- fmt.Sprint(recover()) }()
			manager.IncreaseTrackedResource(queue, "second", memory(5), alice)
		}()
		awaitCall("ugm.(*UserTracker).")
	})
	tracker.Unlock()
	if got := <-outcome; !strings.Contains(got, "nil pointer dereference") {
		t.Errorf("the second application's panic is %s", got)
	}
}

// awaitCall returns once some goroutine is inside a function with that in its name.
func awaitCall(function string) {
	stacks := make([]byte, 1<<20)
	for !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte(function)) {
		runtime.Gosched()
	}
}
