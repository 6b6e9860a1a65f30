package trace

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

func read(t *testing.T, text string) *Trace {
	t.Helper()
	got, err := Read(new(capacity.Types), write(t, text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// outline writes a line for each job, and for each reason to skip rows.
func outline(t *Trace) []string {
	var lines []string
	for _, job := range t.Jobs {
		line := fmt.Sprintf("%s %s at %v:", job.User, job.Queue, job.Submit-t.Jobs[0].Submit)
		if !job.Master.IsZero() {
			line += fmt.Sprintf(" master %d/%d,", job.Master.MemoryMB, job.Master.VCores)
		}
		for _, task := range job.Tasks {
			if task.Reduce {
				line += " then"
			}
			line += fmt.Sprintf(" %d × %d/%d for %v,", task.Count, task.Size.MemoryMB, task.Size.VCores, task.Duration)
		}
		if job.Lifetime > 0 {
			line += fmt.Sprint(" until ", job.Lifetime)
		}
		lines = append(lines, strings.TrimSuffix(line, ","))
	}
	for _, skipped := range t.Skipped {
		lines = append(lines, fmt.Sprintf("%d from line %d: %s", skipped.Rows, skipped.FirstLine, skipped.Reason))
	}
	return lines
}

// expectJobs reads text in each of the ways that people save it.
func expectJobs(t *testing.T, text, format string, want ...string) *Trace {
	t.Helper()
	got := read(t, text)
	if diff := cmp.Diff(want, outline(got)); diff != "" || got.Format != format {
		t.Errorf("as %s, -want +got:\n%s", got.Format, diff)
	}
	for _, saved := range []string{zipped(text), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if again := outline(read(t, saved)); !slices.Equal(again, outline(got)) {
			t.Errorf("saved otherwise, it gives %q", again)
		}
	}
	return got
}

func expectNotes(t *testing.T, got *Trace, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(got.Notes, parts, strings.Contains) {
		t.Errorf("the notes are %q, want %q", got.Notes, parts)
	}
}

func TestSampleFiles(t *testing.T) {
	const average = " 4 × 1024/1 for 1m0s"
	for name, want := range map[string][]string{
		"rumen.json":          {"ann default at 0s: master 1024/1, 1 × 1024/1 for 20s"},
		"rest-apps.json":      {"ann default at 0s:" + average, "bob default at 1s:" + average},
		"resourcemanager.log": {"ann default at 0s:" + average},
		"sacct.txt":           {"ann batch at 0s: 8 × 1024/1 for 1h0m0s", "bob batch at 1m0s: 4 × 1024/1 for 30m0s"},
		"sls-stream.json":     {"a  at 0s: master 1024/1, 2 × 1024/1 for 10s, until 10m0s"},
		"sls-key-typo.json":   {"default  at 0s: master 1024/1, 6 × 1024/1 for 1m40s"},
		"one-job.swf.bz2":     {"user7  at 0s: 4 × 1024/1 for 10s"},
	} {
		got, err := Read(new(capacity.Types), filepath.Join("testdata", name), Options{})
		if err != nil || !slices.Equal(outline(got), want) {
			t.Errorf("%s: got %q, %v; want %q", name, outline(got), err, want)
		}
	}
}

func TestANamedFormatOverrulesTheContent(t *testing.T) {
	path := write(t, "; a comment, as in SWF\n"+sacctTop+"1|ann|5|00:01:00|2\n")
	if _, err := Read(new(capacity.Types), path, Options{}); err == nil {
		t.Error("it was read as SWF")
	}
	if got, err := Read(new(capacity.Types), path, Options{Format: "SACCT"}); err != nil || len(got.Jobs) != 1 {
		t.Errorf("got %v, %v", got.Jobs, err)
	}
	if _, err := Read(new(capacity.Types), path, Options{Format: "csv"}); !strings.Contains(fmt.Sprint(err),
		"rumen") {
		t.Errorf("got %v, want the list of formats", err)
	}
}

const swfRow = "1 0 -1 10 4 -1 -1 2 -1 -1 1 7 3 -1 -1 -1 -1 -1"

func TestSWFHeader(t *testing.T) {
	for _, c := range []struct {
		header     string
		processors int
		notes      []string
	}{
		{"MaxProcs: 1,024", 1024, nil},
		{"maxprocs:1'024 (128 nodes)", 1024, nil},
		{"MaxProcs: 64 processors", 64, nil},
		{"MaxProcs: -1\n; MaxNodes: 8\n; MaxJobs: 9\n; Note: none", 8, nil},
		{"MaxProcs: 1.024", 0, []string{`it is "1.024"`}},
		{"MaxProcs: 1 024", 0, []string{`it is "1 024"`}},
		{"MaxProcs: 2 x 512", 0, []string{`it is "2 x 512"`}},
		{"MaxProcs: 1k", 0, []string{`it is "1k"`}},
		{"Max Procs: 8", 0, []string{`did you mean "MaxProcs"?`}},
	} {
		got := read(t, "; "+c.header+"\n"+swfRow)
		if got.Processors != c.processors {
			t.Errorf("%s gives %d processors, want %d", c.header, got.Processors, c.processors)
		}
		expectNotes(t, got, c.notes...)
	}
}

func TestSWFWithFurtherColumns(t *testing.T) {
	const job = "user7  at 0s: 4 × 1024/1 for 10s"
	expectNotes(t, expectJobs(t, swfRow+" 2 gpu\n", "SWF", job), "after the 18th")
	expectNotes(t, expectJobs(t, swfRow+"\n"+swfRow+swfRow, "SWF", job, job), "after the 18th", "line 2 has 35 columns")
}

func TestSLSKeysThatHaveNoEffect(t *testing.T) {
	for keys, notes := range map[[2]string][]string{
		{`"job.id": 1, "job.end.ms": 9`, `"container.yarn.io/gpu": 1`}: nil,
		{`"job.id": 1`, `"container.memory.mb": 8192`}:                 {`did you mean "container.memory-mb"?`},
		{`"job.id": 1`, `"container.vCores": 4`}:                       {`did you mean "container.vcores"?`},
		{`"am.memory": 4096`, `"Count": 2`}:                            {`mean "am.memory-mb"?`, `mean "count"?`},
		{`"job.queue": "a"`, `"job.user": "ann"`}: {`mean "job.queue.name"?`,
			`in the object of a job`},
		{`"remark": "x"`, `"container.gpu": 1`}:         {`"remark" is not a key`, `a resource type`},
		{`"job.id": 1`, `"container.request.delay": 5`}: {`unless the job's yarn.sls.am.type is dag`},
		{`"yarn.sls.am.type": "steam"`, `"count": 1`}:   {`not mapreduce, dag or stream`},
	} {
		job := fmt.Sprintf(`{%s, "job.tasks": [{"duration.ms": 1, %s}]}`, keys[0], keys[1])
		got := read(t, job+job)
		expectNotes(t, got, notes...)
		if size := got.Jobs[1].Tasks[0].Size; size.MemoryMB != 1024 || size.VCores != 1 ||
			got.Jobs[1].Master != slsContainer {
			t.Errorf("%s gives %+v", job, got.Jobs[1])
		}
	}
}

//go:embed testdata/attempts.rumen.json
var rumen string

func TestRumen(t *testing.T) {
	want := []string{
		"ann etl at 0s: master 1536/1, 1 × 2048/2 for 7s, then 1 × 1024/1 for 3s",
		"1 from line 14: none of its tasks ran", "1 from line 15: the submission time is unknown",
	}
	got := expectJobs(t, rumen, "Rumen", want...)
	expectNotes(t, got, "is left out", "has 1 GiB", "each task runs once", "names no user")
	if !slices.Equal(got.Nodes, []capacity.Node{slsNodeAt("/r/a"), slsNodeAt("/r/b")}) {
		t.Errorf("the nodes are %v", got.Nodes)
	}
	expectJobs(t, "["+strings.ReplaceAll(rumen, "}\n{", "},\n{")+"]", "Rumen", want...)
}

// The first application waited 40 s, and then averaged 8 GiB and 2 vcores. The second is in two dumps.
//
//go:embed testdata/two-dumps.apps.json
var apps string

//go:embed testdata/apps.xml
var appsXML string

func TestAFoldedTimeBelowZeroIsUnknown(t *testing.T) {
	got := read(t, `{"jobID": "j", "user": "ann", "submitTime": 5000, "mapTasks": [{"attempts": [
		{"result": "KILLED", "startTime": -3600001, "finishTime": 6000}, {"result": "SUCCESS", "startTime": 7000, "finishTime": 17000}]}]}`)
	if len(got.Jobs) != 1 || got.Jobs[0].Tasks[0].Duration.Seconds() != 10 {
		t.Errorf("got %+v", got.Jobs)
	}
}

func TestSlurmsJSONIsToldFromAListOfNodes(t *testing.T) {
	if _, err := detect([]byte(`{"jobs": [{"job_id": 1, "nodes": "n1"}]}`)); err == nil || !strings.Contains(err.Error(), "--parsable2") {
		t.Errorf("got %v", err)
	}
}

func TestApps(t *testing.T) {
	const first = "1001 root.a at 0s: 2 × 4096/1 for 1m0s"
	got := expectJobs(t, apps, "apps", first, "bob b at 1s: 1 × 1024/1 for 50s",
		"1 from line 4: it never held a container",
		"1 from line 5: it lacks memorySeconds or vcoreSeconds, which a ResourceManager gives from Hadoop 2.6 on",
		"1 from line 3: another row describes the same job")
	expectNotes(t, got, "gives only each application's memory-seconds", "still running")
	if got.Peak != (capacity.Resource{MemoryMB: 9 * 1024, VCores: 3}) {
		t.Errorf("the peak is %v", got.Peak)
	}

	record := strings.TrimSuffix(strings.Split(apps, "\n")[1], ",")
	for _, text := range []string{record, "[" + record + "]", `{"app":` + record + "}", appsXML} {
		expectJobs(t, text, "apps", first)
	}
}

//go:embed testdata/mixed.summary.log
var summaries string

func TestSummaries(t *testing.T) {
	got := expectJobs(t, summaries, "summary",
		"ann q,1 at 0s: 2 × 1024/4 for 10s", "bob q at 2s: 2 × 1024/1 for 10s, 1 × 1024/1 for 5s",
		"1 from line 5: another row describes the same job", "1 from line 6: the line is cut short")
	expectNotes(t, got, "gives only each application's memory-seconds", "no launch time")

	late := strings.Repeat("2024-01-01 00:00:00,000 INFO a line of no interest\n", 2000) + summaries
	if got := read(t, late); len(got.Jobs) != 2 {
		t.Errorf("after a long start it has %d jobs", len(got.Jobs))
	}
}

func TestContainersAddUpToTheTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		step := capacity.Resource{MemoryMB: 256 << random.IntN(4), VCores: 1}
		seconds := 10 + random.Int64N(10_000)
		// No container is smaller than the minimum allocation, so an application that holds anything holds at least
		// that.
		app := dump.Record{MemorySeconds: step.MemoryMB * (1 + random.Int64N(seconds<<random.IntN(8)))}
		app.VCoreSeconds = seconds + random.Int64N(seconds<<random.IntN(8))
		var memory, cores float64
		for _, task := range tasksOf(app, step, time.Duration(seconds)*time.Second) {
			if task.Size != task.Size.Most(step).RoundUp(step) || task.Duration.Seconds() > float64(seconds) {
				t.Fatalf("%+v in %d s has the task %+v", app, seconds, task)
			}
			memory += float64(task.Count) * float64(task.Size.MemoryMB) * task.Duration.Seconds()
			cores += float64(task.Count) * float64(task.Size.VCores) * task.Duration.Seconds()
		}
		memoryError, coreError := math.Abs(memory-float64(app.MemorySeconds)), math.Abs(cores-float64(app.VCoreSeconds))
		if memoryError > float64(step.MemoryMB)/1000 || coreError > float64(seconds) {
			t.Fatalf("%+v in %d s comes to %v and %v", app, seconds, memory, cores)
		}
	}
}

//go:embed testdata/two-outputs.sacct.txt
var sacct string

func TestSacct(t *testing.T) {
	got := expectJobs(t, sacct, "sacct", "ann  at 0s: 2 × 1024/1 for 24h0m0s",
		"ann  at 48h0m0s: 1536 × 1024/1 for 1m0s",
		"1 from line 4: it is a job step, not a job", "3 from line 5: it never started",
		"1 from line 3: another row describes the same job",
		"1 from line 12: it was still running, and there is no Elapsed to say for how long")
	if got.Peak.VCores != 1536 {
		t.Errorf("the peak is %v", got.Peak)
	}
	for _, text := range []string{
		"User|Submit|Elapsed|AllocCPUS\nann|1700000000|1-02:03:04|8\n",
		"AllocCPUS^|^ElapsedRaw^|^User^|^Start\n8^|^93784^|^ann^|^2024-01-01T00:00:00+01:00\n",
		"\"User\",\"JobName\",\"Submit\",\"Elapsed\",\"NCPUS\"\n\"ann\",\"a, b\",\"5\",\"26:03:04\",\"8\"\n,,,,\n",
		"User\tSubmit\tElapsed\tAllocCPUS\nann \t5\t1-02:03:04\t 8\n",
	} {
		expectJobs(t, text, "sacct", "ann  at 0s: 8 × 1024/1 for 26h3m4s")
	}
}

//go:embed testdata/nodes.xml
var restNodesXML string

func TestRESTNodes(t *testing.T) {
	node := func(id, host, rack string, mb, cores int64) capacity.Node {
		return capacity.Node{ID: id, Host: host, Rack: rack, Total: capacity.Resource{MemoryMB: mb, VCores: cores}}
	}
	withGPUs := node("n3:1", "n3", "/default-rack", 2048, 2)
	withGPUs.Total = withGPUs.Total.With(2, 4)
	for _, c := range []struct {
		path  string
		want  []capacity.Node
		notes []string
	}{
		{"testdata/rest-nodes.json", []capacity.Node{
			node("n1.example.com:8041", "n1.example.com", "/r1", 16384, 8),
			node("n2.example.com:8041", "n2.example.com", "/r1", 16384, 8),
		}, nil},
		{write(t, restNodesXML), []capacity.Node{node("n1:1", "n1", "/r1", 4096, 8), withGPUs},
			[]string{"labels", "1 node whose"}},
		{
			write(t, `{"nodes":{"node":{"id":"n:1","rack":"/r","nodeLabels":[],"usedMemoryMB":0,"availMemoryMB":8192}}}`),
			[]capacity.Node{node("n:1", "n", "/r", 8192, 8)}, []string{"one for each GiB"},
		},
	} {
		var got Trace
		if err := got.ReadNodes(new(capacity.Types), c.path); err != nil || !slices.Equal(got.Nodes, c.want) {
			t.Errorf("got %v, %v; want %v", got.Nodes, err, c.want)
		}
		expectNotes(t, &got, c.notes...)
	}
}

// BenchmarkRead reads 200,000 jobs of each format that a cluster records.
func BenchmarkRead(b *testing.B) {
	for _, c := range [][4]string{
		{"rumen", "", strings.ReplaceAll(strings.Split(rumen, "\n{")[0], "job_1_1", "job_1_%d"), ""},
		{"apps", "[", strings.Replace(strings.Split(apps, "\n")[1], "a1", "a%d", 1), `{"id":"last"}]`},
		{"apps-xml", "<apps>", "<app><id>%d</id><user>ann</user><startedTime>1</startedTime><finishedTime>9000</finishedTime>" +
			"<memorySeconds>99999</memorySeconds><vcoreSeconds>40</vcoreSeconds>" +
			strings.Repeat("<other>text</other>", 40) +
			"</app>", "</apps>"},
		{"summary", "", strings.Replace(strings.Split(summaries, "\n")[1], "_1_1", "_1_%d", 1), ""},
		{"sacct", sacctTop, "%d|ann|2024-01-01T00:00:00|01:00:00|8", ""},
	} {
		name, first, row, last := c[0], c[1], c[2], c[3]
		b.Run(name, func(b *testing.B) {
			var text strings.Builder
			for i := range 200_000 {
				fmt.Fprintf(&text, row+"\n", i)
			}
			path := write(b, first+text.String()+last)
			b.ReportAllocs()
			for b.Loop() {
				if got, err := Read(new(capacity.Types), path, Options{}); err != nil || len(got.Jobs) != 200_000 {
					b.Fatal(len(got.Jobs), err)
				}
			}
		})
	}
}
