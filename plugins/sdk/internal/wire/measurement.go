package wire

import (
	"fmt"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

func FromTrial(program *op.Program, p replay.Plan) *pb.Trial {
	return &pb.Trial{
		Program: FromProgram(program), Warmup: int64(p.Warmup), Duration: int64(p.Duration), Rate: p.Rate,
		SampleEvery: int64(p.SampleEvery), CallerLock: p.CallerLock, Profile: p.Profile, Excess: p.Excess,
	}
}

func ToTrial(m *pb.Trial) (*op.Program, replay.Plan) {
	return ToProgram(m.GetProgram()), replay.Plan{
		Warmup: time.Duration(m.GetWarmup()), Duration: time.Duration(m.GetDuration()), Rate: m.GetRate(),
		SampleEvery: int(m.GetSampleEvery()), CallerLock: m.GetCallerLock(), Profile: m.GetProfile(), Excess: m.GetExcess(),
	}
}

func FromMeasurement(m *replay.Measurement) (*pb.Measurement, error) {
	message := &pb.Measurement{
		Elapsed: int64(m.Elapsed), Cpu: int64(m.CPU), Allocations: m.Allocations, AllocatedBytes: m.AllocatedBytes,
		Procs: int64(m.Procs), Asked: m.Asked, Refused: m.Refused, Profiles: m.Profiles,
		Workers: each(m.Workers, fromProgress),
		Placed:  m.Placements.Placed, OverUserLimit: m.Placements.OverUserLimit,
		OverQueueMaximum: m.Placements.OverQueueMaximum, NodeFull: m.Placements.NodeFull,
		GrantsAboveCap: m.Excess.GrantsAboveCap,
		BeyondQueue:    fromResource(m.Excess.BeyondQueue), BeyondNode: fromResource(m.Excess.BeyondNode),
	}
	for _, histogram := range m.Latencies {
		encoded, err := histogram.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
		if err != nil {
			return nil, err
		}
		message.Latencies = append(message.Latencies, string(encoded))
	}
	return message, nil
}

// ToMeasurement returns an error for a measurement that cannot have come from the program and the plan.
func ToMeasurement(message *pb.Measurement, program *op.Program, plan replay.Plan) (*replay.Measurement, error) {
	m := &replay.Measurement{
		Elapsed: time.Duration(message.GetElapsed()), CPU: time.Duration(message.GetCpu()),
		Allocations: message.GetAllocations(), AllocatedBytes: message.GetAllocatedBytes(), Procs: int(message.GetProcs()),
		Asked: message.GetAsked(), Refused: message.GetRefused(), Profiles: message.GetProfiles(),
		Unsettled: message.GetUnsettled(),
		Workers:   each(message.GetWorkers(), toProgress),
		Placements: replay.Placements{
			Placed: message.GetPlaced(), OverUserLimit: message.GetOverUserLimit(),
			OverQueueMaximum: message.GetOverQueueMaximum(), NodeFull: message.GetNodeFull(),
		},
		Excess: replay.Excess{
			GrantsAboveCap: message.GetGrantsAboveCap(),
			BeyondQueue:    toResource(message.GetBeyondQueue()), BeyondNode: toResource(message.GetBeyondNode()),
		},
	}
	switch {
	case m.Elapsed < plan.Duration/2 || m.Elapsed <= 0 || m.CPU < 0:
		return nil, fmt.Errorf("a trial of %v took %v, with %v of CPU", plan.Duration, m.Elapsed, m.CPU)
	case m.Refused < 0 || m.Refused > m.Asked:
		return nil, fmt.Errorf("%d of %d requests were refused", m.Refused, m.Asked)
	case len(m.Workers) != len(program.Tapes):
		return nil, fmt.Errorf("%d workers ran %d tapes", len(m.Workers), len(program.Tapes))
	}
	var steps int64
	for i, w := range m.Workers {
		steps += w.Steps
		if tape := program.Tapes[i]; w.Steps < 0 || w.Steps > int64(m.Elapsed)*10 || w.Position < 0 ||
			w.Position >= len(tape) {
			return nil, fmt.Errorf("worker %d made %d steps and stopped at operation %d of %d",
				i, w.Steps, w.Position, len(tape))
		}
	}
	if p := m.Placements; min(p.Placed, p.OverUserLimit, p.OverQueueMaximum, p.NodeFull) < 0 ||
		p.Placed+p.OverUserLimit+p.OverQueueMaximum+p.NodeFull > steps || p.Placed > 0 && len(program.Containers) == 0 {
		return nil, fmt.Errorf("%d steps ended in the placements %+v", steps, p)
	}
	if len(message.GetLatencies()) > program.StepKinds() {
		return nil, fmt.Errorf("%d histograms for %d kinds of step", len(message.GetLatencies()), program.StepKinds())
	}
	for _, encoded := range message.GetLatencies() {
		histogram, err := hdrhistogram.Decode([]byte(encoded))
		if err != nil {
			return nil, fmt.Errorf("a histogram is unreadable: %w", err)
		}
		m.Latencies = append(m.Latencies, histogram)
	}
	return m, nil
}

func fromProgress(w replay.Progress) *pb.Measurement_Worker {
	message := &pb.Measurement_Worker{Steps: w.Steps, Position: int64(w.Position)}
	if w.Held != nil {
		message.Held = each(w.Held.Containers, func(c replay.Container) *pb.Measurement_Container {
			return &pb.Measurement_Container{
				Queue:  int64(c.Queue),
				User:   c.User,
				Node:   c.Node,
				Amount: fromResource(c.Amount),
			}
		})
	}
	return message
}

func toProgress(m *pb.Measurement_Worker) replay.Progress {
	w := replay.Progress{Steps: m.GetSteps(), Position: int(m.GetPosition())}
	if len(m.GetHeld()) > 0 {
		w.Held = &replay.Holdings{Containers: each(m.GetHeld(), func(c *pb.Measurement_Container) replay.Container {
			return replay.Container{
				Queue:  int(c.GetQueue()),
				User:   c.GetUser(),
				Node:   c.GetNode(),
				Amount: toResource(c.GetAmount()),
			}
		})}
	}
	return w
}
