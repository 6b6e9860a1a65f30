package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func start(t *testing.T, command *exec.Cmd) {
	t.Helper()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
}

func requireStatus(t *testing.T, command *exec.Cmd, status int) {
	t.Helper()
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	if err := command.Wait(); command.ProcessState.ExitCode() != status {
		t.Errorf("%v ended with %v, want status %d", command.Args[1:], err, status)
	}
}

func TestAFindingOutlivesItsCheck(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		out := filepath.Join(t.TempDir(), "run")
		check := headroom(t, "check", "--plugins", "faulty:fault=no-cap", "--only", "factor-cap,weight-order",
			"--budget", "10m", "--out", out)
		var stdout bytes.Buffer
		check.Stdout = &stdout
		stderr, _ := check.StderrPipe()
		start(t, check)
		announcement, _ := bufio.NewReader(stderr).ReadString('\n')
		send(t, check, signal)
		requireStatus(t, check, status)

		requireWords(t, announcement, "Found: faulty:fault=no-cap violated factor-cap")
		if signal == syscall.SIGTERM {
			requireWords(t, stdout.String(), "factor-cap violated", "weight-order inconclusive the search was cut short")
		}
		run := load(t, out).Run
		found := run.GuaranteesOf("faulty:fault=no-cap")
		if run.Complete || found.Breach() == "" || found.Failure != "" {
			t.Errorf("after %v, the run has %+v", signal, found)
		}
		replay := headroom(t, "check", "--replay", filepath.Join(out, "faulty_fault=no-cap.factor-cap.json"))
		start(t, replay)
		requireStatus(t, replay, 1)
	}
}

// Nothing ever comes through the pipe, so a command that waited for its input would never end.
func TestAnInterruptEndsACommandThatReads(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"bench --workload", "profile --config", "verdict --trace", "gate locking locking --workload", "check --known",
		"simulate --trace", "explain --cluster memory=1Gi --config", "report", "compare run", "merge",
	} {
		pipe := filepath.Join(t.TempDir(), "run")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		command := headroom(t, append(strings.Fields(line), pipe)...)
		var stderr bytes.Buffer
		command.Dir, command.Stderr = filepath.Dir(pipe), &stderr
		start(t, command)
		// Opening the pipe waits until the command has opened it for reading.
		writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		send(t, command, syscall.SIGINT)
		// The checks are deferred, so that all the commands end side by side.
		defer func() {
			requireStatus(t, command, 3)
			requireWords(t, stderr.String(), "headroom: interrupted")
		}()
	}
}

// A batch system signals every process of a job, in any order.
func TestAnInterruptedSimulationBlamesNoPlugin(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	out, log := filepath.Join(dir, "run"), filepath.Join(dir, "log")
	args := []string{"simulate", "--plugins", "locking," + testPlugin(t, "broken", "fills-slowly"), "--out", out}
	for _, pluginFirst := range []bool{false, true} {
		simulate := headroom(t, append(args, "--resume")...)
		simulate.Env = append(os.Environ(), "BROKEN_LOG="+log)
		stderr, _ := simulate.StderrPipe()
		start(t, simulate)
		for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "Simulating"); {
			continue
		}
		eventually(t, "the first result", func() bool { return len(load(t, out).Run.Simulation.Results) > 0 })
		if pid := latestPlugin(log); pluginFirst && pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGTERM)
			time.Sleep(100 * time.Millisecond)
		}
		send(t, simulate, syscall.SIGTERM)
		requireStatus(t, simulate, 3)

		got := load(t, out).Run.Simulation.Results
		if len(got) != 1 || got[0].Plugin != "locking" || got[0].SimulationMetrics == nil {
			t.Errorf("got %+v", got)
		}
	}
}
