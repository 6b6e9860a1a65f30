package properties

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var givenCases = &guarantee{
	name:      "cases",
	statement: "in each given state, the settled limits are the given ones",
	lacking: func(offer replay.Declaration) string {
		return needs(replay.UsersManager, "submit", "start", "ask", "allocate", "active-limit", "all-limit")(offer)
	},
}

const namedCases = 5

// checkCases tries every case, and keeps the shortest that fails. It cannot be
// shrunk, as what it expects belongs to the whole state.
func (c *checker) checkCases() error {
	var wrong []string
	defer func() {
		if len(wrong) > 0 {
			c.notes[givenCases] = fmt.Sprintf("wrong in %d of %s, among them %s",
				len(wrong), count(len(c.options.Cases), "case"), strings.Join(wrong[:min(len(wrong), namedCases)], ", "))
		}
	}()
	for i, given := range c.options.Cases {
		if !c.options.Shard.Owns(i) || givenCases.lacks(c.offer) != "" {
			continue
		}
		t, err := c.observe(caseScenario(&given, c.offer).Fit(c.offer))
		if err != nil {
			return err
		}
		for g := range t.violations {
			c.keep(g, t)
		}
		if t.died() {
			c.cutShort[givenCases] = true
			return nil
		}
		if v := t.violations[givenCases]; v != nil {
			name := scenario.Name(given.ID)
			wrong, v.subject = append(wrong, name), "case "+name+": "+v.subject
		}
	}
	return nil
}

func caseScenario(given *vectors.Case, offer replay.Declaration) *scenario.Scenario {
	var writes, reads []op.Op
	var expectations []scenario.Step
	for _, u := range given.Users {
		writes = append(writes, op.Op{Code: op.Submit, Name: u.Name, App: 1}, op.Op{Code: op.Start, Name: u.Name, App: 1})
		if u.Active {
			writes = append(writes, op.Op{Code: op.Ask, Name: u.Name, App: 1})
		}
		if !u.Used.IsZero() {
			writes = append(writes, op.Op{Code: op.Allocate, Name: u.Name, Amount: u.Used})
		}
		for scope, code := range []op.Code{capacity.ActiveUsers: op.ActiveLimit, capacity.AllUsers: op.AllLimit} {
			read := op.Op{Code: code, Name: u.Name, Mode: given.Mode}
			reads, expectations = append(reads, read), append(expectations, scenario.Step{Op: &read, Expect: &u.Limits[scope]})
		}
	}
	settle := scenario.Calls(generate.Settle(offer.Promise)...)
	if convergence.lacks(offer) != "" {
		settle = []scenario.Step{{Kind: scenario.Await, Workers: [][]op.Op{reads}}}
	}
	return &scenario.Scenario{
		Setup: replay.Setup{Queues: []capacity.Queue{given.Queue}, VirtualClock: true},
		Steps: slices.Concat(scenario.Calls(writes...), settle, expectations),
	}
}
