package protocol

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/internal/wire"
)

// Explore is [replay.Host.Explore].
func (c *Client) Explore(ctx context.Context, setup replay.Setup, e op.Exploration) ([]op.Outcome, error) {
	reply, err := c.plugin.Explore(ctx, wire.FromExploration(setup, e))
	if err != nil {
		return nil, wire.ToError(err)
	}
	outcomes, err := wire.ToOutcomes(reply, e.Program)
	return outcomes, nonsense(err)
}

var exploring sync.Once

func (s *server) Explore(ctx context.Context, request *pb.Exploration) (*pb.Outcomes, error) {
	// One thread runs at a time, over a heap that is small and nearly all garbage.
	// The harness uses a process that explores for nothing else.
	exploring.Do(func() {
		runtime.GOMAXPROCS(1)
		debug.SetGCPercent(600)
	})
	setup, exploration := wire.ToExploration(request)
	outcomes, err := s.host.Explore(ctx, setup, exploration)
	return wire.FromOutcomes(outcomes), wire.FromError(err)
}
