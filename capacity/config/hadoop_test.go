package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/headroom/headroom/capacity"
)

// hadoopsAnswers holds what Hadoop's CapacityScheduler made of generated trees.
// The tests in oracle_test.go write it, and check it against Hadoop.
const hadoopsAnswers = "testdata/hadoop-quotas.jsonl"

type amounts = map[string]int64

type question struct {
	Properties map[string]string  `json:"properties,omitempty"`
	XML        string             `json:"xml,omitempty"` // This is a path.
	Partitions map[string]amounts `json:"partitions"`
	Users      []string           `json:"users,omitempty"`
}

type answer struct {
	Refusal string                 `json:"refusal,omitempty"`
	Queues  map[string]queueAnswer `json:"queues,omitempty"`
}

type queueAnswer struct {
	Quotas  map[string][2]amounts `json:"quotas"` // It has the minimum and the maximum, by partition.
	MULP    *float32              `json:"mulp,omitempty"`
	Factor  *float32              `json:"factor,omitempty"`
	Weights []float32             `json:"weights,omitempty"` // These belong to the question's users.
}

type exchange struct {
	question
	answer
}

func decodeLines[T any](t *testing.T, text []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(text) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		values = append(values, value)
	}
	return values
}

// difference returns the first way in which a tree, or its refusal, is not Hadoop's.
func (e exchange) difference(types *capacity.Types, tree *capacity.Tree, err error) string {
	switch {
	case (err != nil) != (e.Refusal != ""):
		return fmt.Sprintf("the error is %v, and Hadoop's is %q", err, e.Refusal)
	case err != nil:
		return ""
	}
	read := func(named amounts) capacity.Resource {
		amount, err := types.FromNamed(named)
		if err != nil {
			panic(err)
		}
		return amount
	}
	totals := map[string]capacity.Resource{}
	for name, total := range e.Partitions {
		totals[name] = read(total)
	}
	queues := tree.Resolve(totals)
	if len(queues) != len(e.Queues) {
		return fmt.Sprintf("there are %d queues, and Hadoop has %d", len(queues), len(e.Queues))
	}
	for _, q := range queues {
		want := e.Queues[q.Path]
		for name, got := range q.Effective {
			if low, high := read(want.Quotas[name][0]), read(want.Quotas[name][1]); got.Min != low || got.Max != high {
				return fmt.Sprintf("%s has %v to %v in partition %q, and in Hadoop %v to %v", q.Path, got.Min, got.Max, name, low, high)
			}
		}
		switch u := q.Users; {
		case (u == nil) != (want.MULP == nil):
			return q.Path + " is a leaf in only one of the two"
		case u == nil:
		case u.MULP != *want.MULP || u.Factor != *want.Factor ||
			!slices.EqualFunc(e.Users, want.Weights, func(user string, weight float32) bool { return u.Weight(user) == weight }):
			return fmt.Sprintf("%s has MULP %v, factor %v and weights %v, and in Hadoop %v, %v and %v",
				q.Path, u.MULP, u.Factor, u.Weights, *want.MULP, *want.Factor, want.Weights)
		}
	}
	return ""
}

func TestTreesResolveAsInHadoop(t *testing.T) {
	text, err := os.ReadFile(hadoopsAnswers)
	exchanges := decodeLines[exchange](t, text)
	if err != nil || len(exchanges) == 0 {
		t.Fatalf("%s holds no trees: %v", hadoopsAnswers, err)
	}
	for i, e := range exchanges {
		var types capacity.Types
		tree, _, err := FromProperties(&types, "generated", e.Properties)
		if difference := e.difference(&types, tree, err); difference != "" {
			t.Errorf("%s:%d: %s", hadoopsAnswers, i+1, difference)
		}
	}
}
