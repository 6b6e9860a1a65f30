package protocol

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/loadgen/simulate"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/internal/wire"
)

// server offers a [replay.Host] over gRPC.
type server struct {
	pb.UnimplementedPluginServer
	name    string
	open    func(capacity.Clock) (capacity.Implementation, error)
	options *flag.FlagSet
	host    *replay.Host // Configure sets it.
}

func (s *server) Configure(_ context.Context, request *pb.Options) (*pb.Declaration, error) {
	err := s.setOptions(request.GetValues())
	if err == nil {
		s.host, err = replay.NewHost(s.name, s.open)
	}
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	s.host.PairWith(func(clock capacity.Clock) capacity.Implementation { return locking.Open(clock, locking.Options{}) })
	declaration := s.host.Declaration()
	declaration.Simulator = simulate.Version
	s.options.VisitAll(func(f *flag.Flag) {
		declaration.Options = append(declaration.Options, replay.Option{
			Name: f.Name, Value: f.Value.String(), Usage: f.Usage,
		})
	})
	return wire.FromDeclaration(declaration), nil
}

func (s *server) setOptions(values map[string]string) error {
	var known []string
	s.options.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch option := s.options.Lookup(name); {
		case len(known) == 0:
			return fmt.Errorf("unknown option %q: it takes none", name)
		case option == nil:
			return fmt.Errorf("unknown option %q: use one of %s", name, strings.Join(known, ", "))
		default:
			if err := s.options.Set(name, values[name]); err != nil {
				return fmt.Errorf("bad value %q for option %s (%w): it is %s, by default %q",
					values[name], name, err, option.Usage, option.DefValue)
			}
		}
	}
	return nil
}

func (s *server) Open(ctx context.Context, setup *pb.Setup) (*pb.Empty, error) {
	return new(pb.Empty), wire.FromError(s.host.Open(ctx, wire.ToSetup(setup)))
}

func (s *server) Apply(ctx context.Context, program *pb.Program) (*pb.Empty, error) {
	return new(pb.Empty), wire.FromError(s.host.Apply(ctx, wire.ToProgram(program)))
}

func (s *server) Record(ctx context.Context, program *pb.Program) (*pb.History, error) {
	history, err := s.host.Record(ctx, wire.ToProgram(program))
	return wire.FromHistory(history), wire.FromError(err)
}

func (s *server) Measure(ctx context.Context, trial *pb.Trial) (*pb.Measurement, error) {
	program, plan := wire.ToTrial(trial)
	trial.Reset() // Otherwise the tapes would stay in memory twice.
	measurement, err := s.host.Measure(ctx, program, plan)
	if err != nil {
		return nil, wire.FromError(err)
	}
	return wire.FromMeasurement(measurement)
}

func (s *server) Inspect(ctx context.Context, _ *pb.Empty) (*pb.Inspection, error) {
	inspection, err := s.host.Inspect(ctx)
	return &pb.Inspection{HeapBytes: inspection.HeapBytes, Goroutines: inspection.Goroutines}, wire.FromError(err)
}

func (s *server) Close(ctx context.Context, _ *pb.Empty) (*pb.Empty, error) {
	return new(pb.Empty), wire.FromError(s.host.Close(ctx))
}
