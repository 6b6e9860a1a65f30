package protocol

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

// newestSimulator rises whenever the scenario, the scheduler or a metric
// changes. Each plugin carries its own copy of the simulator, and must go on
// serving every earlier version, since a released harness asks only for its own.
const newestSimulator = 2

type simulateRequest struct {
	Version  int
	Scenario *simulate.Scenario
}

// Simulate runs the scenario's version of the simulator inside the plugin, or
// the newest that this build knows. A plugin whose simulator is too old to read
// all of the scenario refuses it. It closes whatever is open.
func (c *Client) Simulate(ctx context.Context, scenario *simulate.Scenario) (*results.SimulationMetrics, error) {
	version := min(max(scenario.Version, scenario.OldestVersion()), newestSimulator)
	request, err := json.Marshal(simulateRequest{version, scenario})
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
	if request.Version < 1 || request.Version > newestSimulator {
		return nil, status.Errorf(codes.FailedPrecondition,
			"it serves the simulator up to version %d, and was asked for version %d", newestSimulator, request.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the scenario: %w", err)
	}
	request.Scenario.Version = request.Version
	document.Reset() // or the jobs would be held twice
	metrics, err := simulate.Run(ctx, s.host, request.Scenario)
	if err != nil {
		return nil, wire.FromError(err)
	}
	content, err := json.Marshal(metrics)
	return &pb.Document{Content: content}, err
}
