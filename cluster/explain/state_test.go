package explain

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
)

const amLimit = "testdata/rest/am-limit/"

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func refusal(t *testing.T, in Inquiry) string {
	t.Helper()
	_, err := Diagnose(t.Context(), new(capacity.Types), in)
	if err == nil {
		t.Fatalf("%+v is not refused", in)
	}
	return err.Error()
}

// The answers in this test were written with the fields that each release serves.
func TestOlderHadoops(t *testing.T) {
	const (
		leaf = `{"scheduler": {"schedulerInfo": {"type": "capacityScheduler", "queueName": "root", "capacity": 100,
			"usedCapacity": 50, "queues": {"queue": [{"queueName": "idle", "capacity": 60, "userLimit": 100, "users": null},
			{"queueName": "etl", "capacity": 40, "maxCapacity": 100, "userLimit": 100, "userLimitFactor": 1,
			"resourcesUsed": {"memory": 10240, "vCores": 5}, "numActiveApplications": 1, "numPendingApplications": 1, %s,
			"users": {"user": {"username": "ann", "resourcesUsed": {"memory": "10240", "vCores": 5},
			"numActiveApplications": 1, "numPendingApplications": 1}}}]}}}}`
		apps = `{"apps": {"app": [
			{"id": "application_1_0001", "user": "ann", "queue": "etl", "state": "RUNNING", "allocatedMB": 10240},
			{"id": "application_1_0002", "user": "ann", "queue": "etl", "state": "ACCEPTED", "allocatedMB": 0 %s},
			{"id": "application_1_0003", "user": "ann", "queue": "etl", "state": "FINISHED", "allocatedMB": -1}]}}`
		nodes = `{"nodes": {"node": [{"id": "a:1", "state": "RUNNING", "usedMemoryMB": 10240, "availMemoryMB": 10240},
			{"id": "b:1", "state": "LOST"}]}}`
		counted = `"maxActiveApplications": 1, "maxActiveApplicationsPerUser": 1`
		sized   = `"AMResourceLimit": {"memory": 2048, "vCores": 1}, "usedAMResource": {"memory": 2048, "vCores": 1}`
		request = `, "resourceRequests": [{"capability": {"memory": 3072, "virtualCores": 1}, "numContainers": 1,
			"priority": {"priority": 0}, "resourceName": "*"}]`
	)
	for _, c := range []struct{ release, limit, request, causes, text string }{
		{"2.6", counted, "", "1 user-limit, 2 queue-am-limit", "may run 1 at once"},
		{"2.7", sized, request, "2 queue-am-limit", "needs 3,072 MB"},
	} {
		files := []string{"s.json", fmt.Sprintf(leaf, c.limit), "a.json", fmt.Sprintf(apps, c.request)}
		// Without the nodes, the size follows from the usage.
		for _, folder := range []string{write(t, files...), write(t, append(files, "n.json", nodes)...)} {
			report := diagnosed(t, Inquiry{States: []string{folder}})
			if got := causesOf(report); got != c.causes {
				t.Errorf("%s: got %s, want %s", c.release, got, c.causes)
			}
			expectText(t, textOf(t, report), c.text, "(memory=20Gi,")
		}
	}
}

func TestAnAnswerThatIsCutShortAnywhereSaysSo(t *testing.T) {
	answers := map[string]string{}
	for _, s := range sampleOfStuck(t)[5:7] { // These two states have one format each.
		for name, text := range s.Answers {
			answers[name] = strings.TrimSpace(text)
		}
	}
	if len(answers) != 6 {
		t.Fatalf("the sample has %d kinds of answer", len(answers))
	}
	for name, text := range answers {
		for i := range 60 {
			end := len(text) - 1 - i
			if i >= 20 {
				end = 100 + (i-20)*(len(text)-101)/40
			}
			got := refusal(t, Inquiry{States: []string{write(t, name, text[:end])}})
			expectText(t, got, name, "cut short")
		}
	}
}

func TestWhatIsNoAnswerIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"<!DOCTYPE html><html><body>502</body></html>": "is an HTML page",
		"\n<html>\n<head><title>Error 401":             "is an HTML page",
		"":                                             "is empty",
		`{"sched`:                                      "cut short",
		"HTTP/1.1 200 OK\r\n\r\n{}":                    "HTTP headers",
		"This is standby RM. The redirect url is: /":                          "standby",
		`{"RemoteException": {"message": "not an admin"}}`:                    `state: "not an admin"`,
		`{"scheduler": {"schedulerInfo": {"type": "fairScheduler"}}}`:         "only the Capacity Scheduler",
		`<scheduler><schedulerInfo xsi:type="fifoScheduler"/></scheduler>`:    "only the Capacity Scheduler",
		`{"nodes": [{"name": "another tool's"}]}`:                             "is no answer",
		`{"nodes": null}{"error": 502}`:                                       "part of it is no answer",
		`<nodes/><html></html>`:                                               "part of it is no answer",
		`<nodes><node></nodes><!-- -->`:                                       "bad XML",
		`{"nodes": {"node": {"id": "a", "availMemoryMB": "1,024"}}}`:          `"1,024", which is not a number`,
		`{"apps": {"app": [{"id": "a", "state": "NEW"},, {}]}}`:               "bad JSON at byte 46",
		`{"scheduler": {"schedulerInfo": ` + strings.Repeat(`{"queue":`, 999): "deeper than the limit",
	} {
		expectText(t, refusal(t, Inquiry{States: []string{write(t, "scheduler.json", text)}}), want)
	}
	expectText(t, refusal(t, Inquiry{States: []string{write(t, "notes.txt", "hello")}}), "holds no answer")
	expectText(t, refusal(t, Inquiry{States: []string{amLimit, amLimit + "scheduler.json"}}), "give only one")
	expectText(t, refusal(t, Inquiry{States: []string{amLimit + "apps.json"}}), "the queues are not given")
}

func TestAFolderHoweverItIsSaved(t *testing.T) {
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	scheduler, _ := wide.String(read(t, amLimit+"scheduler.json"))
	folder := write(t, "queues", scheduler, "nodes.json", "\ufeff\r\n"+read(t, amLimit+"nodes.json"),
		"page1.json", read(t, amLimit+"apps.json"), "page2.json", read(t, amLimit+"apps.json"),
		"scheduler.json.old", "{", "notes.txt", "yarn.scheduler.capacity.root.a.capacity=1", "index.html", "<html>",
		"scheduler-conf.json", "This API only supports to retrieve scheduler configuration")
	if got := causesOf(diagnosed(t, Inquiry{States: []string{folder}})); got != "3 queue-am-limit, 5 user-am-limit" {
		t.Errorf("got %s", got)
	}
}

// An answer is read in blocks, whose ends may fall anywhere.
func TestALongAnswerWithAFurtherResource(t *testing.T) {
	const nodes = 2500
	entry := map[string]string{
		"json": `{"name": "%s", "value": %d}`,
		"xml":  `<resourceInformation><name>%s</name><value>%d</value></resourceInformation>`,
	}
	node := map[string]string{
		"json": `{"id": "n%d", "state": "RUNNING", "healthReport": "\"a\": NaN, b", "weight": NaN, "availableResource":
			{"memory": 1024, "vCores": 1, "resourceInformations": {"resourceInformation": [%s, %s, %s]}}}`,
		"xml": `<node><id>n%d</id><!-- <state>LOST</state> --><state><![CDATA[RUNNING]]></state><availableResource>
			<memory>1024</memory><vCores>1</vCores><resourceInformations>%s%s%s</resourceInformations></availableResource></node>`,
	}
	for format, frame := range map[string][3]string{
		"json": {`{"nodes": {"node": [`, ",", `]}}`}, "xml": {"<nodes>", "\r\n", "</nodes>"},
	} {
		var all []string
		for i := range nodes {
			all = append(all, fmt.Sprintf(node[format], i, fmt.Sprintf(entry[format], "memory-mb", 1024),
				fmt.Sprintf(entry[format], "vcores", 1), fmt.Sprintf(entry[format], "yarn.io/gpu", 2)))
		}
		for shift := 0; shift < 400; shift += 50 {
			folder := write(t, "nodes", strings.Repeat(" ", shift)+frame[0]+strings.Join(all, frame[1])+frame[2])
			report := diagnosed(t, Inquiry{States: []string{folder, "testdata/cases/no-nodes.txt"}})
			expectText(t, textOf(t, report), "(memory=2500Gi,vcores=2500,yarn.io/gpu=5000)")
		}
	}
}

func TestNamesFromADumpStayText(t *testing.T) {
	const name = `${x},<b>\u001b[2J\nnone: forged`
	rename := strings.NewReplacer(`"carol"`, `"`+name+`"`, `"a"`, `"`+name+`"`, `root.a"`, `root.`+name+`"`)
	folder := write(t, "s.json", rename.Replace(read(t, amLimit+"scheduler.json")),
		"a.json", rename.Replace(read(t, amLimit+"apps.json")))
	const shown = "${x},<b>\x1b[2J\nnone: forged"
	report := diagnosed(t, Inquiry{States: []string{folder}, Question: Question{Queue: shown}})
	if f := report.findings[0]; f.User != shown || f.Queue != "root."+shown || f.Cause.String() != "queue-am-limit" {
		t.Errorf("got %+v", f)
	}
	if text := textOf(t, report); strings.Contains(text, "\x1b") || strings.Contains(text, "\nnone: forged") {
		t.Errorf("got %q", text)
	}
}

// A tree that is read from a dump, as bench and simulate do, has the quotas that Hadoop served.
func TestADumpIsAConfiguration(t *testing.T) {
	for _, s := range sampleOfStuck(t) {
		for name, text := range s.Answers {
			if !strings.HasPrefix(name, "scheduler") || s.Cause == "no-nodes" {
				continue
			}
			file := filepath.Join(write(t, name, text), name)
			tree, _, err := config.Load(new(capacity.Types), file)
			if err != nil {
				t.Fatalf("seed %d: %v", s.Seed, err)
			}
			served := diagnosed(t, Inquiry{States: []string{file}})
			for i, q := range tree.Resolve(served.question.Totals) {
				for label, got := range q.Effective {
					want := served.queues[i].Effective[label]
					if max(got.Min.MemoryMB-want.Min.MemoryMB, want.Min.MemoryMB-got.Min.MemoryMB) > 1 ||
						max(got.Max.MemoryMB-want.Max.MemoryMB, want.Max.MemoryMB-got.Max.MemoryMB) > 1 {
						t.Errorf("seed %d: %s has %v to %v in %q, and Hadoop served %v to %v",
							s.Seed, q.Path, got.Min, got.Max, label, want.Min, want.Max)
					}
				}
			}
		}
	}
}

var mutations = flag.Int("mutations", 150, "how many damaged states to try")

// Whatever its values are, a state gets findings or a message.
func TestOddValuesDoNotCrash(t *testing.T) {
	value := regexp.MustCompile(`:(-?[\d.]+|"[^"]*"|true|false)[,}]`)
	odd := []string{"0", "-1", "1", "1e30", "0.001", "2147483647", `""`, `"x"`, `"root"`, `"*"`, "null", "{}", "NaN"}
	sample := slices.DeleteFunc(sampleOfStuck(t), func(s stuck) bool { return s.Answers["apps.json"] == "" })
	answered := 0
	for seed := range uint64(*mutations) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := sample[random.IntN(len(sample))]
		var files []string
		for _, name := range []string{"scheduler.json", "nodes.json", "apps.json"}[:1+random.IntN(3)] {
			choice := odd[random.IntN(len(odd))]
			files = append(files, name, value.ReplaceAllStringFunc(s.Answers[name], func(old string) string {
				if random.IntN(60) > 0 {
					return old
				}
				return ":" + choice + old[len(old)-1:]
			}))
		}
		in := Inquiry{States: []string{write(t, files...)}}
		if random.IntN(2) == 0 {
			in.Queue, in.Submit = s.Flags.Queue, []Batch{{"ann", 1, of(1, 1)}}
		}
		if report, err := Diagnose(t.Context(), new(capacity.Types), in); err == nil {
			answered++
			expectText(t, textOf(t, report), "Calculator", "!%!", "!NaN")
			if err := report.WriteJSON(io.Discard); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
	if answered < *mutations/3 {
		t.Errorf("only %d states were answered", answered)
	}
}
