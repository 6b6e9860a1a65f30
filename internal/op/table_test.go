package op_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/virtual"
)

var all = op.Codes(func(*op.Spec) bool { return true })

func gib(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

// busyModel has a user and a node called "x", on which every write has an effect.
func busyModel(t *testing.T, asking bool) (*op.Player, *model.UsersManager, *model.NodeTracker) {
	whole := capacity.Partition{Total: gib(100), Min: gib(100), Max: gib(100)}
	users := model.NewUsersManager(capacity.Queue{MULP: 100, Factor: 1, Partitions: map[string]capacity.Partition{"gpu": whole}})
	clock := new(virtual.Clock)
	nodes := model.NewNodeTracker(capacity.Cluster{MaxAllocation: gib(1)}, clock)
	player := &op.Player{Managers: []capacity.UsersManager{users}, Tracker: nodes, Clock: clock, Record: true}
	setup := []op.Op{
		{Code: op.Submit, Name: "x", App: 1}, {Code: op.Submit, Name: "x", App: 2}, {Code: op.Start, Name: "x", App: 2},
		{Code: op.Allocate, Name: "x", Partition: "gpu", Amount: gib(5)},
		{Code: op.AddNode, Node: &capacity.Node{ID: "x", Total: gib(9), Allocated: gib(5)}},
	}
	if asking {
		setup = append(setup, op.Op{Code: op.Ask, Name: "x", App: 2})
	}
	program := op.Compile(setup)
	for i := range setup {
		if result := player.Result(program, &program.Tapes[0][i]); result.Err != "" {
			t.Fatal(result.Err)
		}
	}
	return player, users, nodes
}

// A row with no case in the player would do nothing on the model and on a
// subject alike, and so pass every check.
func TestEveryOperationIsPlayedAndWritesAsItsRowSays(t *testing.T) {
	for _, code := range all {
		spec := code.Spec()
		if spec.Name == "" || spec.Component == 0 || spec.Phrase == "" {
			t.Errorf("the row of code %d is incomplete: %+v", code, spec)
		}
		if code.Places() {
			continue // The tape player's tests perform these.
		}
		player, users, nodes := busyModel(t, code == op.Satisfied)
		usersBefore, nodesBefore := users.Clone(), nodes.Clone()
		app := map[op.Code]capacity.AppID{op.Submit: 3, op.Start: 1, op.Ask: 2, op.Satisfied: 2, op.Finish: 1}[code]
		program := op.Compile([]op.Op{{
			Code: code, Name: "x", Partition: "gpu", App: app, Amount: gib(2), Settings: &capacity.Queue{}, Node: &capacity.Node{ID: "y"},
		}})
		if err := program.Validate(1); err != nil {
			t.Errorf("%v: %v", code, err)
		}
		if result := player.Result(program, &program.Tapes[0][0]); result.Err != "" {
			t.Errorf("%v: %v", code, result.Err)
		}
		if got := !users.Equal(usersBefore); got != (spec.Writes && code.OnUsers()) {
			t.Errorf("%v changed the users: %v", code, got)
		}
		if got := !nodes.Equal(nodesBefore); got != (spec.Writes && code.OnNodes()) {
			t.Errorf("%v changed the nodes: %v", code, got)
		}
	}
}

func TestAnUnknownCodeIsAnError(t *testing.T) {
	code := op.Code(len(all))
	player, _, _ := busyModel(t, false)
	program := op.Compile([]op.Op{{Code: code}})
	for what, err := range map[string]error{
		"validating": program.Validate(1), "playing": player.Do(program, &program.Tapes[0][0], new(op.Result)),
		"parsing": code.UnmarshalText([]byte("teleport")),
	} {
		if err == nil || !strings.Contains(err.Error(), "unknown") {
			t.Errorf("%s gave %v", what, err)
		}
	}
}

func TestTheReleasedOperationsKeepTheirNumbersAndLaterOnesAreOptIn(t *testing.T) {
	released := strings.Fields(`submit start ask satisfied finish allocate release active-limit all-limit may-assign
		headroom active-users users reconfigure add-node remove-node resize relabel set-allocated set-utilized get-node
		count-nodes count-rack cluster-capacity partition-capacity max-allocation lookup iterate filter sorted best advance`)
	for number, code := range all {
		if later := number >= len(released); code.Spec().OptIn != later || !later && code.String() != released[number] {
			t.Errorf("operation %d is %v, and opt-in: %v", number, code, code.Spec().OptIn)
		}
	}
}

func TestTheProtocolsPageListsEveryOperation(t *testing.T) {
	page, err := os.ReadFile("../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	for number, code := range all {
		if row := "| " + strconv.Itoa(number) + " | `" + code.String() + "` |"; !strings.Contains(string(page), row) {
			t.Errorf("there is no row %s", row)
		}
	}
}
