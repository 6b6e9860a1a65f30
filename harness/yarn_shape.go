package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen"
)

const (
	maxYarnApplications = 20_000
	maxYarnLeaves       = 5_000
	maxYarnNodes        = 20_000
	fewestYarnNodes     = 400
	// nodeContainers is how many containers of 1 GiB and one vcore fit on a node.
	nodeContainers = 50
	// containersForAnApplication sizes the cluster. Half of a queue's guarantee must give each application two
	// containers, so that a user can be beyond its limit. For example, 10,000 applications in one queue need 40,000
	// containers, which take 800 nodes.
	containersForAnApplication = 4
	// usualApplications is the total number of applications if the options do not say how many users there are.
	usualApplications = 1_000
	busyLeavesInTen   = 3

	// A rehearsal has at most this many applications, and this many children under a queue. That is enough to take
	// every path through the scheduler, and few enough for the stock scheduler to be quick.
	rehearsalApplications = 100
	rehearsalChildren     = 10
)

// yarnShape is the size of a cluster, and of what runs on it.
type yarnShape struct {
	users int
	// apps counts the applications of each user.
	apps   int
	queues queueShape
	// If nodes is 0, the cluster gets as many as the applications need.
	nodes int
}

// queueShape is a generated tree. The zero value stands for one queue, or for those of a configuration.
type queueShape struct {
	// parents is 0 if the leaves are children of the root.
	parents int
	// leaves counts the leaves under each parent.
	leaves int
}

func parseQueueShape(text string) (queueShape, error) {
	first, second, nested := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "x")
	var shape queueShape
	var err, errOfSecond error
	if nested {
		shape.parents, err = strconv.Atoi(first)
		shape.leaves, errOfSecond = strconv.Atoi(second)
	} else {
		shape.leaves, err = strconv.Atoi(first)
	}
	if err != nil || errOfSecond != nil || shape.leaves < 1 || nested && shape.parents < 1 {
		return shape, fmt.Errorf("--queues is %q: write 100 for that many leaves under the root, "+
			"or 30x33 for 30 parents of 33 leaves each", text)
	}
	if shape.leaves > maxYarnLeaves/max(shape.parents, 1) {
		return shape, fmt.Errorf("--queues is %s, and may have at most %d leaves", text, maxYarnLeaves)
	}
	return shape, nil
}

func (q queueShape) String() string {
	switch {
	case q.parents > 0:
		return fmt.Sprintf("%dx%d", q.parents, q.leaves)
	case q.leaves > 0:
		return strconv.Itoa(q.leaves)
	}
	return ""
}

// generate returns the scheduler's keys for queues of equal capacity, and the paths of the leaves.
func (q queueShape) generate() (keys map[string]string, leaves []string) {
	keys = map[string]string{}
	divide := func(parent string, names ...string) (paths []string) {
		keys["yarn.scheduler.capacity."+parent+".queues"] = strings.Join(names, ",")
		for _, name := range names {
			paths = append(paths, parent+"."+name)
			keys["yarn.scheduler.capacity."+parent+"."+name+".capacity"] = fmt.Sprint(100 / float64(len(names)))
		}
		return paths
	}
	switch {
	case q.leaves == 0:
		return keys, divide("root", "default")
	case q.parents == 0:
		return keys, divide("root", numbered("q", 0, q.leaves)...)
	}
	for i, parent := range divide("root", numbered("p", 0, q.parents)...) {
		leaves = append(leaves, divide(parent, numbered("q", i*q.leaves, q.leaves)...)...)
	}
	return keys, leaves
}

func numbered(prefix string, after, count int) (names []string) {
	for i := range count {
		names = append(names, prefix+strconv.Itoa(after+i+1))
	}
	return names
}

// busyAmong returns three leaves in every ten, evenly spread. Of the first ten, it returns those at 0, 4 and 7.
func busyAmong(leaves []string) (busy []string) {
	for i, leaf := range leaves {
		if i*busyLeavesInTen%10 < busyLeavesInTen {
			busy = append(busy, leaf)
		}
	}
	return busy
}

// shapes returns every combination of the sizes that the options give.
func (o YarnOptions) shapes() (shapes []yarnShape, err error) {
	if len(o.Queues) > 0 && len(o.Configs) > 0 {
		return nil, errors.New("--queues generates queues and --config gives them: use one of the two")
	}
	var trees []queueShape
	for _, text := range o.Queues {
		tree, err := parseQueueShape(text)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	for _, queues := range orElse(trees, queueShape{}) {
		for _, apps := range orElse(o.Apps, 1) {
			for _, users := range o.usersWith(apps) {
				if users*apps > maxYarnApplications {
					return nil, fmt.Errorf("--users %d with --apps %d is %d applications, and there may be at most %d",
						users, apps, users*apps, maxYarnApplications)
				}
				shapes = append(shapes, yarnShape{users, apps, queues, o.Nodes})
			}
		}
	}
	return distinct(shapes), nil
}

func (o YarnOptions) usersWith(apps int) []int {
	if len(o.Apps) == 0 && len(o.Queues) == 0 {
		return orElse(o.Users, 100, usualApplications)
	}
	return orElse(o.Users, max(1, usualApplications/apps))
}

func orElse[T any](given []T, usual ...T) []T {
	if len(given) == 0 {
		return usual
	}
	return given
}

// yarnCase is a cell that is yet to be given its users and its queues.
type yarnCase struct {
	shape          yarnShape
	load, ordering string
}

// furtherCases are added if the options give no size, so that a default run has one cluster of each kind.
var furtherCases = []yarnCase{
	{yarnShape{users: 1, apps: 1_000}, "limit", "fifo"},
	{yarnShape{users: 2_500, apps: 1, queues: queueShape{leaves: 1_000}, nodes: 5_000}, "room", "fifo"},
	{yarnShape{users: 2_500, apps: 1, queues: queueShape{parents: 30, leaves: 33}, nodes: 5_000}, "room", "fifo"},
}

func (o YarnOptions) cases() (cases []yarnCase, err error) {
	shapes, err := o.shapes()
	for _, shape := range shapes {
		for _, ordering := range distinct(o.Orderings) {
			for _, load := range distinct(o.Loads) {
				cases = append(cases, yarnCase{shape, load, ordering})
			}
		}
	}
	givesASize := len(o.Users)+len(o.Apps)+len(o.Queues)+len(o.Configs)+o.Nodes > 0
	for _, further := range furtherCases {
		if !givesASize && slices.Contains(o.Loads, further.load) && slices.Contains(o.Orderings, further.ordering) {
			cases = append(cases, further)
		}
	}
	return cases, err
}

// rehearsal returns a small case that takes the same paths through the scheduler.
func (c yarnCase) rehearsal() yarnCase {
	c.shape.users = min(c.shape.users, rehearsalApplications)
	c.shape.apps = min(c.shape.apps, rehearsalApplications/c.shape.users)
	c.shape.queues.parents = min(c.shape.queues.parents, rehearsalChildren)
	c.shape.queues.leaves = min(c.shape.queues.leaves, rehearsalChildren)
	c.shape.nodes = 0
	return c
}

// cell deals the users over the leaves of the configured tree or, if that is nil, over the busy ones that it generates.
func (c yarnCase) cell(configured *capacity.Tree) (yarnCell, error) {
	shape := c.shape
	cell := yarnCell{Load: c.load, Ordering: c.ordering, Apps: shape.apps, shape: shape.queues.String()}
	keys, leaves := shape.queues.generate()
	busy := busyAmong(leaves)
	usersInALeaf := (shape.users + len(busy) - 1) / len(busy)
	containers := usersInALeaf * shape.apps * containersForAnApplication * len(leaves)
	needed := (containers + nodeContainers - 1) / nodeContainers
	cell.Nodes = cmp.Or(shape.nodes, max(fewestYarnNodes, needed))
	if cell.Nodes < needed {
		return cell, fmt.Errorf("--nodes is %d, and %d applications need at least %d in these queues",
			shape.nodes, shape.users*shape.apps, needed)
	}
	if configured != nil {
		for name, queue := range loadgen.Deal(configured, yarnCluster(cell.Nodes), shape.users) {
			cell.Users = append(cell.Users, yarnSubmitter{name, queue})
		}
		return cell, nil
	}
	cell.Generated, cell.Leaves = keys, len(leaves)
	for i, name := range numbered("user-", 0, shape.users) {
		cell.Users = append(cell.Users, yarnSubmitter{name, busy[i%len(busy)]})
	}
	return cell, nil
}

func yarnCluster(nodes int) capacity.Resource {
	containers := int64(nodes * nodeContainers)
	return capacity.Resource{MemoryMB: 1024 * containers, VCores: containers}
}
