//go:build hadoop

// These tests drive a real ResourceManager on loopback: run them with "make test-hadoop".
package explain

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

var (
	states         = flag.Int("states", 504, "how many stuck states to plant in 3.5.0")
	olderStates    = flag.Int("older-states", 24, "how many in each of the older releases")
	olderRefreshes = flag.Bool("older-refreshes", false, "try the refreshes on the older releases too")
	record         = flag.Bool("record", false, "rewrite "+stuckSample)
)

var (
	causeCount    = len(plantedCauses)
	olderReleases = []string{"2.10.2", "3.3.6", "3.4.3"}
)

const newest = "3.5.0"

// command and reply are the lines of StuckOracle.java.
type command struct {
	Action      string            `json:"action"`
	Settings    map[string]string `json:"settings,omitempty"`
	Application string            `json:"application,omitempty"`
	User        string            `json:"user,omitempty"`
	Queue       string            `json:"queue,omitempty"`
	Label       string            `json:"label"`
	Memory      int64             `json:"memory"`
	VCores      int64             `json:"vcores"`
	Count       int               `json:"count"`
	Strict      bool              `json:"strict"`
}

func (c command) of(size capacity.Resource) command {
	c.Memory, c.VCores = size.MemoryMB, size.VCores
	return c
}

type reply struct {
	Port, Containers   int
	Application, State string
	Refusal            string // It says why a refresh or a submission was refused.
}

type hadoop struct {
	commands *json.Encoder
	replies  *json.Decoder
	url      string
	release  settings.Release
}

// libraries returns the folder of a release's jars.
func libraries(t *testing.T, release string) string {
	t.Helper()
	if release == newest {
		return "../../bin/hadoop"
	}
	folder, err := filepath.Abs("../../yarn/target/" + release + "/dependency")
	maven := exec.Command("mvn", "-B", "-q", "-f", "../../yarn", "-Dhadoop.version="+release, "dependency:copy-dependencies")
	if output, errOfMaven := maven.CombinedOutput(); err != nil || errOfMaven != nil {
		t.Fatalf("%v %v: %s", err, errOfMaven, output)
	}
	return folder
}

// startHadoop puts the files, given as name and text in turn, on the class path.
func startHadoop(t *testing.T, release string, files ...string) *hadoop {
	t.Helper()
	java := exec.Command("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir="+t.TempDir(),
		"--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-cp", write(t, files...)+":../../plugins/hadoop/target/test-classes:"+libraries(t, release)+"/*",
		"io.github.headroom.headroom.hadoop.stuck.StuckOracle", t.TempDir())
	var log bytes.Buffer
	java.Stderr = &log
	in, _ := java.StdinPipe()
	out, _ := java.StdoutPipe()
	if err := java.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		if err := java.Wait(); err != nil {
			t.Errorf("%v: %s", err, log.Bytes()[max(log.Len()-6000, 0):])
		}
	})
	h := &hadoop{commands: json.NewEncoder(in), replies: json.NewDecoder(out)}
	h.release, _ = settings.ParseRelease(release)
	return h
}

func (h *hadoop) do(t *testing.T, c command) reply {
	t.Helper()
	r := h.try(t, c)
	if r.Refusal != "" {
		t.Fatalf("%+v: %s", c, r.Refusal)
	}
	return r
}

func (h *hadoop) try(t *testing.T, c command) (r reply) {
	t.Helper()
	if err := h.commands.Encode(c); err != nil {
		t.Fatal(err)
	}
	if err := h.replies.Decode(&r); err != nil {
		t.Fatalf("%+v: %v", c, err)
	}
	h.url = fmt.Sprintf("http://127.0.0.1:%d", r.Port)
	return r
}

func (h *hadoop) get(t *testing.T, page, format string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, h.url+"/ws/v1/cluster/"+page, nil)
	request.Header.Set("Accept", "application/"+format)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %v %s", page, err, text)
	}
	return string(text)
}

// TestHadoopsStuckStatesGetTheirCause also has Hadoop confirm each state and each advice: the application gets
// nothing while the cause holds, and gets a container once the advised settings are in force.
func TestHadoopsStuckStatesGetTheirCause(t *testing.T) {
	for _, release := range append(olderReleases, newest) {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			plantIn(t, release)
		})
	}
}

func plantIn(t *testing.T, release string) {
	h := startHadoop(t, release)
	var sample []stuck
	var planted, confirmed int
	known := slices.DeleteFunc(slices.Clone(families), func(f family) bool { return f.since > release })
	count := *olderStates
	if release == newest {
		count = *states
	}
	each := (count + len(known) - 1) / len(known)
	for i, family := range known {
		h.do(t, command{Action: "start", Settings: newPlot(t, h, family, 0).settings})
		for n := range each {
			// The seeds are spaced so that a few states in each family still cover all the causes.
			p := newPlot(t, h, family, i*1_000_008+i*each+n)
			s := p.plant()
			format := []string{"json", "xml"}[(n/causeCount+n+i)%2]
			for _, page := range []string{"scheduler", "nodes", "apps"} {
				s.Answers[page+"."+format] = h.get(t, page, format)
			}
			var findings []diagnose.Finding
			t.Run(fmt.Sprint(family.name, "-", s.Seed, "-", s.Cause), func(t *testing.T) {
				findings = s.check(t)
				if n < causeCount {
					if f := findingFor(t, fetching(h.url), s.Application, ""); f.Cause.String() != s.Cause {
						t.Errorf("from --rm: got %+v", f)
					}
				}
			})
			way := 1 + n/causeCount%2
			if family.label != "" && p.cause == diagnose.QueueMaximum {
				way = 1 // The advice depends on what each node has free, which no flag can say.
			}
			if len(findings) > 0 && p.confirm(findings[way]) {
				confirmed++
			}
			planted++
			if n < causeCount {
				sample = append(sample, s)
			}
		}
	}
	t.Logf("planted %d states; in %d, Hadoop gave the container once the advice was followed", planted, confirmed)
	if confirmed < planted/2 {
		t.Errorf("only %d of %d were confirmed", confirmed, planted)
	}
	if *record && release == newest && !t.Failed() {
		saveSample(t, sample)
	}
}

// confirm follows the advice in Hadoop. It reports false where there is no setting to change.
func (p *plot) confirm(f diagnose.Finding) bool {
	if p.cause != diagnose.None {
		if before := p.containers; p.progress(false) != before {
			p.t.Errorf("seed %d: the application was not stuck for %v", p.seed, p.cause)
		}
		if len(f.Changes) == 0 || f.Next != diagnose.None {
			return false
		}
		settings := maps.Clone(p.settings)
		for _, change := range f.Changes {
			key, value, _ := strings.Cut(change, "=")
			settings[key] = value
		}
		p.do(command{Action: "refresh", Settings: settings})
	}
	if before := p.containers; p.progress(true) <= before {
		p.t.Errorf("seed %d: Hadoop gives nothing after %+v\n%v", p.seed, f, p.settings)
	}
	return true
}

func saveSample(t *testing.T, sample []stuck) {
	var packed bytes.Buffer
	text, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	for _, s := range sample {
		if err := json.NewEncoder(text).Encode(s); err != nil {
			t.Fatal(err)
		}
	}
	if err := text.Close(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(stuckSample, packed.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTheConfigurationIsFetchedWhereHadoopServesIt(t *testing.T) {
	var keys string
	for _, pair := range [][2]string{
		{"root.queues", "a"}, {"root.a.capacity", "100"}, {"user.ann.max-parallel-apps", "0"}, // /scheduler does not show the last key.
	} {
		keys += fmt.Sprintf("<property><name>%s%s</name><value>%s</value></property>", settings.Prefix, pair[0], pair[1])
	}
	h := startHadoop(t, newest, "capacity-scheduler.xml", "<configuration>"+keys+"</configuration>")
	h.do(t, command{Action: "start", Settings: map[string]string{"yarn.scheduler.configuration.store.class": "memory"}})
	submit := []Batch{{"ann", 1, of(1, 1)}}
	saved := write(t, "scheduler.xml", h.get(t, "scheduler", "xml"), "conf.xml", h.get(t, "scheduler-conf", "xml"))
	for _, in := range []Inquiry{fetching(h.url + "/cluster/apps"), {States: []string{saved}}} {
		in.Submit = submit
		if f := findingFor(t, in, "new", ""); f.Cause != diagnose.MaxParallelApps {
			t.Errorf("got %+v", f)
		}
	}
}
