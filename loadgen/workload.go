// Package loadgen turns a workload and a seed into one tape of operations per
// worker, and derives the state that a trial should leave behind.
package loadgen

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/internal/textfile"
)

// These are the limits of a load. Past them a run is refused before anything is built.
const (
	maxWorkers    = 4096
	maxUsers      = 4_000_000
	maxNodes      = 1_000_000
	maxOperations = 64 << 20 // This many operations, on all tapes together, take 1 GiB.
	maxSizes      = 10_000   // This bounds the sizes of one workload.
	maxSteps      = 32       // This bounds the kinds of step.
	maxFileSize   = 1 << 20
)

// Workload describes a load. docs/bench.md gives its file format.
type Workload struct {
	Name        string
	Description string
	// These are the sizes to run unless others are asked for. Users or Nodes is empty if no step uses that component.
	Users, Nodes, Workers []int
	Warnings              []string // They are about keys that have no effect, and about the workload's queues.

	zipf, hot    float64 // These say how users are drawn.
	fill, spread float64 // These say what users hold at the start.
	exponential  bool    // The holdings at the start are exponential, and not spread evenly.
	asking       float64
	containers   int     // A worker holds at most this many. Zero means no limit.
	largest      int     // This is the size of the largest container, in GiB.
	mixedShapes  bool    // A container's vcores are drawn independently of its memory.
	running      int     // Placements can hold this many containers, over all workers.
	cap          float64 // A user is capped at this multiple of the mean starting holding. Zero keeps the queues' factor.
	usersIn      string  // This is the path of the one leaf queue with users. If it is empty, all have users.
	sample       int
	tree         *capacity.Tree
	steps        []step
	given        []givenKey // It is nil for a stock workload, which its user cannot mend.
	leftOut      []string   // It says in words what Accommodate or Adapt did.
	accountsOnly bool       // Users hold resources, and have no applications.
	isProbe      bool       // Its tapes only show which operations it needs, and so are short.
}

// step is one kind of step: actions that are timed together.
type step struct {
	name    string
	weight  float64
	actions []*action
}

//go:embed workloads/*.yaml
var stock embed.FS

// StockNames lists the embedded workloads, with those for the users manager first.
func StockNames() []string {
	return []string{
		"heartbeat", "full-cluster", "saturated", "hot-user", "user-churn", "node-scan", "node-churn", "scheduler",
		"place", "place-full", "place-best", "place-drf",
	}
}

// Find returns the stock workload of that name, or else reads the file. If the file cannot be read, a stock name in
// any letter case is accepted too.
func Find(nameOrFile string) (*Workload, error) {
	if slices.Contains(StockNames(), nameOrFile) {
		return findStock(nameOrFile)
	}
	text, err := textfile.Read(nameOrFile, maxFileSize)
	switch lower := strings.ToLower(nameOrFile); {
	case err == nil:
		return parse(nameOrFile, text)
	case slices.Contains(StockNames(), lower):
		return findStock(lower)
	case os.IsNotExist(err):
		return nil, fmt.Errorf("unknown workload %q: use a YAML file, or one of %s%s",
			nameOrFile, strings.Join(StockNames(), ", "), didYouMean(nameOrFile, StockNames()))
	}
	return nil, err
}

func findStock(name string) (*Workload, error) {
	text, err := fs.ReadFile(stock, path.Join("workloads", name+".yaml"))
	if err != nil {
		return nil, err
	}
	w, err := parse(name, text)
	if err == nil {
		w.given = nil
	}
	return w, err
}

// didYouMean returns the end of a message about an unknown word, or "" if no known word is close.
func didYouMean(word string, known []string) string {
	if likely, found := suggest.Closest(word, known); found {
		return fmt.Sprintf("; did you mean %s?", likely)
	}
	return ""
}

// UseQueues replaces the workload's own queues.
func (w *Workload) UseQueues(tree *capacity.Tree) {
	w.tree, w.cap, w.usersIn = tree, 0, ""
	w.Warnings = slices.Concat(w.unusedKeys(), w.replacedKeys())
}

// IsStock reports whether the workload is an embedded one, and no file of the user's.
func (w *Workload) IsStock() bool { return w.given == nil }

// Places reports whether the workload places containers, and so obeys the answers that it gets.
func (w *Workload) Places() bool { return w.uses(places) }

// StepNames returns the name of each kind of step, in the order of its histogram.
func (w *Workload) StepNames() (names []string) {
	for _, s := range w.steps {
		names = append(names, s.name)
	}
	return names
}

// Size is one point of a benchmark's matrix.
type Size struct{ Users, Nodes, Workers int }

// Sizes returns every combination of the given numbers. An empty list means the workload's own, and a list for a
// component that it does not use is ignored. The number of nodes is raised to that of the workers, as each worker
// needs a node of its own to change. That is not done if the workers only place containers on nodes that they share.
func (w *Workload) Sizes(users, nodes, workers []int) ([]Size, error) {
	users, usersErr := axis("users", w.Users, users, maxUsers)
	nodes, nodesErr := axis("nodes", w.Nodes, nodes, maxNodes)
	workers, workersErr := axis("workers", w.Workers, workers, maxWorkers)
	for _, err := range []error{usersErr, nodesErr, workersErr} {
		if err != nil {
			return nil, err
		}
	}
	if cells := len(users) * len(nodes) * len(workers); cells > maxSizes {
		return nil, fmt.Errorf("%d sizes of %s are beyond the limit of %d", cells, w.Name, maxSizes)
	}
	leaves := len(w.leavesIn(gib(1)))
	if len(w.Users) > 0 && (leaves == 0 || leaves > op.MaxQueues) {
		return nil, fmt.Errorf("%s needs from 1 to %d leaf queues for its users, and the configuration has %d",
			w.Name, op.MaxQueues, leaves)
	}
	var sizes []Size
	for _, u := range users {
		for _, n := range nodes {
			for _, k := range workers {
				size := Size{u, n, k}
				if n > 0 && !w.sharesAllNodes() {
					size.Nodes = max(n, k)
				}
				if operations := w.longestProgram(size, leaves); operations > maxOperations {
					return nil, fmt.Errorf("%s with %d users and %d nodes could need %d operations on its tapes, "+
						"beyond the limit of %d",
						w.Name, u, n, operations, maxOperations)
				}
				if !slices.Contains(sizes, size) {
					sizes = append(sizes, size)
				}
			}
		}
	}
	return sizes, nil
}

func axis(name string, own, asked []int, limit int) ([]int, error) {
	for _, n := range asked {
		if n < 1 || n > limit {
			return nil, fmt.Errorf("%d %s are out of range: the limits are 1 and %d", n, name, limit)
		}
	}
	switch {
	case len(own) == 0:
		return []int{0}, nil
	case len(asked) == 0:
		return own, nil
	}
	return asked, nil
}

func (w *Workload) sharesAllNodes() bool {
	return w.Places() && !w.uses(func(a *action) bool { return a == actions["set-utilized"] || a == actions["relabel"] })
}
