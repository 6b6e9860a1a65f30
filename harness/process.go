package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/headroom/headroom/harness/internal/activity"
	"github.com/headroom/headroom/harness/internal/scratch"
	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

// process is a running plugin program, in a process group and a socket folder
// of its own.
type process struct {
	command *exec.Cmd
	// group is the id of the process group, and is zero until the process has started.
	group      atomic.Int64
	client     *plugin.Client
	connection *plugin.GRPCClient
	folder     *scratch.Folder
	stderr     tail
	stopOnce   sync.Once
}

func launch(ctx context.Context, path string) (*process, error) {
	folder, err := scratch.ForSocket()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.CommandContext(ctx, path), folder: folder}
	p.command.SysProcAttr = childAttributes()
	p.command.Cancel = func() error { return syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) }
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: protocol.Handshake, Plugins: plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc:       p.newRunner, UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: folder.Path},
		// This timeout would go by the wall clock and count a pause of the harness, so shakeHands has its own.
		StartTimeout: math.MaxInt64,
		Stderr:       &p.stderr, SyncStderr: &p.stderr,
		// At any other level go-plugin parses stderr as its own log, and can panic.
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard}),
	})
	if err := p.shakeHands(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// shakeHands waits for go-plugin's handshake and connects. If that fails, it stops the process.
func (p *process) shakeHands(ctx context.Context) error {
	limited, stopWatching := patience{awaited: "handshake", most: longestOverdue, isAlive: p.isWorking}.watch(ctx)
	defer stopWatching()
	// The error of kill is ignored, because the process may be gone already.
	cancelKill := context.AfterFunc(limited, func() { _ = p.kill() })
	protocol, err := p.client.Client()
	inTime := cancelKill()
	if err == nil && inTime {
		p.connection = protocol.(*plugin.GRPCClient)
		return nil
	}
	p.stop()
	switch {
	case p.endedWithHarness(ctx):
		return ctx.Err()
	case !inTime:
		return p.fault(replay.Timeout, context.Cause(limited).Error())
	}
	return p.handshakeFault(err)
}

func (p *process) isWorking(context.Context) bool { return activity.IsWorking(int(p.group.Load())) }

// endedWithHarness reports whether a stopped process ended because the whole job was interrupted. A batch system
// signals every process of a job, and the plugin may get its signal first. So if the plugin ended by such a signal,
// this waits up to two seconds for the harness's own.
func (p *process) endedWithHarness(ctx context.Context) bool {
	if wasAskedToEnd(p.command.ProcessState) {
		select {
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
	return ctx.Err() != nil
}

func wasAskedToEnd(state *os.ProcessState) bool {
	if state == nil {
		return false
	}
	// A JVM or a shell that gets a signal exits with 128 plus the signal's number.
	signal := syscall.Signal(state.ExitCode() - 128)
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		signal = status.Signal()
	}
	return signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP
}

// handshakeFault rewords go-plugin's error, which lists many possible causes, to name the one that applies.
func (p *process) handshakeFault(err error) *replay.Fault {
	line, _, _ := strings.Cut(err.Error(), "\n")
	printed, unrecognized := strings.CutPrefix(line, "Unrecognized remote plugin message: ")
	switch {
	case unrecognized && printed != "":
		return p.fault(replay.Nonsense, fmt.Sprintf("it printed %q before the handshake, which must come first on stdout",
			printed))
	case unrecognized, strings.Contains(line, "exited before"):
		return p.fault(replay.Crash, "it ended before the handshake: "+p.command.ProcessState.String())
	case strings.Contains(strings.ToLower(line), "incompatible"):
		return p.fault(replay.Nonsense, "it speaks another protocol version: "+line)
	}
	return p.fault(replay.Nonsense, "the handshake failed: "+line)
}

func (p *process) fault(kind replay.FaultKind, message string) *replay.Fault {
	return &replay.Fault{Kind: kind, Message: message, Dump: p.stderr.String()}
}

// crash is called when the connection has broken. It waits up to two seconds for the process to end, and returns a
// fault that says how it ended. It returns false if the process still runs.
func (p *process) crash() (*replay.Fault, bool) {
	for began := awake.Now(); !p.client.Exited(); time.Sleep(5 * time.Millisecond) {
		if awake.Since(began) > 2*time.Second {
			return nil, false
		}
	}
	p.stop()
	return p.fault(replay.Crash, "the process ended: "+p.command.ProcessState.String()), true
}

func (p *process) kill() error { return p.signal(syscall.SIGKILL) }

// signal sends a signal to the whole process group, so it also reaches a plugin behind a wrapper script.
func (p *process) signal(signal syscall.Signal) error {
	group := int(p.group.Load())
	if group == 0 {
		return nil
	}
	err := syscall.Kill(-group, signal)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// stop kills the process and removes its folder. It does not ask first, because a plugin has nothing to save and
// go-plugin's graceful shutdown hangs on a frozen one.
func (p *process) stop() {
	p.stopOnce.Do(func() {
		// The error is ignored, because the process may be gone already.
		_ = p.kill()
		p.client.Kill()
		p.folder.Remove()
	})
}

// tail keeps the end of what a process wrote.
type tail struct {
	mu   sync.Mutex
	text []byte
}

const tailSize = 256 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	if len(t.text) > 2*tailSize {
		t.text = append([]byte(nil), t.text[len(t.text)-tailSize:]...)
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
