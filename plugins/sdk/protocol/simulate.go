package protocol

import (
	"context"
	"encoding/json"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/cluster/scheduler"
	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/internal/wire"
	"github.com/headroom/headroom/results"
)

type simulateRequest struct {
	Version  int
	Scenario *scheduler.Scenario
}

// Simulate runs the simulator inside the plugin. The plugin refuses unless its copy of the simulator has the
// same version as the caller's. The call first closes any state that the plugin has open.
func (c *Client) Simulate(ctx context.Context, scenario *scheduler.Scenario) (*results.SimulationMetrics, error) {
	request, err := json.Marshal(simulateRequest{simulate.Version, scenario})
	if err != nil {
		return nil, err
	}
	reply, err := c.plugin.Simulate(ctx, &pb.Document{Content: request})
	if err != nil {
		return nil, wire.ToError(err)
	}
	metrics := new(results.SimulationMetrics)
	return metrics, nonsense(json.Unmarshal(reply.GetContent(), metrics))
}

func (s *server) Simulate(ctx context.Context, document *pb.Document) (*pb.Document, error) {
	var request simulateRequest
	err := json.Unmarshal(document.GetContent(), &request)
	if request.Version != simulate.Version {
		return nil, status.Errorf(codes.FailedPrecondition,
			"its simulator has version %d, and it was asked for version %d", simulate.Version, request.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the scenario: %w", err)
	}
	document.Reset() // Otherwise the jobs would stay in memory twice.
	metrics, err := simulate.Run(ctx, s.host, request.Scenario)
	if err != nil {
		return nil, wire.FromError(err)
	}
	content, err := json.Marshal(metrics)
	return &pb.Document{Content: content}, err
}
