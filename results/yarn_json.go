package results

import "encoding/json"

type yarnSummary struct {
	Version int               `json:"version"`
	Async   bool              `json:"async,omitempty"`
	Cells   []yarnCellSummary `json:"cells"`
}

type yarnCellSummary struct {
	Load     string               `json:"load"`
	Ordering string               `json:"ordering"`
	Users    int                  `json:"users"`
	Apps     int                  `json:"apps"`
	Queues   string               `json:"queues,omitempty"`
	Nodes    int                  `json:"nodes"`
	Settled  bool                 `json:"compiler_settled"`
	Variants []yarnVariantSummary `json:"variants"`
}

type yarnVariantSummary struct {
	Name            string             `json:"name"`
	Speed           float64            `json:"containers_per_cpu_second"`
	SpeedInterval   []float64          `json:"containers_per_cpu_second_interval,omitempty"`
	Ratio           *float64           `json:"ratio"`
	RatioInterval   []float64          `json:"ratio_interval,omitempty"`
	SameAllocations *bool              `json:"same_allocations"`
	Difference      *YarnDifference    `json:"first_difference,omitempty"`
	Profile         map[string]float64 `json:"profile,omitempty"`
}

// Summary returns what headroom yarn --json prints. What is not known is null.
func (y *Yarn) Summary() ([]byte, error) {
	summary := yarnSummary{Version: YarnVersion, Async: y.Async, Cells: []yarnCellSummary{}}
	for i := range y.Cells {
		cell := &y.Cells[i]
		brief := yarnCellSummary{
			Load: cell.Load, Ordering: cell.Ordering, Users: cell.Users, Apps: max(cell.Apps, 1),
			Queues: cell.Queues, Nodes: cell.Nodes, Settled: cell.Settled,
		}
		for variant := range cell.Variants {
			brief.Variants = append(brief.Variants, y.summarize(cell, variant))
		}
		summary.Cells = append(summary.Cells, brief)
	}
	data, err := json.MarshalIndent(summary, "", "  ")
	return append(data, '\n'), err
}

func (y *Yarn) summarize(cell *YarnCell, variant int) yarnVariantSummary {
	v := &cell.Variants[variant]
	speed, ratio := v.estimate(YarnTrial.perCPUSecond), cell.Ratio(variant)
	summary := yarnVariantSummary{
		Name: v.Name, Speed: speed.Median, SpeedInterval: speed.ends(), RatioInterval: ratio.ends(),
		SameAllocations: y.sameAllocations(cell, variant), Difference: v.Difference,
	}
	if ratio.N > 0 {
		summary.Ratio = &ratio.Median
	}
	summary.Profile, _ = v.shares()
	return summary
}

func (e Estimate) ends() []float64 {
	if !e.HasInterval() {
		return nil
	}
	return []float64{e.Low, e.High}
}
