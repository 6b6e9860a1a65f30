//go:build compat

package compat_test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
)

// shownCommand matches a command in a block of the manual, up to any comment.
var shownCommand = regexp.MustCompile(`(?m)^ *(?:\$ )?(?:bin/)?headroom ([^#\n]*)`)

// lighter has the flags that make each slow command small. They replace any that the manual gives.
var lighter = map[string][]string{
	"bench":      {"--users", "50", "--nodes", "20", "--trials", "1", "--duration", "10ms"},
	"profile":    {"--users", "50", "--nodes", "20", "--trials", "1", "--duration", "40ms"},
	"verdict":    append([]string{"--workload", "place", "--shard", "3/3"}, brief...),
	"gate":       {"--workload", "heartbeat", "--users", "50", "--duration", "40ms", "--budget", "5s"},
	"check":      {"--shard", "1/3", "--budget", "1ms"},
	"interleave": {"--budget", "1s"},
}

// fewer has the flags that narrow a command, if the manual does not give them.
var fewer = map[string][]string{
	"bench":   {"--workload", "heartbeat"},
	"verdict": {"--plugins", "concurrent"},
}

// endsAs gives the status of the commands that are not simply fine, by a part of their text.
var endsAs = map[string]statuses{
	"--require exact": violated,
	"faulty":          violated,
	"--replay FILE":   violated,
	"verdict":         judged,
	"gate":            judged,
	"compare":         judged,
}

// The commands that need Hadoop are left out, because they take minutes. TestCommandsKeepTheirFlags covers their
// flags.
func TestTheManualsCommandsWork(t *testing.T) {
	t.Parallel()
	standIns := makeStandIns(t)
	var seen []string
	for _, page := range glob(t, released.path("docs/*.md")) {
		var lines []string
		for _, line := range matches(shownCommand, strings.ReplaceAll(read(t, page), "\\\n", "")) {
			line = strings.TrimSpace(line)
			if !strings.Contains(line, "hadoop") && !strings.HasPrefix(line, "yarn") && !slices.Contains(seen, line) {
				lines, seen = append(lines, line), append(seen, line)
			}
		}
		if len(lines) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			// The commands of a page share a folder, so each finds what those before it left.
			dir := t.TempDir()
			for _, line := range lines {
				runShown(t, dir, line, standIns)
			}
			requireNoFailure(t, dir)
		})
	}
	if len(seen) < 30 {
		t.Errorf("found only these commands in the manual: %q", seen)
	}
}

func runShown(t *testing.T, dir, line string, standIns *strings.Replacer) {
	words, err := shellquote.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	var args []string
	for _, word := range words {
		if strings.Contains(word, "*") {
			args = append(args, glob(t, filepath.Join(dir, word))...)
			continue
		}
		// The marks let a stand-in ask for the beginning or the end of a word.
		word = strings.Trim(standIns.Replace("^"+word+"$"), "^$")
		if strings.Contains(word, "://") && !strings.HasPrefix(word, "http://127.0.0.1:") {
			t.Fatalf("%s needs a stand-in on loopback", word)
		}
		args = append(args, word)
	}
	args = madeSmall(args)
	want := fine
	for part, status := range endsAs {
		if strings.Contains(" "+line+" ", " "+part) {
			want = status
		}
	}
	began := time.Now()
	if slices.Contains(args, "--http") {
		requireProfilesServed(t, dir, args...)
	} else if output := run(t, dir, want, current.path("bin/headroom"), args...); output == "" {
		t.Errorf("headroom %s printed nothing", line)
	}
	t.Logf("%v: headroom %s", time.Since(began).Round(time.Second/10), line)
}

// requireNoFailure looks for a plugin that failed, which the status 3 does not tell from a close result.
func requireNoFailure(t *testing.T, dir string) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "run.json" && strings.Contains(read(t, path), `"failure":`) {
			t.Errorf("a plugin failed:\n%s", read(t, path))
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func madeSmall(args []string) []string {
	command := args[0]
	switch {
	case slices.Contains(args, "--replay") || slices.Contains(args, "--cases"):
		return args
	case slices.Contains(args, "--interleave"):
		command = "interleave"
	}
	for flag := range slices.Chunk(lighter[command], 2) {
		if at := slices.Index(args, flag[0]); at >= 0 {
			args = slices.Delete(args, at, at+2)
		}
		args = append(args, flag...)
	}
	for flag := range slices.Chunk(fewer[command], 2) {
		if !slices.Contains(args, flag[0]) {
			args = append(args, flag...)
		}
	}
	return args
}

// makeStandIns makes the files and the server that the manual leaves to its reader.
func makeStandIns(t *testing.T) *strings.Replacer {
	dir, answers := t.TempDir(), released.path("capacity/explain/testdata/rest/user-limit")
	resourceManager := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(answers, path.Base(r.URL.Path)+".json"))
	}))
	t.Cleanup(resourceManager.Close)

	const jobs = "; MaxProcs: 8\n1 0 0 100 4 -1 -1 4 -1 -1 1 1 1 -1 -1 -1 -1 -1\n2 5 0 100 4 -1 -1 4 -1 -1 1 2 1 -1 -1 -1 -1 -1\n"
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	// A write to a Buffer cannot fail.
	_, _ = packer.Write([]byte(jobs))
	_ = packer.Close()
	queues := matches(regexp.MustCompile(`(?s)\$ cat queues.txt\n(.*?) *\$`), read(t, released.path("docs/explain.md")))

	return strings.NewReplacer(
		"http://rm.example.com:8088", resourceManager.URL,
		"^:8080", "127.0.0.1:0",
		"^DIR", mine, "^.$", mine, "^./cmd/my-plugin", mine,
		"./headroom-plugin-mine", filepath.Join(mine, "headroom-plugin-mine"),
		"^./cmd/", current.path("cmd")+"/", "^cmd/", current.path("cmd")+"/",
		"^bin/", current.path("bin")+"/", "^../base/", released.root+"/",
		"^capacity/", released.path("capacity")+"/", "^loadgen/", released.path("loadgen")+"/",
		"^RUN", released.path("docs/runs/caller-lock"),
		"^FILE", write(t, filepath.Join(dir, "replay.json"), blocks(t, "guarantees.md", "json")[0]),
		"^results/runs/race/headroom-plugin-sharded.atomic-writes.json",
		glob(t, "testdata/"+release+"/replays/interleaved.json")[0],
		"^queues.txt", write(t, filepath.Join(dir, "queues.txt"), queues[0]),
		"^jobs.swf", write(t, filepath.Join(dir, "jobs.swf"), jobs),
		"^KTH-SP2-1996-2.1-cln.swf.gz", write(t, filepath.Join(dir, "jobs.swf.gz"), packed.String()),
		"^apps.json", released.path("loadgen/trace/testdata/rest-apps.json"),
		"^nodes.json", released.path("loadgen/trace/testdata/rest-nodes.json"),
		"^capacity-scheduler.xml", filepath.Join(answers, "capacity-scheduler.xml"),
	)
}
