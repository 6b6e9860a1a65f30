package results

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Placements counts how the attempts of a trial's place steps ended.
type Placements struct {
	Placed           int64 `json:"placed"`
	OverUserLimit    int64 `json:"refused_by_user_limit"`
	OverQueueMaximum int64 `json:"refused_by_queue_maximum"`
	NodeFull         int64 `json:"refused_by_node"`
}

// Attempts returns the sum of the counts.
func (p Placements) Attempts() int64 {
	return p.Placed + p.OverUserLimit + p.OverQueueMaximum + p.NodeFull
}

// Way says how one component took part in placements.
type Way string

// A component takes part in one of these ways.
const (
	ByAdmission    Way = "atomic"
	ByCheckThenAct Way = "check, then act"
	// ByCounterpart means that the plugin has no such component, so the SDK supplied one.
	ByCounterpart Way = "SDK's counterpart"
)

// Placing says how a plugin was played in a cell that places containers, and
// the worst that it let through. The excess comes from trials of its own, which
// count towards no timing.
type Placing struct {
	Users Way `json:"users"`
	Nodes Way `json:"nodes"`

	// Watched is the number of placements in which excess was looked for. While it is zero, the fields below mean
	// nothing.
	Watched int64 `json:"watched"`
	// Trials counts the trials in which those placements were made.
	Trials int `json:"trials,omitempty"`
	// GrantsAboveCap counts the grants to a user that was already above its weighted cap.
	GrantsAboveCap int64             `json:"grants_above_cap"`
	BeyondQueue    capacity.Resource `json:"beyond_queue_maximum"`
	BeyondNode     capacity.Resource `json:"beyond_node_size"`
}

// Excess describes the excess in words. It returns "" if none was seen.
func (p *Placing) Excess() string {
	if p == nil {
		return ""
	}
	var parts []string
	if p.GrantsAboveCap > 0 {
		parts = append(parts, display.Plural(p.GrantsAboveCap, "grant")+" above a user's cap")
	}
	if !p.BeyondQueue.IsZero() {
		parts = append(parts, fmt.Sprint(p.BeyondQueue, " beyond a queue's maximum"))
	}
	if !p.BeyondNode.IsZero() {
		parts = append(parts, fmt.Sprint(p.BeyondNode, " beyond a node's size"))
	}
	return strings.Join(parts, "; ")
}

// Unit returns what the cell's speed counts: "placement" or "step".
func (c *Cell) Unit() string {
	if c.Places {
		return "placement"
	}
	return "step"
}

// PlacingTable has the refusals by cause and the worst excess of each plugin in
// a cell that places containers.
func (r *Run) PlacingTable(cell *Cell) table.Table {
	t := table.Table{
		Head: []string{"plugin", "users", "nodes", "refused by limit", "by maximum", "by node", "worst excess"},
	}
	for i, p := range r.Plugins {
		s := &cell.Series[i]
		if s.Placing == nil || len(s.Valid()) == 0 || p.Floor {
			continue
		}
		share := func(count func(Placements) int64) string {
			e := s.Estimate(func(t Trial) float64 { return float64(count(t.Placements)) / float64(t.Placements.Attempts()) })
			return fmt.Sprintf("%.1f%%", 100*e.Median)
		}
		excess := s.Placing.Excess()
		if s.Placing.Watched == 0 {
			excess = "not measured"
		} else if excess == "" {
			excess = "none in " + display.Rate(float64(s.Placing.Watched)) + " placements"
		}
		t.Add(p.Label, string(s.Placing.Users), string(s.Placing.Nodes),
			share(func(p Placements) int64 { return p.OverUserLimit }),
			share(func(p Placements) int64 { return p.OverQueueMaximum }),
			share(func(p Placements) int64 { return p.NodeFull }), excess)
	}
	return t
}
