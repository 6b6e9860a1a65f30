//go:build hadoop

// These tests ask Hadoop's real CapacityScheduler: run them with "make test-hadoop".
package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

var (
	trees  = flag.Int("trees", 1500, "how many trees to put to Hadoop")
	record = flag.Bool("record", false, "rewrite "+hadoopsAnswers)
)

const (
	recordedTrees = 240
	labelsKey     = ".accessible-node-labels."
)

var schedulerKey = regexp.MustCompile(`^yarn\.(scheduler\.|resource-types)`)

func encodeLines[T any](t *testing.T, values []T) []byte {
	t.Helper()
	var text bytes.Buffer
	for _, value := range values {
		if err := json.NewEncoder(&text).Encode(value); err != nil {
			t.Fatal(err)
		}
	}
	return text.Bytes()
}

func askHadoop(t *testing.T, questions []question) (exchanges []exchange) {
	t.Helper()
	java := exec.CommandContext(t.Context(), "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-cp", "../../plugins/hadoop/target/test-classes:../../bin/hadoop/*", "io.github.headroom.headroom.hadoop.QuotaOracle")
	java.Stdin, java.Stderr = bytes.NewReader(encodeLines(t, questions)), os.Stderr
	output, err := java.Output()
	answers := decodeLines[answer](t, output)
	if err != nil || len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions: %v", len(answers), len(questions), err)
	}
	for i := range answers {
		exchanges = append(exchanges, exchange{questions[i], answers[i]})
	}
	return exchanges
}

func TestPublicConfigurationsAgreeWithHadoop(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/inputs/configs/*")
	if len(paths) == 0 {
		t.Skip("the public inputs are absent")
	}
	var questions []question
	for _, path := range paths {
		q := question{Properties: map[string]string{}, Partitions: map[string]amounts{"": {"memory_mb": 1_000_000, "vcores": 777}}}
		sources, _ := dump.New(new(capacity.Types)).SettingSources([]string{path})
		written, err := sources.Written()
		if filepath.Ext(path) == ".xml" {
			q.XML, _ = filepath.Abs(path)
		} else if err != nil {
			t.Fatal(err)
		}
		for key, value := range written {
			if q.XML == "" && schedulerKey.MatchString(key) {
				q.Properties[key] = value
			}
			if _, rest, labelled := strings.Cut(key, labelsKey); labelled {
				label, _, _ := strings.Cut(rest, ".")
				q.Partitions[label] = amounts{"memory_mb": 123_456, "vcores": 99}
			}
		}
		questions = append(questions, q)
	}
	for i, e := range askHadoop(t, questions) {
		var types capacity.Types
		tree, _, err := Load(&types, paths[i])
		if difference := e.difference(&types, tree, err); difference != "" {
			t.Errorf("%s: %s", paths[i], difference)
		} else if err != nil {
			t.Logf("both refuse %s: %s", filepath.Base(paths[i]), e.Refusal)
		}
	}
}

func TestSpellingsAreReadAsHadoopReadsThem(t *testing.T) {
	var questions []question
	for _, s := range spellings {
		total := amounts{"memory_mb": 100_000, "vcores": 100}
		questions = append(questions, question{Properties: s.properties(), Partitions: map[string]amounts{"": total}})
	}
	for i, e := range askHadoop(t, questions) {
		tree, _, err := spellings[i].load(t)
		if difference := e.difference(new(capacity.Types), tree, err); difference != "" {
			t.Errorf("%q: %s", spellings[i], difference)
		}
	}
}

// The yarn command hands these keys to Hadoop.
func TestHadoopBuildsTheQueuesOfADump(t *testing.T) {
	paths, _ := filepath.Glob("../../cluster/explain/testdata/rest/*/scheduler.json")
	public, _ := filepath.Glob("../../../shared/inputs/rest/*")
	paths = append(paths, public...)
	var questions []question
	for _, path := range paths {
		properties, err := Properties(path)
		if err != nil {
			t.Fatal(err)
		}
		total := amounts{"memory_mb": 100_000, "vcores": 100}
		questions = append(questions, question{Properties: properties, Partitions: map[string]amounts{"": total}})
	}
	for i, e := range askHadoop(t, questions) {
		for path := range e.Queues {
			if strings.HasSuffix(path, ".headroom-unclaimed") {
				delete(e.Queues, path)
			}
		}
		var types capacity.Types
		tree, _, err := Load(&types, paths[i])
		if difference := e.difference(&types, tree, err); difference != "" || err != nil {
			t.Errorf("%s: %s %v", paths[i], difference, err)
		}
	}
}

func TestGeneratedTreesAgreeWithHadoop(t *testing.T) {
	var questions []question
	for seed := range *trees {
		questions = append(questions, randomQuestion(uint64(seed)))
	}
	var agreed []exchange
	var refused int
	for seed, e := range askHadoop(t, questions) {
		var types capacity.Types
		tree, _, err := FromProperties(&types, "generated", e.Properties)
		if difference := e.difference(&types, tree, err); difference != "" {
			t.Errorf("seed %d: %s\n%s", seed, difference, encodeLines(t, []question{e.question}))
			continue
		}
		agreed = append(agreed, e)
		if err != nil {
			refused++
		}
	}
	t.Logf("of %d trees, both accept %d and both refuse %d", *trees, len(agreed)-refused, refused)

	text := encodeLines(t, agreed[:min(len(agreed), recordedTrees)])
	if *record && !t.Failed() {
		if err := os.WriteFile(hadoopsAnswers, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(hadoopsAnswers); !bytes.HasPrefix(stored, text) {
		t.Errorf("%s is not what Hadoop answers (%v): run this test with -record", hadoopsAnswers, err)
	}
}

// planter writes the keys of a tree that is valid, apart from some planted mistakes.
type planter struct {
	*rand.Rand
	question
	slips   float64 // This is the chance of each mistake.
	gpus    bool
	vectors bool // The tree is outside the legacy mode.
}

func randomQuestion(seed uint64) question {
	p := planter{Rand: rand.New(rand.NewPCG(seed, 0)), slips: []float64{0, 0.03}[seed/3%2]}
	p.question = question{Properties: map[string]string{}, Partitions: map[string]amounts{}, Users: []string{"ann", "b.lee"}}
	if p.IntN(2) == 0 {
		p.set("resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator")
		if p.gpus = p.IntN(3) == 0; p.gpus {
			p.Properties["yarn.resource-types"] = "yarn.io/gpu"
		}
	}
	if p.IntN(4) == 0 {
		p.set(mulpSetting, p.oneOf("10", "25"))
		p.set(factorSetting, p.oneOf("-1", "3"))
	}
	if p.vectors = seed%4 == 3; p.vectors {
		p.set("legacy-queue-mode.enabled", "false")
	}
	budgets := map[string]capacity.Resource{}
	for _, label := range []string{"", "x"}[:1+p.IntN(2)] {
		size := p.size()
		budgets[label], p.Partitions[label] = size, capacity.Types{"yarn.io/gpu"}[:p.dimensions()-2].Named(size)
		if p.IntN(2) == 0 { // These absolute amounts were meant for another cluster.
			budgets[label] = p.size()
		}
		if label != "" && p.IntN(12) == 0 {
			p.Partitions[label] = amounts{}
		}
	}
	if p.IntN(8) == 0 {
		p.Partitions["unnamed"] = p.Partitions[""]
	}
	p.children("root", capacity.Unit(seed%3), budgets, 0)
	return p.question
}

func (p *planter) set(key, value string)          { p.Properties[prefix+key] = value }
func (p *planter) oneOf(choices ...string) string { return choices[p.IntN(len(choices))] }
func (p *planter) slip() bool                     { return p.Float64() < p.slips }

func (p *planter) dimensions() int {
	if p.gpus {
		return 3
	}
	return 2
}

func (p *planter) size() (size capacity.Resource) {
	nodes := 1 + p.Int64N([]int64{10, 5000}[p.IntN(2)])
	for i, perNode := range []int64{1024 * (16 + p.Int64N(240)), 8 + p.Int64N(56), 1 + p.Int64N(8)}[:p.dimensions()] {
		size = size.With(i, nodes*perNode)
	}
	return size
}

func (p *planter) vector(amount capacity.Resource) string {
	return "[" + capacity.Types{"yarn.io/gpu"}.Format(amount) + "]"
}

func (p *planter) children(parent string, unit capacity.Unit, budgets map[string]capacity.Resource, depth int) {
	names := []string{"a", "b", "c"}[:1+p.IntN(3)]
	p.set(parent+".queues", strings.Join(names, ","))
	if p.slip() {
		p.set(parent+".allow-zero-capacity-sum", "true")
	}
	left := map[string]int{"": 1000, "x": 1000} // These are in tenths of a percent.
	for i, name := range names {
		path, own, empty := parent+"."+name, map[string]capacity.Resource{}, false
		for _, label := range []string{"", "x"}[:len(budgets)] {
			share := left[label]
			if i < len(names)-1 {
				share = p.IntN(share + 1)
			}
			left[label], empty = left[label]-share, empty || share == 0
			own[label] = p.quota(path, label, unit, share, budgets[label])
		}
		p.settings(path)
		if depth < 2 && !empty && p.IntN(3) == 0 {
			next := unit
			if unit != capacity.Absolute && p.IntN(3) == 0 || p.slip() {
				next = capacity.Unit(p.IntN(2))
			}
			p.children(path, next, own, depth+1)
		}
	}
}

// quota gives a queue share thousandths of its parent's budget, and returns that amount.
func (p *planter) quota(path, label string, unit capacity.Unit, share int, budget capacity.Resource) capacity.Resource {
	if p.slip() {
		share = []int{0, share + 1, share + 200, 1001}[p.IntN(4)]
	}
	if p.slip() || p.vectors {
		unit = capacity.Unit(p.IntN(3))
	}
	own := budget.Scale(float64(share) / 1000)
	minimum, maximum := fmt.Sprint(float64(share)/10), p.oneOf("100", "90", "33.3", fmt.Sprint(p.IntN(101)))
	switch unit {
	case capacity.Weighted:
		minimum = p.oneOf("1w", "2w", "3w", "0.5w", "0w", fmt.Sprint(share, "w"))
	case capacity.Absolute:
		own.VCores = own.VCores * int64(1+p.IntN(4)) / 4
		minimum, maximum = p.vector(own), p.vector(own.Add(budget.Sub(own).Most(capacity.Resource{}).Scale(p.Float64())))
	}
	if p.vectors && p.IntN(2) == 0 {
		part := func(amount int64) string {
			return p.oneOf(fmt.Sprint(amount), fmt.Sprint(float64(share)/10, "%"), "1w", "2.5w")
		}
		minimum = fmt.Sprintf("[memory=%s,vcores=%s]", part(own.MemoryMB), part(own.VCores))
		maximum = p.oneOf("80", fmt.Sprintf("[memory=70%%,vcores=%d]", budget.VCores/2))
	}
	if p.slip() {
		maximum = p.oneOf("-1", "0", "120", "50", p.vector(own.Scale(0.5)), p.vector(budget.Scale(2)), "[memory=0,vcores=4]")
	}
	if !p.slip() {
		p.Properties[quotaKey(path, label, "capacity")] = minimum
	}
	if p.IntN(2) == 0 {
		p.Properties[quotaKey(path, label, "maximum-capacity")] = maximum
	}
	return own
}

func (p *planter) settings(path string) {
	if p.IntN(4) == 0 {
		p.set(path+"."+mulpSetting, p.oneOf("0", "20", "33.3", "100", "150"))
	}
	if p.IntN(4) == 0 {
		p.set(path+"."+factorSetting, p.oneOf("-1", "0", "0.5", "2"))
	}
	if p.IntN(5) == 0 {
		p.set(path+".user-settings."+p.oneOf(p.Users...)+".weight", p.oneOf("0", "0.5", "1"))
	}
	if p.slip() {
		p.set(path+".user-settings.ann.weight", p.oneOf("-1", "1.5", "4", "5"))
	}
	if p.slip() {
		p.set(path+".state", p.oneOf("STOPPED", "RUNNING", "DRAINING"))
	}
	if p.slip() {
		p.set(path+"."+p.oneOf("accessible-node-labels", "default-node-label-expression"), p.oneOf("x", "y", "*"))
	}
}
