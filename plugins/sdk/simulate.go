package sdk

import (
	"context"
	"encoding/json"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/internal/wire"
	"github.com/headroom/headroom/results"
)

// simulatorVersion rises whenever the scenario, the scheduler or a metric
// changes. Each plugin carries its own copy of the simulator, and the results
// of different ones must not stand side by side.
const simulatorVersion = 1

type simulateRequest struct {
	Version  int
	Scenario *simulate.Scenario
}

// Simulate runs the simulator inside the plugin. It closes whatever is open.
func (c *Client) Simulate(ctx context.Context, scenario *simulate.Scenario) (*results.SimulationMetrics, error) {
	request, err := json.Marshal(simulateRequest{simulatorVersion, scenario})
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
	if request.Version != simulatorVersion {
		return nil, status.Errorf(codes.FailedPrecondition,
			"its simulator is version %d, and the harness's is %d: build both from the same release", simulatorVersion, request.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the scenario: %w", err)
	}
	document.Reset() // or the jobs would be held twice
	metrics, err := simulate.Run(ctx, s.host, request.Scenario)
	if err != nil {
		return nil, wire.FromError(err)
	}
	content, err := json.Marshal(metrics)
	return &pb.Document{Content: content}, err
}
