package script

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

const (
	toldItems = 3
	toldIDs   = 8
)

// Contrast puts two answers in words. If both are lists, it leaves out the items with which both begin.
func Contrast(code op.Code, a, b op.Result) (string, string) {
	alike := 0
	for len(a.Users) > 0 && len(b.Users) > 0 && op.SameUser(a.Users[0], b.Users[0]) {
		a.Users, b.Users, alike = a.Users[1:], b.Users[1:], alike+1
	}
	for len(a.Nodes) > 0 && len(b.Nodes) > 0 && *a.Nodes[0] == *b.Nodes[0] {
		a.Nodes, b.Nodes, alike = a.Nodes[1:], b.Nodes[1:], alike+1
	}
	if alike == 0 {
		return Answer(code, &a), Answer(code, &b)
	}
	start := fmt.Sprintf("%d in common, then ", alike)
	return start + Answer(code, &a), start + Answer(code, &b)
}

// Answer puts the result of an operation in words.
func Answer(code op.Code, r *op.Result) string {
	switch answer := code.Spec().Answer; {
	case r.Err != "":
		return "the error " + strconv.Quote(string(r.Err))
	case answer == op.GivesNothing:
		return "no error"
	case answer == op.GivesYesOrNo && r.Granted:
		return "yes"
	case answer == op.GivesYesOrNo:
		return "no"
	case answer == op.GivesDecision:
		return r.Decision.String()
	case answer == op.GivesCount:
		return strconv.Itoa(r.Count)
	case !r.Inflated.IsZero():
		return fmt.Sprintf("%v, inflated %v", r.Amount, r.Inflated)
	case answer == op.GivesAmount:
		return r.Amount.String()
	case len(r.Users)+len(r.Nodes) == 0:
		return "none"
	}
	return list(r.Users, toldItems, tellUser) + list(r.Nodes, toldItems, TellNode)
}

func tellUser(u capacity.User) string {
	text := fmt.Sprintf("%s (weight %v, %d pending, %d running, %d asking",
		Name(u.Name), u.Weight, u.Pending, u.Running, u.Asking)
	for _, name := range slices.Sorted(maps.Keys(u.Used)) {
		text += fmt.Sprintf(", %v in %s", u.Used[name], tellPartition(name))
	}
	return text + ")"
}

// String puts the users and nodes in words.
func (m *Model) String() (text string) {
	for queue := range m.player.Managers {
		text += list(m.Do(&op.Op{Code: op.Users, Queue: queue}).Users, toldSteps, tellUser)
	}
	return text + list(m.Do(&op.Op{Code: op.Iterate}).Nodes, toldSteps, TellNode)
}

// IDs lists nodes by id alone.
func IDs(nodes []*capacity.Node) string {
	ids := firstFew(nodes, toldIDs, func(node *capacity.Node) string { return Name(node.ID) })
	return "[" + strings.Join(ids, " ") + "]"
}
