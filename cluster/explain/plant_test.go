//go:build hadoop

package explain

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// family holds the settings that a ResourceManager cannot change without a restart.
type family struct {
	name     string
	step     int64 // This is the minimum allocation, in MB.
	dominant bool
	label    string
	leaf     string // Ann submits to this leaf.
	own      string // The keys of her leaf's settings start with this.
	since    string // This is the first release that supports the family.
}

// The tree is root.a, with ann's leaf and in most families root.a.y, beside root.b.
var families = []family{
	{"percent", 1024, false, "", "root.a.x", "root.a.x.", "2"},
	{"weight", 512, true, "", "root.a.x", "root.a.x.", "3.4"},
	{"absolute", 1536, false, "", "root.a.x", "root.a.x.", "3.1"},
	{"vector", 1024, true, "", "root.a.x", "root.a.x.", "3.4"},
	{"label", 256, false, "gpu", "root.a.x", "root.a.x.", "2"},
	{"flexible", 1024, false, "", "root.a.ann", "root.a.auto-queue-creation-v2.leaf-template.", "3.4"},
	{"legacy", 1024, true, "", "root.a.ann", "root.a.leaf-queue-template.", "3.1"},
	{"dominant", 512, true, "", "root.a.x", "root.a.x.", "2"},
}

// plot plants one cause by making its limit tight while every other stays loose. It computes
// no limit: it submits and asks until Hadoop says no.
type plot struct {
	*rand.Rand
	family
	t      *testing.T
	hadoop *hadoop
	seed   int
	cause  diagnose.Cause

	settings          map[string]string
	nodes, units      int64 // There are this many nodes, each with this many minimum allocations.
	master, container capacity.Resource
	flags             Inquiry

	application string // This is ann's application.
	containers  int    // It has this many containers, including its master.
	refused     bool   // It has ended, so trying again means submitting again.
}

func newPlot(t *testing.T, h *hadoop, f family, seed int) *plot {
	p := &plot{
		Rand: rand.New(rand.NewPCG(uint64(seed), 0)), family: f, t: t, hadoop: h, seed: seed,
		cause: plantedCauses[seed%causeCount], settings: map[string]string{},
	}
	p.nodes, p.units = 3+p.Int64N(3), 20+p.Int64N(13)
	p.master, p.container = p.size(1+p.Int64N(3)), p.size(1+p.Int64N(3))
	p.flags = Inquiry{Question: Question{Queue: f.leaf, Partition: f.label}, Release: h.release}
	p.settings[settings.MinMemoryKey] = fmt.Sprint(f.step)
	p.settings[settings.MaxMemoryKey] = fmt.Sprint(64 * f.step)
	p.settings[settings.MaxVCoresKey] = "64"
	if f.dominant {
		p.set(settings.CalculatorSetting, settings.DominantClass)
	}
	p.writeTree()
	for _, leaf := range []string{p.own, "root.a.y.", "root.b."} {
		if leaf != "root.a.y." || p.isStatic() {
			p.set(leaf+"user-limit-factor", 100)
			p.set(leaf+"maximum-am-resource-percent", 1)
		}
	}
	return p
}

func (p *plot) set(key string, value any) { p.settings[settings.Prefix+key] = fmt.Sprint(value) }

func (p *plot) size(units int64) capacity.Resource {
	if !p.dominant {
		return capacity.Resource{MemoryMB: units * p.step, VCores: 1}
	}
	return capacity.Resource{MemoryMB: units * p.step, VCores: units}
}

func (p *plot) isStatic() bool { return p.leaf == "root.a.x" }

func (p *plot) amount(percent int) string {
	return fmt.Sprintf("[memory=%d,vcores=%d]", p.nodes*p.units*p.step*int64(percent)/100,
		p.nodes*p.units*int64(percent)/100)
}

func (p *plot) writeTree() {
	a, x := 50+p.IntN(30), 40+p.IntN(30)
	p.set("root.queues", "a,b")
	if p.label != "" && p.hadoop.release.NeedsRootLabels() {
		p.set("root."+settings.InLabel(p.label, "capacity"), 100)
	}
	shares := map[string]int{"root.a": a, "root.b": 100 - a}
	switch p.name {
	case "flexible":
		p.set("root.a.auto-queue-creation-v2.enabled", true)
	case "legacy":
		p.set("root.a.auto-create-child-queue.enabled", true)
		p.set("queue-mappings", "u:ann:a.ann,u:bob:a.ann")
		p.set("queue-mappings-override.enable", true)
		p.set(p.own+"capacity", x)
	default:
		p.set("root.a.queues", "x,y")
		shares["root.a.x"], shares["root.a.y"] = x, 100-x
	}
	for path, share := range shares {
		switch {
		case p.name == "weight":
			p.set(path+".capacity", fmt.Sprint(share, "w"))
		case p.name == "absolute" && len(path) > len("root.a"):
			p.set(path+".capacity", p.amount(a*share/100))
		case p.name == "absolute", p.name == "vector" && path == "root.b":
			p.set(path+".capacity", p.amount(share))
		case p.name == "vector":
			p.set("legacy-queue-mode.enabled", false)
			p.set(path+".capacity", fmt.Sprintf("[memory=%d%%,vcores=%dw]", share, share))
		default:
			p.set(path+".capacity", share)
		}
		if p.label != "" {
			p.set(path+"."+settings.InLabel(p.label, "capacity"), share)
		}
	}
}

func (p *plot) do(c command) reply { return p.hadoop.do(p.t, c) }

// begin puts the settings in force on an empty cluster, and adds the nodes.
func (p *plot) begin() {
	p.do(command{Action: "clear"})
	running := maps.Clone(p.settings) // A refresh starts a stopped queue only if its key says so.
	for _, path := range []string{"root.a", "root.a.x", "root.a.y"} {
		running[settings.Prefix+path+".state"] = "RUNNING"
	}
	p.do(command{Action: "refresh", Settings: running})
	node := capacity.Resource{MemoryMB: p.units * p.step, VCores: p.units}
	p.flags.Nodes = []Batch{{p.label, int(p.nodes), node}}
	if p.label != "" {
		p.flags.Nodes = append(p.flags.Nodes, Batch{"", 1, node})
	}
	for _, batch := range p.flags.Nodes {
		for range batch.Count {
			p.do(command{Action: "node", Label: batch.Name}.of(node))
		}
	}
}

func (p *plot) submit(user, queue string) reply {
	r := p.do(command{Action: "submit", User: user, Queue: queue, Label: p.label}.of(p.master))
	return p.do(command{Action: "settle", Application: r.Application})
}

func (p *plot) ask(application string, size capacity.Resource, count int) reply {
	p.do(command{Action: "ask", Application: application, Label: p.label, Count: count}.of(size))
	return p.do(command{Action: "settle", Application: application})
}

// fill has another queue take the given number of minimum allocations, or as many of them as it can get.
func (p *plot) fill(queue string, units int) {
	r := p.ask(p.submit("eve", queue).Application, p.size(1), units)
	held := p.master.Add(p.size(1).Scale(float64(r.Containers - 1)))
	p.flags.Used = append(p.flags.Used, Batch{queue, 1, held})
}

// submitUntilStuck leaves ann's last application waiting or rejected.
func (p *plot) submitUntilStuck() {
	for running := 0; ; running++ {
		r := p.submit("ann", p.leaf)
		if r.Containers == 0 {
			p.application, p.refused = r.Application, r.State == "FAILED"
			p.flags.Masters, p.flags.Submit = []Batch{{"ann", running, p.master}}, []Batch{{"ann", 1, p.master}}
			return
		}
	}
}

func (p *plot) start() { p.application = p.submit("ann", p.leaf).Application }

// grow has ann's running application ask for count more containers.
func (p *plot) grow(count int) {
	r := p.ask(p.application, p.container, count)
	p.refused = r.State == "KILLED"
	p.containers = r.Containers
	p.flags.Container = p.container
	ann := User{Name: "ann", Asks: true}
	if !p.refused {
		ann.Holds = p.master.Add(p.container.Scale(float64(r.Containers - 1)))
		p.flags.Masters = []Batch{{"ann", 1, p.master}}
	}
	p.flags.Users = []User{ann}
}

// progress lets the nodes report, and returns how many containers ann has then.
func (p *plot) progress(mayRetry bool) int {
	switch {
	case !p.refused:
		return p.do(command{Action: "settle", Application: p.application}).Containers
	case !mayRetry:
		return 0
	}
	r := p.submit("ann", p.leaf)
	if p.cause == diagnose.AboveMaximumAllocation {
		return p.ask(r.Application, p.container, 1).Containers - 1
	}
	return r.Containers
}

func (p *plot) plant() stuck {
	[]func(){
		p.tooLarge, p.stopped, p.tooMany, p.parallel, p.noNodes, p.queueMasters,
		p.userMasters, p.full, p.atMaximum, p.userLimit, p.fragmented, p.nothing,
	}[p.seed%causeCount]()
	return stuck{p.seed, p.cause.String(), p.application, p.settings, p.flags, map[string]string{}}
}

func (p *plot) tooLarge() {
	limit := 4 + p.Int64N(8)
	switch p.IntN(3) {
	case 0:
		p.settings[settings.MaxMemoryKey] = fmt.Sprint(limit * p.step)
	case 1:
		p.set(p.own+"maximum-allocation-mb", limit*p.step)
	default:
		limit = p.units
	}
	p.container = p.size(limit)
	p.container.MemoryMB += 1 + p.Int64N(p.step)
	p.begin()
	p.start()
	p.grow(1)
}

func (p *plot) stopped() {
	if !p.isStatic() { // No refresh starts a stopped queue that was created on demand.
		p.cause = diagnose.MaximumApplications
		p.tooMany()
		return
	}
	p.begin()
	p.set([]string{"root.a.", p.own}[p.IntN(2)]+"state", "STOPPED")
	p.do(command{Action: "refresh", Settings: p.settings})
	p.submitUntilStuck()
}

func (p *plot) tooMany() {
	switch way := p.IntN(4); {
	case way == 0 || p.name == "legacy":
		p.set("maximum-applications", 1+p.IntN(4))
		p.set(p.own+"maximum-applications", 100)
	case way == 1:
		p.set("maximum-applications", 6+p.IntN(8))
	case way == 2:
		p.set(p.own+"maximum-applications", 1+p.IntN(4))
	default:
		p.set(p.own+"maximum-applications", 6+p.IntN(4))
		p.set(p.own+"minimum-user-limit-percent", 25)
		p.set(p.own+"user-limit-factor", 2)
	}
	p.begin()
	p.submitUntilStuck()
}

func (p *plot) parallel() {
	if !p.hadoop.release.LimitsParallelApps() {
		p.cause = diagnose.MaximumApplications
		p.tooMany()
		return
	}
	p.set([]string{p.own, "root.a.", "user.ann.", "user."}[p.IntN(4)]+"max-parallel-apps", 1+p.IntN(3))
	p.begin()
	p.submitUntilStuck()
}

func (p *plot) noNodes() {
	p.set(p.own+"maximum-applications", 100) // With an absolute capacity, an empty cluster would allow none.
	p.nodes = 0
	p.begin()
	p.submitUntilStuck()
}

func (p *plot) queueMasters() {
	p.set(p.own+"maximum-am-resource-percent", float64(3+p.IntN(10))/100)
	p.begin()
	if p.IntN(2) == 0 {
		p.fill("root.b", p.IntN(30))
		p.do(command{Action: "refresh", Settings: p.settings}) // The refresh has Hadoop work the limit out again.
	}
	p.submitUntilStuck()
}

func (p *plot) userMasters() {
	p.set(p.own+"maximum-am-resource-percent", 0.5)
	p.set(p.own+"user-limit-factor", float64(30+p.IntN(20))/100)
	p.begin()
	p.submitUntilStuck()
}

func (p *plot) full() {
	p.container = p.size(1) // A larger container would leave gaps, which would be another cause.
	p.begin()
	p.start()
	p.fill("root.b", int(p.nodes*p.units)-p.IntN(20))
	p.grow(1000)
}

func (p *plot) atMaximum() {
	key, percent := p.own, 55+p.IntN(10)
	if p.IntN(2) == 0 {
		key, percent = "root.a.", 80+p.IntN(5)
	}
	if p.name == "absolute" {
		p.set(key+"maximum-capacity", p.amount(percent))
	} else {
		p.set(key+settings.InLabel(p.label, "maximum-capacity"), percent)
	}
	p.container = p.size(1 + p.Int64N(2))
	p.begin()
	p.start()
	if p.isStatic() {
		p.fill("root.a.y", p.IntN(6))
	}
	p.grow(1000)
}

func (p *plot) userLimit() {
	if p.IntN(2) == 0 {
		p.set(p.own+"user-limit-factor", float64(30+p.IntN(60))/100)
		p.begin()
		p.start()
		p.grow(1000)
		return
	}
	p.set(p.own+"minimum-user-limit-percent", 20+p.IntN(30))
	p.begin()
	// bob asks for ever, so that he shares the queue.
	bob := p.submit("bob", p.leaf).Application
	p.do(command{Action: "ask", Application: bob, Label: p.label, Count: 1, Strict: true}.of(p.size(1)))
	p.start()
	p.grow(1000)
	p.flags.Users = append(p.flags.Users, User{"bob", p.master, true})
}

func (p *plot) fragmented() {
	p.container = p.size(p.units/2 + 1 + p.Int64N(2))
	p.begin()
	p.start()
	p.grow(int(p.nodes) + 1)
}

// nothing leaves a request that no node has yet had the chance to meet.
func (p *plot) nothing() {
	p.begin()
	p.start()
	p.fill("root.b", p.IntN(20))
	p.grow(p.IntN(5))
	p.do(command{Action: "ask", Application: p.application, Label: p.label, Count: 1}.of(p.container))
}
