package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/results"
)

const swf = ` ; MaxNodes: 8
; MaxProcs: 16

1  0 -1  10  4 1.5 -1  2 -1 -1 1  7  3 -1 -1 -1 -1 -1
2  5 -1 2.5 -1  -1 -1  2 -1 -1 1 -1 -1 -1 -1 -1 -1 -1 ; only requested
3  6 -1   0  1  -1 -1 -1 -1 -1 1  7  3 -1 -1 -1 -1 -1
4  6 -1  -1  1  -1 -1 -1 -1 -1 5  7  3 -1 -1 -1 -1 -1
5  6 -1   0  1  -1 -1 -1 -1 -1 1  7  3 -1 -1 -1 -1 -1
6  6 -1   9 -1  -1 -1 -1 -1 -1 1  7  3 -1 -1 -1 -1 -1
7  6 -1   9  1  -1 -1 -1 -1 -1 2  7  3 -1 -1 -1 -1 -1
8 -1 -1   9  1  -1 -1 -1 -1 -1 1  7  3 -1 -1 -1 -1 -1
9  6 -1   9 1e30 -1 -1 -1 -1 -1 1 7  3 -1 -1 -1 -1 -1
`

const sls = `/* a { in a comment **/
{"num.nodes": 3, "num.racks": 2} // and a " too
{
  "job.start.ms": "1000", "job.user": "a\"}//\\", "job.queue.name": "etl", "job.count": 2, "am.memory-mb": 2048,
  "job.tasks": [
    {"count": "3", "container.duration.ms": 5, "container.start.ms": 1, "container.end.ms": 2, "container.yarn.io/gpu": 1}, // }
    {"container.type": "reduce", "container.start.ms": 10, "container.end.ms": 30, "container.host": "/rack0/node0"}
  ]
}
{"yarn.sls.am.type": "dag", "job.tasks": [{"container.type": "reduce", "duration.ms": 7, "container.request.delay": 9, "container.host": "/r/n"}]}
{"job.tasks": []}
{"job.tasks": [{"container.start.ms": 5}]}
`

func write(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// expect reads text in each of the ways that people save it.
func expect(t *testing.T, text string, want *Trace) {
	t.Helper()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, content := range map[string]string{
		"plain": text, "gzip": zipped(text), "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":  strings.ReplaceAll(text, "\n", "\r"),
		"BOM": "\ufeff" + text, "UTF-16": utf16, "tabs": strings.ReplaceAll(text, "  ", "\t"),
		"no last line end": strings.TrimSuffix(text, "\n"),
	} {
		got, err := Read(new(capacity.Types), write(t, content), Options{})
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(capacity.Resource{})); err != nil || diff != "" {
			t.Errorf("%s: %v, -want +got:\n%s", name, err, diff)
		}
	}
}

func TestSWF(t *testing.T) {
	expect(t, swf, &Trace{
		Name: "t", Format: "SWF", Processors: 16,
		Jobs: []Job{
			{Line: 4, User: "user7", Group: "group3", Rigid: true,
				Tasks: []Task{{Size: Processor, Count: 4, Duration: 10 * time.Second}}},
			{Line: 5, Submit: 5 * time.Second, User: "unknown", Group: "unknown", Rigid: true,
				Tasks: []Task{{Size: Processor, Count: 2, Duration: 2500 * time.Millisecond}}},
		},
		Skipped: []results.SkippedRows{
			{Reason: "the run time is zero", Rows: 2, FirstLine: 6},
			{Reason: "the run time is unknown", Rows: 1, FirstLine: 7},
			{Reason: "the number of processors is unknown or zero", Rows: 1, FirstLine: 9},
			{Reason: "it is a part of a job that another row sums up (status 2 to 4)", Rows: 1, FirstLine: 10},
			{Reason: "the submission time is unknown", Rows: 1, FirstLine: 11},
			{Reason: "it has more containers than the limit of 1000000", Rows: 1, FirstLine: 12},
		},
	})
}

func TestSLS(t *testing.T) {
	const ms, user = time.Millisecond, `a"}//\`
	twice := Job{Line: 3, Submit: time.Second, User: user, Group: user, Queue: "etl",
		Master: slsContainer.With(0, 2048), Tasks: []Task{
			{Size: slsContainer.With(2, 1), Count: 3, Duration: 5 * ms},
			{Size: slsContainer, Count: 1, Duration: 20 * ms, Reduce: true},
		}}
	node := func(rack, host string) capacity.Node {
		return capacity.Node{ID: rack + "/" + host, Host: host, Rack: rack, Total: slsNode}
	}
	expect(t, sls, &Trace{
		Name: "t", Format: "SLS",
		Jobs: []Job{twice, twice, {
			Line: 10, User: "default", Group: "default", Master: slsContainer,
			Tasks: []Task{{Size: slsContainer, Count: 1, Duration: 7 * ms, Delay: 9 * ms}},
		}},
		Nodes: []capacity.Node{node("/rack0", "node0"), node("/rack1", "node1"), node("/rack0", "node2"),
			node("/r", "n")},
		Skipped: []results.SkippedRows{
			{Reason: "it has no tasks", Rows: 1, FirstLine: 11},
			{Reason: "a task has no positive duration", Rows: 1, FirstLine: 12},
		},
		Notes: []string{"locality is not simulated: a container runs on any node, whatever its container.host"},
	})
}

const nodes = `[{"rack": "a", "nodes": [{"node": "n", "memory-mb": "2048", "labels": "x(exclusive=false)"}, {}]},
{"rack": "b", "nodes": [{"node": "n", "vcores": 4}]}]`

func TestNodesFile(t *testing.T) {
	var got Trace
	want := Trace{Notes: []string{labelsNote}, Nodes: []capacity.Node{
		{ID: "/a/n", Host: "n", Rack: "/a", Total: slsNode.With(0, 2048)},
		{ID: "/a/null", Host: "null", Rack: "/a", Total: slsNode},
		{ID: "/b/n", Host: "n", Rack: "/b", Total: slsNode.With(1, 4)},
	}}
	err := got.ReadNodes(new(capacity.Types), write(t, nodes))
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(capacity.Resource{})); err != nil || diff != "" {
		t.Errorf("%v, -want +got:\n%s", err, diff)
	}
	for content, cause := range map[string]string{
		"":  "holds no node",
		sls: ":2: a nodes file is the answer",
		`{"nodes": {"node": [{"id": "n", "state": "UP"}]}}`:      `:1: state is "UP"`,
		`{"nodes": {"node": [{"id": "n", "availMemoryMB": 1}]}}`: ":1: a node needs an id, and either",
	} {
		if err := got.ReadNodes(new(capacity.Types), write(t, content)); err == nil ||
			!strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

const sacctTop = "JobID|User|Submit|Elapsed|NCPUS\n"

func TestErrorsNameFileLineAndCause(t *testing.T) {
	row := func(submit, processors string) string {
		return "1 " + submit + " -1 10 " + processors + " -1 -1 2 -1 -1 1 7 3 -1 -1 -1 -1 -1\n"
	}
	var rows, jobs strings.Builder
	for i := range 5000 {
		rows.WriteString(row(fmt.Sprint(i*i), "1"))
		fmt.Fprintf(&jobs, "{\"job.start.ms\": %d, \"job.tasks\": [{\"duration.ms\": 1}]}\n", i*i)
	}
	half := func(text string) string { return text[:len(text)/2] }
	whole := zipped(rows.String())
	for _, c := range [][2]string{
		{"; h\n1 2 3\n", `2: an SWF row has 18 numbers .* has 3`},
		{row("0", "1") + row("x\x1b", "1"), `2: field 2 \(submission time\) is "x\\x1b"`},
		{row("NaN", "1"), `1: field 2`},
		{row("1e18", "1"), `1: the submission time is 1e\+18, and must be from 0`},
		{row("0", "1.5"), `1: the number of processors is 1.5`},
		{";" + strings.Repeat("1", maxLineBytes), `1: the line is longer`},
		{half(whole), `2\d\d\d: the gzip data is truncated`},
		{whole[:len(whole)-3], `5001: the gzip data is truncated`},
		{whole[:5], ` the gzip data is truncated`},
		{half(zipped(rows.String()[:300])), `\d: the gzip data is truncated`},
		{whole[:len(whole)-8] + "\x00\x00\x00\x00\x00\x00\x00\x00", `5001: the gzip data is damaged`},
		{whole[:200] + "damage" + whole[206:], `\d*:? the gzip data is damaged`},
		{"BZh9damage", `\d*:? the bzip2 data is damaged`},
		{"\xfd7zXZ\x00\x00", ` it is packed with xz`},
		{"\x28\xb5\x2f\xfd\x00", ` it is packed with zstd`},
		{"PK\x03\x04\x00", ` it is packed with zip`},
		{zipped(strings.Repeat("\x00", 257) + "ustar\x0000"), ` it is packed with tar`},
		{"job,seconds\n1,60\n", ` this is no known kind of trace(?s).*swf.*sls.*rumen.*apps.*summary.*sacct`},
		{"2024-01-01 00:00:00,000 INFO started\n", ` it has no ApplicationSummary line(?s).*rumen`},
		{half(zipped(jobs.String())), `2\d\d\d: the gzip data is truncated`},
		{half(zipped(jobs.String()[:300])), `\d: the gzip data is truncated`},
		{"\n{\"job.tasks\": [\n{}", `3: the file ends inside the object that begins on line 2`},
		{"{\"job.id\": 1}\n{\n\"a\": 1\n\"b\": 2}", `4: bad JSON`},
		{"{\"job.id\": 1}\nx", `2: bad JSON: "x"`},
		{`{"job.tasks": [{"count": "many"}]}`, `1: count is "many"`},
		{`{"job.tasks": [{"container.memory-mb": "1G"}]}`, `1: container.memory-mb is "1G"`},
		{`{"job.tasks": [{"container.yarn.io/gpu": "one"}]}`, `1: container.yarn.io/gpu is "one"`},
		{"\n{\"job.tasks\": [\n{\"count\": 1.5}]}", `2: count is "1.5".* on lines 2 to 3`},
		{`{"job.tasks": 3}`, `1: job.tasks must be an array`},
		{`{"job.start.ms": -5}`, `1: job.start.ms is "-5"`},
		{`{"job.count": 2000001, "job.tasks": [{"duration.ms": 1}]}`, `1: the trace has more jobs than the limit`},
		{`{"num.nodes": 100001}`, `1: num.nodes is "100001"`},
		{`{"workloads": []}`, ` this is a SYNTH recipe`},
		{nodes, ` this is a list of nodes`},
		{`{"other": 1}`, ` this is no known kind of trace`},
		{`{"num.nodes": 1} {"other": 1}`, `1: the object has neither`},
		{"{\"jobID\": 1}\n{\"other\": 1}", `2: the object has neither jobID`},
		{`{"jobID": 1, "mapTasks": 3}`, `1: "mapTasks" cannot be a JSON number`},
		{`{"jobID": 1, "mapTasks": [{"attempts": [{"startTime": "soon"}]}]}`, `1: an attempt's startTime is "soon"`},
		{"[{\"jobID\": 1},\n{\"jobID\": 2}", `2: the file ends inside an array`},
		{"{\"apps\": {\"app\": [\n{\"id\": 1},\n{\"id\": 2 3}]}}", `3: bad JSON`},
		{`{"apps": {"app": [{"id": 1}]}`, `1: it is cut short`},
		{`{"apps": {"app": [{"id": 1}]}}]`, `1: bad JSON`},
		{`{"apps": {"App": []}}`, ` this is no known kind of trace`},
		{`{"apps": {"app": [{"id": 1, "memorySeconds": "1,024"}]}}`, `1: memorySeconds is "1,024"`},
		{`{"app": {"id": 1, "startedTime": 1700000000}}`, `1: the submission time 1700000000 looks like seconds`},
		{"<apps>\n<app><id>1</id></app>\n<app>", `3: it is cut short`},
		{"\nappId=application_1_1,name=n,finishTime=x,", `2: finishTime is "x"`},
		{"JobID|JobName|Partition|Account|AllocCPUS|State\n", `1: the header lacks User, Submit, Elapsed`},
		{"JobID  User  Submit  Elapsed  NCPUS\n", `1: these columns have fixed widths`},
		{sacctTop + "1|ann|2024-01-01T00:00:00|00:01:00\n",
			`2: the row has 4 fields between "\|", and the header has 5`},
		{sacctTop + "1|ann|01/02/24|00:01:00|1\n", `2: Submit is "01/02/24".*SLURM_TIME_FORMAT`},
		{sacctTop + "1|ann|5|an hour|1\n", `2: Elapsed is "an hour"`},
		{sacctTop + "1|ann|5|00:01:00|1,024\n", `2: NCPUS is "1,024"`},
		{"JobName|User|Submit|Elapsed|NCPUS|Comment\na|b|ann|5|00:01:00|1|c\n", `2: the row has 7 fields`},
	} {
		path := write(t, c[0])
		_, err := Read(new(capacity.Types), path, Options{})
		if !regexp.MustCompile("^" + regexp.QuoteMeta(path) + ":" + c[1]).MatchString(fmt.Sprint(err)) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(swf)
	f.Add(sls)
	f.Add(nodes)
	f.Add(restNodesXML)
	f.Add(rumen)
	f.Add(apps)
	f.Add(summaries)
	f.Add(sacct)
	f.Fuzz(func(t *testing.T, text string) {
		open := func() *bufio.Reader { return bufio.NewReader(strings.NewReader(text)) }
		var jobs, cluster Trace
		_ = cluster.ReadNodes(new(capacity.Types), write(t, text))
		err := newReader(&jobs, new(capacity.Types)).read(nil, open())
		if err != nil {
			if _, raw := errors.AsType[*strconv.NumError](err); raw {
				t.Errorf("a raw error: %v", err)
			}
			return
		}
		for _, job := range jobs.Jobs {
			for _, task := range job.Tasks {
				if min(job.Submit, task.Duration, task.Delay) < 0 || job.User == "" || task.Count < 1 ||
					!task.Size.InRange() {
					t.Fatalf("accepted %+v", job)
				}
			}
		}
	})
}
