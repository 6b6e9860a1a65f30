package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
)

var cluster = map[string]capacity.Resource{"": {MemoryMB: 100_000, VCores: 100}}

// summary gives each leaf as "path min-max MULP factor", with memory in MB.
func summary(tree *capacity.Tree) string {
	var lines []string
	for _, leaf := range tree.Leaves(cluster) {
		q, p := leaf.Queue, leaf.Queue.Partitions[""]
		lines = append(lines, fmt.Sprintf("%s %d-%d %v %v", strings.TrimPrefix(leaf.Path, "root."), p.Min.MemoryMB, p.Max.MemoryMB, q.MULP, q.Factor))
	}
	if tree.Calculator == capacity.DominantCalculator {
		return "dominant: " + strings.Join(lines, "; ")
	}
	return strings.Join(lines, "; ")
}

// expect compares a result with a summary, or with "error: " and part of a message.
func expect(t *testing.T, name string, tree *capacity.Tree, err error, want string) {
	t.Helper()
	switch cause, refused := strings.CutPrefix(want, "error: "); {
	case err != nil && (!refused || !strings.Contains(err.Error(), cause)):
		t.Errorf("%s:\n got error: %v\nwant %s", name, err, want)
	case err == nil && summary(tree) != want:
		t.Errorf("%s:\n got %s\nwant %s", name, summary(tree), want)
	}
}
