package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/loadgen/replay"
)

func containers(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

func find(t *testing.T, text string) Spec {
	t.Helper()
	specs, err := Find(text)
	if err != nil {
		t.Fatal(err)
	}
	return specs[0]
}

func opened(t *testing.T, spec Spec) *Plugin {
	t.Helper()
	p, err := Start(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	all := containers(100)
	queue := capacity.Queue{
		MinAllocation: containers(1), MULP: 10, Factor: 1,
		Partitions: map[string]capacity.Partition{"": {Total: all, Min: all, Max: all}},
	}
	if err := p.Open(t.Context(), replay.Setup{Queues: []capacity.Queue{queue}, VirtualClock: true}); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLimitsGoStaleOnTheVirtualClock(t *testing.T) {
	limit := op.Op{Code: op.ActiveLimit, Name: "a"}
	program := op.Compile([]op.Op{
		{Code: op.Submit, Name: "a"}, {Code: op.Start, Name: "a"}, {Code: op.Ask, Name: "a"},
		{Code: op.Allocate, Name: "a", Amount: containers(40)}, limit, {Code: op.Advance, Wait: time.Second}, limit,
		{Code: op.Release, Name: "a", Amount: containers(41)},
	})
	for name, atOnce := range map[string]int64{"locking": 41, "locking:cache=off": 41, "sharded:shards=3": 41, "concurrent:refresh=1s": 10} {
		p := opened(t, find(t, testbin.Plugin(t, name)))
		history, err := p.Record(t.Context(), program)
		if err != nil {
			t.Fatal(err)
		}
		got := history[0]
		if got[4].Amount.MemoryMB != atOnce*1024 || got[6].Amount.MemoryMB != 41*1024 || got[7].Err != capacity.ErrOverRelease {
			t.Errorf("%s: limit %v, then %v, then error %q", name, got[4].Amount, got[6].Amount, got[7].Err)
		}
		err = p.Apply(t.Context(), program)
		if _, refused := errors.AsType[*replay.RefusedError](err); !refused || !strings.Contains(err.Error(), "duplicate application") {
			t.Errorf("%s: applying it again gave %v", name, err)
		}
	}
}

func TestAPluginThatIsAtWorkMayStartSlowly(t *testing.T) {
	defer func(usual time.Duration) { grace = usual }(grace)
	grace = 2 * time.Second
	dir := t.TempDir()
	slow, ready := filepath.Join(dir, "slow"), filepath.Join(dir, "ready")
	// The work is done by a child process, as it is behind a wrapper script.
	script := fmt.Sprintf("#!/bin/sh\n(until [ -e %q ]; do :; done)\nexec %q\n", ready, testbin.Plugin(t, "locking"))
	if err := os.WriteFile(slow, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	// If the file cannot be written, the plugin fails to start and the test reports that.
	time.AfterFunc(grace+time.Second, func() { _ = os.WriteFile(ready, nil, 0o600) })
	opened(t, find(t, slow))
}
