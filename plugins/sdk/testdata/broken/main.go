// Command broken is a plugin that fails in the way that its file's name says.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
	"github.com/headroom/headroom/plugins/sdk"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

var way = strings.TrimPrefix(filepath.Base(os.Args[0]), "headroom-plugin-")

func main() {
	if path := os.Getenv("BROKEN_LOG"); path != "" {
		log, _ := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		folder := os.Getenv("PLUGIN_UNIX_SOCKET_DIR")
		info, _ := os.Stat(folder)
		fmt.Fprintln(log, os.Getpid(), info.Mode().Perm(), folder)
	}
	fmt.Fprintln(os.Stderr, "last words of", way, "\x1b[2J")
	fmt.Fprintln(os.Stderr, `{"@timestamp": 1}`) // go-plugin expects a string in this field of a log line.
	switch way {
	case "stillborn":
		os.Exit(7)
	case "silent":
		time.Sleep(time.Hour)
	case "chatty":
		fmt.Println("hello")
	case "newer":
		protocol.Handshake.ProtocolVersion = 99
	case "nonsense":
		serveNonsense()
	}
	sdk.Serve(way, func(clock capacity.Clock) (capacity.Implementation, error) {
		design := locking.Open(clock, locking.Options{})
		sound := design.NewUsersManager
		design.NewUsersManager = func(queue capacity.Queue) (capacity.UsersManager, error) {
			m, err := sound(queue)
			return &manager{UsersManager: m}, err
		}
		return design, nil
	})
}

type manager struct {
	capacity.UsersManager
	stuck sync.Mutex
	lost  atomic.Bool
}

// Start is called once for each user, as the plugin is filled.
func (m *manager) Start(user string, app capacity.AppID) error {
	if way == "fills-slowly" {
		time.Sleep(time.Second)
	}
	return m.UsersManager.Start(user, app)
}

// Release is first called in a trial's warm-up.
func (m *manager) Release(user, partition string, amount capacity.Resource) error {
	switch way {
	case "panics":
		panic("out of cheese")
	case "crashes":
		go panic("out of cheese")
		time.Sleep(time.Hour)
	case "deadlocks":
		m.stuck.Lock()
	case "freezes":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	case "stops-harness":
		stopHarness()
	case "forgets":
		if !m.lost.Swap(true) {
			return nil
		}
	}
	return m.UsersManager.Release(user, partition, amount)
}

// stopHarness suspends the harness during a trial, as Ctrl-Z would. Only one process of a run does so.
var stopHarness = sync.OnceFunc(func() {
	if os.Mkdir(os.Getenv("BROKEN_LOG")+".stopped", 0o700) == nil {
		_ = syscall.Kill(os.Getppid(), syscall.SIGSTOP)
	}
})

// nonsense answers every trial with an empty measurement.
type nonsense struct{ pb.UnimplementedPluginServer }

func (nonsense) Configure(context.Context, *pb.Options) (*pb.Declaration, error) {
	return &pb.Declaration{Lacks: []string{"inspect"}}, nil
}

func (nonsense) Open(context.Context, *pb.Setup) (*pb.Empty, error)          { return nil, nil }
func (nonsense) Apply(context.Context, *pb.Program) (*pb.Empty, error)       { return nil, nil }
func (nonsense) Measure(context.Context, *pb.Trial) (*pb.Measurement, error) { return nil, nil }

func serveNonsense() {
	socket := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		panic(err)
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(1 << 30))
	pb.RegisterPluginServer(server, nonsense{})
	fmt.Printf("1|1|unix|%s|grpc\n", socket)
	panic(server.Serve(listener))
}
