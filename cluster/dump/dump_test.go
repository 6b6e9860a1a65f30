package dump_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/explain"
	"github.com/headroom/headroom/loadgen/scenario"
)

// files are the texts of a folder, by name.
type files map[string]string

// record is a node or an application, written as alternating field names and values.
type record []string

func (r record) json() string {
	var members []string
	for i := 0; i < len(r); i += 2 {
		members = append(members, fmt.Sprintf("%q: %q", r[i], r[i+1]))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (r record) xml(name string) (text string) {
	for i := 0; i < len(r); i += 2 {
		text += fmt.Sprintf("<%s>%s</%[1]s>", r[i], r[i+1])
	}
	return fmt.Sprintf("<%s>%s</%[1]s>\n", name, text)
}

func app(number, user, elapsed, held string) record {
	return record{
		"id", "application_1_000" + number, "user", user, "queue", "a", "state", "RUNNING", "allocatedMB", held,
		"startedTime", "1700000000000", "elapsedTime", elapsed, "memorySeconds", "122880", "vcoreSeconds", "120",
	}
}

func node(id, state, used, free string) record {
	return record{
		"id", id, "state", state, "usedMemoryMB", used, "availMemoryMB", free,
		"usedVirtualCores", "2", "availableVirtualCores", "2",
	}
}

var (
	// Ann's application is in an older dump too, from before it passed her limit.
	apps = []record{
		app("1", "ann", "30000", "1024"), app("2", "bob", "60000", "2048"),
		app("1", "ann", "60000", "6144"),
	}
	nodes = []record{
		node("n1:1", "RUNNING", "6144", "12288"), node("n2:1", "DECOMMISSIONING", "2048", "0"), node("n3:1", "LOST", "0", "0"),
	}
)

const queues = `yarn.scheduler.capacity.root.queues=a
yarn.scheduler.capacity.root.a.capacity=100
yarn.scheduler.capacity.root.a.user-limit-factor=0.25
`

func each(records []record, format func(record) string, between string) string {
	var texts []string
	for _, r := range records {
		texts = append(texts, format(r))
	}
	return strings.Join(texts, between)
}

func listing(name string, records ...record) string {
	return fmt.Sprintf(`{"%ss": {"%[1]s": [%s]}}`, name, each(records, record.json, ",\n"))
}

func xmlListing(name string, records ...record) string {
	all := each(records, func(r record) string { return r.xml(name) }, "")
	return fmt.Sprintf(`<?xml version="1.0"?><%ss>%s</%[1]ss>`, name, all)
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func save(t *testing.T, saved files) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, text := range saved {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// understanding is what explain and simulate each make of a folder.
type understanding struct {
	Findings []struct{ User, Cause string }
	Queues   []struct {
		Size map[string]int64 `json:"effective_min"`
	}
	cluster map[string]int64
	seconds []float64 // Each job runs for this long.
}

func readByBoth(t *testing.T, folder string) (u understanding, explainErr, simulateErr error) {
	t.Helper()
	report, explainErr := explain.Diagnose(t.Context(), new(capacity.Types), explain.Inquiry{States: []string{folder}})
	if explainErr == nil {
		var text bytes.Buffer
		_ = report.WriteJSON(&text)
		explainErr = json.Unmarshal(text.Bytes(), &u)
	}
	s, description, simulateErr := scenario.Build(scenario.Options{Trace: folder})
	if simulateErr == nil {
		u.cluster = description.Cluster
		for _, job := range s.Jobs {
			u.seconds = append(u.seconds, job.Tasks[0].Duration.Seconds())
		}
	}
	return u, explainErr, simulateErr
}

func TestBothCommandsReadEveryFormAlike(t *testing.T) {
	type form = func(name string, records ...record) files
	one := func(text func(string, ...record) string) form {
		return func(name string, records ...record) files { return files{name + "s.json": text(name, records...)} }
	}
	edited := func(pairs ...string) form {
		return one(func(name string, r ...record) string {
			return strings.NewReplacer(pairs...).Replace(listing(name, r...))
		})
	}
	joined := func(text func(string, ...record) string) form {
		return one(func(name string, r ...record) string {
			return text(name, r[0]) + text(name) + "\n" + text(name, r[1:]...)
		})
	}
	for title, form := range map[string]form{
		"JSON":        one(listing),
		"XML":         one(xmlListing),
		"joined JSON": joined(listing),
		"joined XML":  joined(xmlListing),
		"NaN":         edited(`"id"`, `"share": NaN, "most": -Infinity, "least": INF, "launchTime": NaN, "id"`),
		"spaces":      edited(`"RUNNING"`, `" RUNNING "`, "\n", "\r\n", `{"apps"`, "\ufeff{\"apps\""),
		"totals": edited(`"usedMemoryMB": "6144", "availMemoryMB": "12288"`,
			`"usedMemoryMB": 6144, "totalResource": {"memory": 18432, "vCores": 4}`),
		"records alone": one(func(_ string, r ...record) string { return each(r, record.json, "\n") }),
		"an array":      one(func(_ string, r ...record) string { return "[" + each(r, record.json, ",") + "]" }),
		"one at a time": one(func(name string, r ...record) string {
			return each(r, func(r record) string { return fmt.Sprintf(`{%q: %s}`, name, r.json()) }, "")
		}),
		"gzip": func(name string, r ...record) files { return files{name + "s.xml.gz": zipped(xmlListing(name, r...))} },
		"pages": func(name string, r ...record) files {
			return files{name + "-1": listing(name, r[1:]...), name + "-2.gz": zipped(xmlListing(name, r[:2]...))}
		},
	} {
		saved := form("app", apps...)
		maps.Copy(saved, form("node", nodes...))
		saved["queues.txt"] = queues
		got, explainErr, simulateErr := readByBoth(t, save(t, saved))
		if explainErr != nil || simulateErr != nil {
			t.Errorf("%s: explain: %v; simulate: %v", title, explainErr, simulateErr)
			continue
		}
		size := map[string]int64{"memory_mb": 20480, "vcores": 8}
		if !maps.Equal(got.Queues[0].Size, size) || !maps.Equal(got.cluster, size) ||
			fmt.Sprint(got.Findings) != "[{ann user-limit}]" || !reflect.DeepEqual(got.seconds, []float64{60, 60}) {
			t.Errorf("%s: got %+v", title, got)
		}
	}
}

func TestOfTwoRowsWithNoTimesTheLastCounts(t *testing.T) {
	row := func(held string) string { return listing("app", app("1", "ann", "", held)) }
	got, err, _ := readByBoth(t, save(t, files{
		"apps-0900.json": row("1024"), "apps-1000.json": row("6144"),
		"nodes.json": listing("node", nodes...), "queues.txt": queues,
	}))
	if err != nil || fmt.Sprint(got.Findings) != "[{ann user-limit}]" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBothCommandsRefuseAlike(t *testing.T) {
	whole := listing("app", apps...)
	for text, cause := range map[string]string{
		whole[:len(whole)-40]:                          "apps.json:3: it is cut short",
		zipped(whole)[:100]:                            "the gzip data is truncated",
		whole + "<html>":                               "apps.json:3: bad JSON",
		xmlListing("app", apps...) + "Bad gateway":     "apps.json:4: this part of it is no answer",
		strings.ReplaceAll(whole, "60000", "60.500"):   `apps.json:2: elapsedTime is "60.500"`,
		`{"apps": {"app": [3]}}`:                       "3 stands where the object of one app should be",
		`{"apps": {"app": ` + strings.Repeat("[", 999): "deeper than the limit",
		`{"RemoteException": {"message": "no admin"}}`: `not its state: "no admin"`,
		"// yesterday\n" + whole:                       "starts with a comment",
		"```json\n" + whole + "\n```":                  "a fence of Markdown",
		"<html><body>Sign in":                          "is an HTML page",
		"This is standby RM. The redirect url is: /":   "standby",
	} {
		folder := save(t, files{"apps.json": text, "nodes.json": listing("node", nodes...), "queues.txt": queues})
		_, explainErr, simulateErr := readByBoth(t, folder)
		if !strings.Contains(fmt.Sprint(explainErr), cause) || !strings.Contains(fmt.Sprint(simulateErr), cause) {
			t.Errorf("want %q; explain: %v; simulate: %v", cause, explainErr, simulateErr)
		}
	}
}

func TestTheSchedulersAnswerGivesBothTheSizeOfTheCluster(t *testing.T) {
	scheduler, err := os.ReadFile("../explain/testdata/rest/am-limit/scheduler.json")
	if err != nil {
		t.Fatal(err)
	}
	folder := save(t, files{"scheduler.json.gz": zipped(string(scheduler)), "apps.json": listing("app", apps...)})
	got, explainErr, simulateErr := readByBoth(t, folder)
	if explainErr != nil || simulateErr != nil || got.cluster["memory_mb"] != 102400 ||
		!maps.Equal(got.cluster, got.Queues[0].Size) {
		t.Errorf("got %+v, %v, %v", got, explainErr, simulateErr)
	}
}

func TestAFailureToReadIsNamedWhereverItFalls(t *testing.T) {
	failure := errors.New("the disk is gone")
	for _, start := range []string{`<apps><app><id>a</i`, `<apps><app><id>a`, `{"apps":{"app":[{"id":"a`} {
		text := bufio.NewReader(io.MultiReader(strings.NewReader(start), iotest.ErrReader(failure)))
		err := dump.New(new(capacity.Types)).Add("apps", text)
		if err == nil || !strings.Contains(err.Error(), failure.Error()) {
			t.Errorf("after %s the error is %v, want %v", start, err, failure)
		}
	}
}
