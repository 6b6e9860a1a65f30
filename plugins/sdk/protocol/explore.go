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

// Explore calls [replay.Host.Explore] in the plugin.
func (c *Client) Explore(ctx context.Context, setup replay.Setup, e op.Exploration) (op.Explored, error) {
	reply, err := c.plugin.Explore(ctx, wire.FromExploration(setup, e))
	if err != nil {
		return op.Explored{}, wire.ToError(err)
	}
	explored, err := wire.ToExplored(reply, e.Program)
	return explored, nonsense(err)
}

var exploring sync.Once

func (s *server) Explore(ctx context.Context, request *pb.Exploration) (*pb.Outcomes, error) {
	// An exploration runs one thread at a time, on a heap that is small and nearly all garbage. These settings
	// suit that. They can stay in force, because the harness uses a process that explores for nothing else.
	exploring.Do(func() {
		runtime.GOMAXPROCS(1)
		debug.SetGCPercent(800)
	})
	setup, exploration := wire.ToExploration(request)
	explored, err := s.host.Explore(ctx, setup, exploration)
	return wire.FromExplored(explored), wire.FromError(err)
}
