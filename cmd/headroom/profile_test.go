package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/headroom/headroom/results"
)

// TestProfile profiles a planted hot lock once, and examines all that comes of it.
func TestProfile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	planted, run := testPlugin(t, "planted", "planted"), filepath.Join(dir, "run")
	command := headroom(t, "profile", "--workload", "heartbeat", "--trials", "3", "--duration", "100ms", "--out", run,
		"--plugins", planted+":hot-lock=true:spin=2000,"+planted+":profiles=false,locking")
	// Nothing would contend on one processor.
	command.Env = append(os.Environ(), "GOMAXPROCS=4")
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	store, err := results.Load(run)
	if err != nil {
		t.Fatal(err)
	}
	cell := &store.Run.Cells[0]

	t.Run("the planted lock is named first", func(t *testing.T) {
		source, err := os.ReadFile("testdata/planted/main.go")
		if err != nil {
			t.Fatal(err)
		}
		line := 1 + slices.IndexFunc(strings.Split(string(source), "\n"), func(l string) bool { return strings.Contains(l, "the planted site") })
		first := regexp.MustCompile(`(?m)^  lock wait .*`).Find(output)
		if want := fmt.Sprintf(`main\.\(\*manager\)\.limitUnderHotLock +planted/main\.go:%d$`, line); !regexp.MustCompile(want).Match(first) {
			t.Errorf("the first site is %q, want %s", first, want)
		}
	})

	t.Run("pprof names the plugin's function first", func(t *testing.T) {
		for plugin, want := range map[int]string{0: "main.(*manager).limitUnderHotLock", 2: "plugins/locking.(*manager)."} {
			for _, kind := range []string{"mutex", "block"} {
				file := filepath.Join(run, "profiles", cell.ID(), store.Run.Plugins[plugin].ID, kind+".pb.gz")
				top, err := exec.CommandContext(t.Context(), "go", "tool", "pprof", "-top", file).CombinedOutput()
				if first := regexp.MustCompile(`cum%\n.*`).Find(top); err != nil || !strings.Contains(string(first), want) {
					t.Errorf("%v: %s does not come first in:\n%s", err, want, top)
				}
			}
		}
	})

	t.Run("profiled trials are apart from the timed ones", func(t *testing.T) {
		if s := cell.Series[0]; len(s.Trials) != 3 || s.Profile.Trials != 2 {
			t.Errorf("%d timed and %d profiled trials, want 3 and 2", len(s.Trials), s.Profile.Trials)
		}
	})

	t.Run("a plugin without profiles is unsupported, and still timed", func(t *testing.T) {
		if s := cell.Series[1]; !s.Profile.Unsupported || s.Failure != "" || len(s.Trials) != 3 || !strings.Contains(string(output), "it lacks profiles") {
			t.Errorf("got %+v and:\n%s", s.Profile, output)
		}
	})

	t.Run("the files hold the window only", func(t *testing.T) {
		for _, kind := range []string{"mutex", "block", "cpu", "allocs"} {
			data, err := os.ReadFile(filepath.Join(run, "profiles", cell.ID(), store.Run.Plugins[0].ID, kind+".pb.gz"))
			if err != nil {
				t.Fatal(err)
			}
			p, err := profile.ParseData(data)
			if err != nil {
				t.Fatal(err)
			}
			for _, sample := range p.Sample {
				for _, location := range sample.Location {
					for _, line := range location.Line {
						// Only the first column is compared, because what the setup allocated may be freed in the
						// window.
						if name := line.Function.Name; (strings.Contains(name, "(*Host).Apply") || strings.Contains(name, "(*Host).newCrew")) && sample.Value[0] != 0 {
							t.Errorf("the %s profile has %v in %s", kind, sample.Value, name)
						}
					}
				}
			}
		}
	})

	t.Run("pprof's interface is served on loopback", func(t *testing.T) {
		server := headroom(t, "report", run, "--http", ":0")
		// With an empty PATH the server cannot find Graphviz.
		server.Env = append(os.Environ(), "PATH=", "HOME="+dir, "XDG_CONFIG_HOME="+dir)
		stderr, _ := server.StderrPipe()
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() {
			_ = server.Process.Signal(os.Interrupt)
			if err := server.Wait(); err != nil {
				t.Errorf("after an interrupt: %v", err)
			}
		}()
		announcement, _ := bufio.NewReader(stderr).ReadString('\n')
		address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(announcement)
		if address == "" {
			t.Fatalf("it announced %q", announcement)
		}
		for _, page := range []struct{ path, host, want string }{
			{"/", "", `href="/0/0/mutex/flamegraph"`},
			{"/0/0/mutex/flamegraph", "", "limitUnderHotLock"},
			{"/0/0/block/top", "localhost", "limitUnderHotLock"},
			{"/0/0/mutex/flamegraph", "rebound.invalid", "use localhost"},
		} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address+page.path, nil)
			request.Host = page.host
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if !strings.Contains(string(body), page.want) {
				t.Errorf("%s answered %s without %q", page.path, response.Status, page.want)
			}
		}
	})
}
