//go:build hadoop

package java_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/loadgen/replay"
)

func TestALeakAndAThreadThatIsNeverStoppedAreFound(t *testing.T) {
	t.Parallel()
	const check = "check --only no-leak,clean-close --shard 1/3 --plugins "
	testbin.Headroom(t, 0, check+example+","+planted, `no-leak +held`, `clean-close +held`)
	testbin.Headroom(t, 1, check+planted+":fault=hoards", `no-leak +violated`, `clean-close +held`)
	testbin.Headroom(t, 1, check+planted+":fault=leaves-thread", `no-leak +held`, `clean-close +violated`, `"refresher"`)
}

func TestCPUTimeIsFinerThanTheSystemsTick(t *testing.T) {
	t.Parallel()
	specs, err := harness.Find(planted)
	if err != nil {
		t.Fatal(err)
	}
	plugin, err := harness.Start(t.Context(), specs[0])
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Stop()
	if err := plugin.Open(t.Context(), replay.Setup{Queues: make([]capacity.Queue, 1)}); err != nil {
		t.Fatal(err)
	}
	tape := op.Compile([]op.Op{{Code: op.CountNodes}})
	m, err := plugin.Measure(t.Context(), tape, replay.Plan{Duration: 3 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	if m.CPU <= 0 || m.CPU%(10*time.Millisecond) == 0 {
		t.Errorf("a window of %v took %v of CPU time", m.Elapsed, m.CPU)
	}
}
