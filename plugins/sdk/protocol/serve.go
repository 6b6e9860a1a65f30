// Package protocol is both ends of the gRPC protocol that headroom.proto defines: [Serve]
// in a plugin, and [Client] in the harness. A plugin's author needs only package sdk.
package protocol

import (
	"context"
	"flag"
	"math"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

// Handshake is what the harness and a plugin must agree on.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  1,
	MagicCookieKey:   "HEADROOM_PLUGIN",
	MagicCookieValue: "headroom",
}

// Serve answers the harness until the process ends. The flags are the plugin's options.
func Serve(name string, open func(capacity.Clock) (capacity.Implementation, error), options *flag.FlagSet) {
	go exitWithParent()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: Handshake,
		Plugins: plugin.PluginSet{
			"headroom": service{server: &server{name: name, open: open, options: options}},
		},
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(given []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(given, grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
}

// exitWithParent ends the plugin once its parent process has gone. It is needed where the system does not end
// the plugin of a killed harness: on macOS, and behind a wrapper script.
func exitWithParent() {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}

type service struct {
	plugin.NetRPCUnsupportedPlugin
	server pb.PluginServer
}

func (s service) GRPCServer(_ *plugin.GRPCBroker, registrar *grpc.Server) error {
	pb.RegisterPluginServer(registrar, s.server)
	return nil
}

// GRPCClient is not used: the harness calls Connect on the connection.
func (service) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, nil
}
