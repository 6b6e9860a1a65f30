package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/vectors"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

const namedCases = 5

// judgesCases reports whether g is the property that is judged only against a file of cases.
func judgesCases(g *Guarantee) bool { return g.OnGiven != nil }

// checkCases tries every case, and keeps the shortest that fails. A case is not shrunk, because its expected limits
// are right only for its whole state.
func (c *checker) checkCases() error {
	judge := guarantees[slices.IndexFunc(guarantees, judgesCases)]
	var wrong []string
	defer func() {
		if len(wrong) > 0 {
			c.notes[judge] = fmt.Sprintf("wrong in %d of %s, among them %s",
				len(wrong), Count(len(c.options.Cases), "case"), strings.Join(wrong[:min(len(wrong), namedCases)], ", "))
		}
	}()
	for i, given := range c.options.Cases {
		if !c.options.Shard.Owns(i) || judge.Lacks(c.offer) != "" {
			continue
		}
		p, err := c.method.observe(caseScript(&given, c.offer).Fit(c.offer))
		if err != nil {
			return err
		}
		for g := range p.violations {
			c.keep(g, p)
		}
		if p.died {
			c.cutShort[judge] = true
			return nil
		}
		if v := p.violations[judge]; v != nil {
			name := script.Name(given.ID)
			wrong, v.Subject = append(wrong, name), "case "+name+": "+v.Subject
		}
	}
	return nil
}

func caseScript(given *vectors.Case, offer replay.Declaration) *script.Script {
	var writes, reads []op.Op
	var expectations []script.Step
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
			reads, expectations = append(reads, read), append(expectations, script.Step{Op: &read, Expect: &u.Limits[scope]})
		}
	}
	settle := script.Calls(generate.Settle(offer.Promise)...)
	if NeedsToSettle(offer) != "" {
		settle = []script.Step{{Kind: script.Await, Workers: [][]op.Op{reads}}}
	}
	return &script.Script{
		Setup: replay.Setup{Queues: []capacity.Queue{given.Queue}, VirtualClock: true},
		Steps: slices.Concat(script.Calls(writes...), settle, expectations),
	}
}
