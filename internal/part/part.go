// Package part splits numbered work between machines.
package part

import (
	"fmt"
	"strconv"
	"strings"
)

const maxCount = 100_000

// Part is the Index-th of Count, counting from 1. The zero value is the whole.
// It is a flag's value, written I/N.
type Part struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Valid reports whether p is a part, and not the whole or nonsense.
func (p Part) Valid() bool { return 1 <= p.Index && p.Index <= p.Count && p.Count <= maxCount }

// Owns reports whether item n, counting from 0, belongs to this part.
func (p Part) Owns(n int) bool { return p.Count == 0 || n%p.Count == p.Index-1 }

func (p Part) String() string {
	if p.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.Index, p.Count)
}

// Set reads I/N.
func (p *Part) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if !(Part{index, count}).Valid() {
		return fmt.Errorf("write I/N, with I from 1 to N and N at most %d, as in 2/8", maxCount)
	}
	*p = Part{index, count}
	return nil
}

// Type names the value in help.
func (*Part) Type() string { return "I/N" }
