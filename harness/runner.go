package harness

import (
	"context"
	"io"
	"os/exec"
	"slices"
	"strconv"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
)

// groupRunner starts a process for go-plugin. Unlike go-plugin's own runner, it
// makes the process group known while the handshake is still awaited.
type groupRunner struct {
	*process
	stdout, stderr io.ReadCloser
}

// newRunner prepares the process for go-plugin, with the handshake's environment variables from template.
func (p *process) newRunner(_ hclog.Logger, template *exec.Cmd, _ string) (runner.Runner, error) {
	// The folder that go-plugin would name is deeper, and a socket's path must be short.
	p.command.Env = append(slices.Clone(template.Env), plugin.EnvUnixSocketDir+"="+p.folder.Path, p.raceSettings())
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	stderr, err := p.command.StderrPipe()
	return groupRunner{p, stdout, stderr}, err
}

func (r groupRunner) Start(context.Context) error {
	if err := r.command.Start(); err != nil {
		return err
	}
	r.group.Store(int64(r.command.Process.Pid))
	return nil
}

func (r groupRunner) ID() string {
	if r.group.Load() == 0 {
		// An empty id tells go-plugin that there is nothing to kill.
		return ""
	}
	return strconv.FormatInt(r.group.Load(), 10)
}

func (r groupRunner) Name() string                  { return r.command.Path }
func (r groupRunner) Stdout() io.ReadCloser         { return r.stdout }
func (r groupRunner) Stderr() io.ReadCloser         { return r.stderr }
func (r groupRunner) Wait(context.Context) error    { return r.command.Wait() }
func (r groupRunner) Kill(context.Context) error    { return r.kill() }
func (groupRunner) Diagnose(context.Context) string { return "" }

func (groupRunner) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (groupRunner) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
