//go:build compat

package compat_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/headroom/headroom/results"
)

func TestRunsOpenWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, fine, "cp", "-R", glob(t, "testdata/"+firstRelease+"/runs")[0], firstRelease)
	// The release's manual has stored runs of bench, verdict and yarn.
	run(t, dir, fine, "cp", "-R", released.path("docs/runs"), release)
	profile := []string{"profile", "--plugins", "locking", "--workload", "place", "--out", dir + "/profile"}
	released.headroom(t, fine, append(profile, brief...)...)

	for _, stored := range slices.Concat(glob(t, dir+"/"+firstRelease+"/*"), glob(t, dir+"/"+release+"/*")) {
		requireOpensWhole(t, stored)
	}
	requireOpensWhole(t, dir+"/profile")
	requireProfilesServed(t, dir, "report", "profile", "--http", "127.0.0.1:0")
}

// requireOpensWhole fails if a run has no report, or once read lacks anything that is in its file.
func requireOpensWhole(t *testing.T, dir string) {
	current.headroom(t, fine, "report", dir)
	current.headroom(t, fine, "report", dir, "--format", "markdown")
	store, err := results.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	written, err := json.Marshal(store.Run)
	if err != nil {
		t.Fatal(err)
	}
	now := values(t, string(written))
	for path, value := range values(t, read(t, dir, "run.json")) {
		isOmitted := now[path] == "" && slices.Contains([]string{"false", "0", `""`, "<nil>"}, value)
		if now[path] != value && !isOmitted && path != ".format" {
			t.Fatalf("%s: %s is %s, and was read as %q", dir, path, value, now[path])
		}
	}
}

var (
	servedAt    = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	profileLink = regexp.MustCompile(`href="([^"]+)"`)
)

// requireProfilesServed runs a command with --http, and fails unless its first profile opens.
func requireProfilesServed(t *testing.T, dir string, args ...string) {
	command := exec.CommandContext(t.Context(), current.path("bin/headroom"), args...)
	command.Dir = dir
	// StderrPipe fails only if the command has already started.
	stderr, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = command.Process.Signal(syscall.SIGINT)
		_ = command.Wait()
	}()
	var address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		address = servedAt.FindString(lines.Text())
	}
	if address == "" {
		t.Fatalf("%v served nothing", command)
	}
	links := matches(profileLink, get(t, address))
	if len(links) == 0 {
		t.Fatalf("%v lists no profile", command)
	}
	get(t, address+links[0])
}

func get(t *testing.T, url string) string {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s gave %s (%v):\n%s", url, response.Status, err, page)
	}
	return string(page)
}

// The example has no admission, which the release's checkpoint says only by leaving it out.
func TestAStoredCheckResumes(t *testing.T) {
	t.Parallel()
	check := []string{"check", "--plugins", released.plugins("example"),
		"--only", "users-model,queue-maximum", "--out", t.TempDir(), "--resume", "--json"}
	before, now := values(t, released.headroom(t, fine, check...)), values(t, current.headroom(t, fine, check...))
	for path, value := range before {
		if strings.Contains(path, "guarantees") && now[path] != value {
			t.Errorf("%s was %s, and is %s", path, value, now[path])
		}
	}
}

func TestReplayFilesFailAlike(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	released.headroom(t, violated, "check", "--plugins", "faulty:fault=stale-rank", "--only", "node-views", "--out", out)
	for _, file := range slices.Concat(glob(t, out+"/faulty*.json"), glob(t, "testdata/"+firstRelease+"/replays/*")) {
		var stored struct{ Plugin, Guarantee, Expected, Actual string }
		if err := json.Unmarshal([]byte(read(t, file)), &stored); err != nil {
			t.Fatal(err)
		}
		output := current.headroom(t, violated, "check", "--plugins", released.plugins(stored.Plugin), "--replay", file)
		// The answer varies in its count of bytes for no-leak, and in its order of calls for linearizability.
		varies := stored.Guarantee == "no-leak" || stored.Guarantee == "linearizability"
		if !varies && !strings.Contains(output, "Expected: "+stored.Expected+"\n    Actual:   "+stored.Actual) {
			t.Errorf("%s holds %+v, and now gives:\n%s", file, stored, output)
		}
		current.headroom(t, fine, "check", "--plugins", "locking", "--replay", file)
	}
}

func TestListsOfKnownDeparturesApply(t *testing.T) {
	t.Parallel()
	known := regexp.MustCompile(`known, and not examined: (.*)`)
	shown := write(t, filepath.Join(t.TempDir(), "known.yaml"), blocks(t, "guarantees.md", "yaml")[0])
	for _, list := range []string{shown, released.path("plugins/hadoop/known.yaml")} {
		check := []string{"check", "--plugins", "locking", "--known", list, "--only", "node-indexes", "--shard", "1/3"}
		requireAll(t, "departures",
			matches(known, released.headroom(t, fine, check...)), matches(known, current.headroom(t, fine, check...)))
	}
}

var digestLine = regexp.MustCompile(`"load": "(\w+)"`)

func TestWorkloadsGiveTheSameTapes(t *testing.T) {
	t.Parallel()
	digests := func(b build, workloads []string) []string {
		out := t.TempDir()
		// A trial this brief may place nothing in a full queue, which is inconclusive. Its tapes are still recorded.
		b.headroom(t, statuses{0, 3}, "bench", "--plugins", "locking", "--workload", strings.Join(workloads, ","), "--out", out,
			"--users", "50", "--nodes", "20", "--workers", "4", "--trials", "1", "--duration", "5ms")
		return matches(digestLine, read(t, out, "run.json"))
	}

	// Only runs of the same tapes can be compared, so the stock workloads keep theirs.
	var stock []string
	for _, file := range glob(t, released.path("loadgen/workloads/*.yaml")) {
		stock = append(stock, strings.TrimSuffix(filepath.Base(file), ".yaml"))
	}
	ofStock := digests(released, stock)
	requireAll(t, "digests of stock tapes", ofStock, digests(current, stock))

	others := []string{
		first.path("loadgen/testdata/everything.yaml"),
		write(t, filepath.Join(t.TempDir(), "shown.yaml"), blocks(t, "workloads.md", "yaml")[0]),
	}
	// The first release's stock files are among these, unchanged.
	files := append(glob(t, released.path("loadgen/workloads/*.yaml")), others...)
	requireAll(t, "digests of tapes", append(ofStock, digests(released, others)...), digests(current, files))
}
