package protocol

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/internal/wire"
)

// Client is the [replay.Subject] at the other end of a connection.
type Client struct {
	plugin      pb.PluginClient
	declaration replay.Declaration
}

// OptionError is a plugin's refusal of its options.
type OptionError struct{ Message string }

func (e *OptionError) Error() string { return e.Message }

// Connect gives a plugin its options and learns what it declares.
func Connect(ctx context.Context, connection grpc.ClientConnInterface, options map[string]string) (*Client, error) {
	c := &Client{plugin: pb.NewPluginClient(connection)}
	declaration, err := c.plugin.Configure(ctx, &pb.Options{Values: options})
	if status.Code(err) == codes.InvalidArgument {
		return nil, &OptionError{status.Convert(err).Message()}
	} else if err != nil {
		return nil, err
	}
	c.declaration, err = wire.ToDeclaration(declaration)
	return c, nonsense(err)
}

func nonsense(err error) error {
	if err == nil {
		return nil
	}
	return &replay.Fault{Kind: replay.Nonsense, Message: err.Error()}
}

func (c *Client) Declaration() replay.Declaration { return c.declaration }

func (c *Client) Open(ctx context.Context, setup replay.Setup) error {
	_, err := c.plugin.Open(ctx, wire.FromSetup(setup))
	return wire.ToError(err)
}

func (c *Client) Apply(ctx context.Context, program *op.Program) error {
	_, err := c.plugin.Apply(ctx, wire.FromProgram(program))
	return wire.ToError(err)
}

func (c *Client) Record(ctx context.Context, program *op.Program) ([][]op.Result, error) {
	reply, err := c.plugin.Record(ctx, wire.FromProgram(program))
	if err != nil {
		return nil, wire.ToError(err)
	}
	history, err := wire.ToHistory(reply, program)
	return history, nonsense(err)
}

func (c *Client) Measure(ctx context.Context, program *op.Program, plan replay.Plan) (*replay.Measurement, error) {
	reply, err := c.plugin.Measure(ctx, wire.FromTrial(program, plan))
	if err != nil {
		return nil, wire.ToError(err)
	}
	measurement, err := wire.ToMeasurement(reply, program, plan)
	return measurement, nonsense(err)
}

func (c *Client) Inspect(ctx context.Context) (replay.Inspection, error) {
	reply, err := c.plugin.Inspect(ctx, new(pb.Empty))
	return replay.Inspection{HeapBytes: reply.GetHeapBytes(), Goroutines: reply.GetGoroutines()}, wire.ToError(err)
}

func (c *Client) Close(ctx context.Context) error {
	_, err := c.plugin.Close(ctx, new(pb.Empty))
	return wire.ToError(err)
}
