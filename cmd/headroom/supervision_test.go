package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/results"
)

// benchWith is one run of headroom bench with a broken plugin and a sound one.
type benchWith struct {
	*exec.Cmd
	out, log       string
	stdout, stderr bytes.Buffer
}

func startBench(t *testing.T, way, shellPrefix string, flags ...string) *benchWith {
	t.Helper()
	dir := t.TempDir()
	plugin := testPlugin(t, "broken", "headroom-plugin-"+way)
	b := &benchWith{out: filepath.Join(dir, "run"), log: filepath.Join(dir, "log")}
	b.Cmd = exec.CommandContext(t.Context(), "sh", append([]string{
		"-c", shellPrefix + `exec "$0" "$@"`, filepath.Join(testbin.Dir(t), "headroom"), "bench", "--plugins", "locking," + plugin,
		"--workload", "heartbeat", "--users", "2", "--workers", "2", "--duration", "100ms", "--out", b.out,
	}, flags...)...)
	b.Env, b.Stdout, b.Stderr = append(os.Environ(), "BROKEN_LOG="+b.log), &b.stdout, &b.stderr
	if err := b.Start(); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *benchWith) end(t *testing.T, status int, says ...string) *results.Run {
	t.Helper()
	_ = b.Wait()
	output := b.stdout.String() + b.stderr.String()
	if got := b.ProcessState.ExitCode(); got != status || strings.Contains(output, "\x1b") {
		t.Errorf("exit status %d, want %d, with no escape in:\n%q", got, status, output)
	}
	for _, text := range says {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
	b.requireNothingLeft(t, status >= 0)
	store, err := results.Load(b.out)
	if err != nil {
		t.Fatal(err)
	}
	return store.Run
}

func (b *benchWith) requireNothingLeft(t *testing.T, couldTidy bool) {
	t.Helper()
	log, _ := os.ReadFile(b.log)
	if len(log) == 0 {
		t.Error("the plugin never ran")
	}
	for line := range strings.Lines(string(log)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		pid, mode, folder := fields[0], fields[1], fields[2]
		eventually(t, "plugin "+pid+" to end", func() bool { return hasEnded(pid) })
		if _, err := os.Stat(folder); mode != "-rwx------" || err == nil && couldTidy {
			t.Errorf("the socket's folder had mode %s, and is now: %v", mode, err)
		}
		eventually(t, folder+" to go", func() bool {
			_, err := os.Stat(folder)
			return err != nil
		})
	}
	_ = filepath.WalkDir(b.out, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".") && couldTidy {
			t.Errorf("%s was left behind", path)
		}
		return err
	})
}

// hasEnded reports whether a process has ended. A zombie counts, because it stays where nothing reaps orphans.
func hasEnded(pid string) bool {
	number, _ := strconv.Atoi(pid)
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return syscall.Kill(number, 0) != nil || bytes.Contains(stat, []byte(") Z "))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

func (b *benchWith) requirePartialReport(t *testing.T) {
	t.Helper()
	report, err := exec.Command(filepath.Join(testbin.Dir(t), "headroom"), "report", b.out, "--format", "markdown").CombinedOutput()
	if !strings.Contains(strings.ToLower(string(report)), "partial") {
		t.Errorf("the report does not say that the run is partial (%v):\n%s", err, report)
	}
}

func send(t *testing.T, command *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	if err := command.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func (b *benchWith) awaitTrials(t *testing.T, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " trials"), func() bool {
		store, err := results.Load(b.out)
		return err == nil && len(store.Run.Cells) > 0 && len(store.Run.Cells[0].Series[0].Trials) >= n
	})
}

// latestPlugin returns the process number of the broken plugin that started last.
func latestPlugin(log string) (pid int) {
	text, _ := os.ReadFile(log)
	for line := range strings.Lines(string(text)) {
		pid, _ = strconv.Atoi(strings.Fields(line)[0])
	}
	return pid
}

func isStopped(pid int) bool {
	if runtime.GOOS != "linux" {
		state, _ := exec.Command("ps", "-o", "state=", "-p", strconv.Itoa(pid)).Output()
		return bytes.Contains(state, []byte("T"))
	}
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return bytes.Contains(stat, []byte(") T "))
}

// continueAfter lets a harness go on once it has been stopped for that long.
func (b *benchWith) continueAfter(t *testing.T, length time.Duration) (continued <-chan struct{}) {
	t.Helper()
	eventually(t, "the harness to stop", func() bool { return isStopped(b.Process.Pid) })
	done := make(chan struct{})
	time.AfterFunc(length, func() {
		// The signal fails only if the test has failed and ended the process.
		_ = b.Process.Signal(syscall.SIGCONT)
		close(done)
	})
	return done
}

// requireResumes requires that the resumed run gains two trials. The run is too long to finish.
func (b *benchWith) requireResumes(t *testing.T) {
	t.Helper()
	before := load(t, b.out).Run.Cells[0].Series[0].Trials
	again := &benchWith{out: b.out, log: b.log}
	again.Cmd = exec.CommandContext(t.Context(), b.Path, append(b.Args[1:], "--resume")...)
	again.Env, again.Stdout, again.Stderr = b.Env, &again.stdout, &again.stderr
	if err := again.Start(); err != nil {
		t.Fatal(err)
	}
	again.awaitTrials(t, len(before)+2)
	send(t, again.Cmd, syscall.SIGTERM)
	_ = again.Wait()
	after := load(t, b.out).Run.Cells[0].Series[0].Trials
	requireEqual(t, "the earlier trials", before, after[:len(before)])
	for round, trial := range after {
		requireEqual(t, "the round", round, trial.Round)
	}
}

// requireOnlyTheBrokenPluginFails expects a run in which each plugin was to have two trials.
func (b *benchWith) requireOnlyTheBrokenPluginFails(t *testing.T, status int, says ...string) {
	t.Helper()
	series := b.end(t, status, says...).Cells[0].Series
	if sound, broken := len(series[0].Valid()), len(series[1].Valid()); sound != 2 || broken != 0 {
		t.Errorf("%d trials of the sound plugin count, and %d of the broken one", sound, broken)
	}
}

func TestSupervisionOfAPluginThatFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		way    string
		status int
		says   []string
	}{
		{"stillborn", 3, []string{"ended before the handshake: exit status 7", "last words"}},
		{"chatty", 3, []string{`printed "hello" before the handshake`, "last words"}},
		{"newer", 3, []string{"another protocol version", "last words"}},
		{"nonsense", 3, []string{"nonsense: a trial of 100ms took 0s", "last words"}},
		{"panics", 3, []string{"panic: out of cheese", "(*manager).Release"}},
		{"crashes", 3, []string{"the process ended: exit status 2", "panic: out of cheese", "last words"}},
		{"deadlocks", 3, []string{"deadlock: every worker", "(*manager).Release"}},
		{"forgets", 1, []string{"void", "accounting error"}},
	} {
		t.Run(c.way, func(t *testing.T) {
			t.Parallel()
			startBench(t, c.way, "", "--trials", "2").requireOnlyTheBrokenPluginFails(t, c.status, c.says...)
		})
	}
}

// Each of these runs waits out the 15 s for which a plugin may be silent, so they all start before any is examined.
func TestSupervisionOfALongSilence(t *testing.T) {
	t.Parallel()
	frozen := startBench(t, "freezes", "", "--trials", "2")
	silent := startBench(t, "silent", "", "--trials", "2")
	// Its 18 users take a second each, which is longer than it may be silent.
	slowFill := startBench(t, "fills-slowly", "", "--trials", "1", "--users", "18", "--duration", "20ms")
	stopped := startBench(t, "stops-harness", "", "--trials", "6")
	continued := stopped.continueAfter(t, 17*time.Second)

	t.Run("freezes", func(t *testing.T) {
		frozen.requireOnlyTheBrokenPluginFails(t, 3, "frozen or stuck: no answer, and no sign of life for 15s", "last words")
	})

	t.Run("silent", func(t *testing.T) {
		silent.requireOnlyTheBrokenPluginFails(t, 3, "no handshake, and no sign of life for 15s", "last words")
	})

	t.Run("a plugin that fills slowly is not frozen", func(t *testing.T) {
		if series := slowFill.end(t, 0).Cells[0].Series[1]; len(series.Valid()) != 1 {
			t.Errorf("got %+v", series)
		}
	})

	t.Run("a stop of the harness is held against no plugin", func(t *testing.T) {
		<-continued
		for _, series := range stopped.end(t, 0).Cells[0].Series {
			spansStop := func(trial results.Trial) bool { return trial.Elapsed+trial.Paused > 16*time.Second }
			if len(series.Valid()) != 6 || slices.ContainsFunc(series.Trials, spansStop) {
				t.Errorf("got %+v", series)
			}
		}
		// The plugin starts once to declare itself, six times for speed and twice for latency.
		const undisturbed = 1 + 6 + 2
		if log, _ := os.ReadFile(stopped.log); bytes.Count(log, []byte("\n")) <= undisturbed {
			t.Errorf("the round was not run again, as the plugin started only as:\n%s", log)
		}
	})
}

func TestSupervisionOfARunThatIsCutShort(t *testing.T) {
	t.Parallel()
	t.Run("nohup", func(t *testing.T) {
		bench := startBench(t, "sound", "trap '' HUP; ", "--trials", "1000", "--duration", "20ms")
		bench.awaitTrials(t, 1)
		send(t, bench.Cmd, syscall.SIGHUP)
		bench.awaitTrials(t, len(load(t, bench.out).Run.Cells[0].Series[0].Trials)+2)
		send(t, bench.Cmd, syscall.SIGTERM)
		bench.end(t, 3, "--resume --out "+bench.out)
	})

	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 3, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			bench := startBench(t, "sound", "", "--trials", "1000")
			eventually(t, "a trial, and a plugin at work", func() bool {
				store, err := results.Load(bench.out)
				log, _ := os.ReadFile(bench.log)
				lines := strings.Split(strings.TrimSpace(string(log)), "\n")
				return err == nil && len(store.Run.Cells) > 0 && len(store.Run.Cells[0].Series[0].Trials) > 0 &&
					!hasEnded(strings.Fields(lines[len(lines)-1])[0])
			})
			if err := bench.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if run := bench.end(t, status); run.Complete || len(run.Cells[0].Series[0].Trials) == 0 {
				t.Errorf("the run is not partial, or lost its trials: %+v", run)
			}
			bench.requirePartialReport(t)
			bench.requireResumes(t)
		})
	}

	t.Run("closed pipe", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "run")
		script := `"$0" bench --plugins locking --workload hot-user --trials 1 --duration 20ms --out "$1" 2>&1 | true`
		_ = exec.Command("sh", "-c", script, filepath.Join(testbin.Dir(t), "headroom"), out).Run()
		if store, err := results.Load(out); err != nil || !store.Run.Complete {
			t.Errorf("the run was not finished: %v", err)
		}
	})

	t.Run("full disk", func(t *testing.T) {
		// Past this size a write fails half-way, as it does on a full disk.
		bench := startBench(t, "sound", "ulimit -f 16; ", "--trials", "1000", "--duration", "20ms")
		if run := bench.end(t, 3, "saving ", "what had finished is in"); run.Complete || len(run.Cells) == 0 {
			t.Errorf("the run is not partial, or lost its trials: %+v", run)
		}
		bench.requirePartialReport(t)
	})
}
