package capacity

import "testing"

func absolute(minimum, maximum Resource) Quota {
	return Quota{ConfiguredMin: Allotment{Unit: Absolute, Amount: minimum}, ConfiguredMax: Allotment{Unit: Absolute, Amount: maximum}}
}

func relative(unit Unit, minimum, maximum float32) Quota {
	return Quota{ConfiguredMin: Allotment{Unit: unit, Number: minimum}, ConfiguredMax: Allotment{Number: maximum}}
}

func branch(path string, quotas Quotas, children ...*TreeQueue) *TreeQueue {
	return &TreeQueue{Path: path, Quotas: quotas, Children: children}
}

func TestEffectiveQuotas(t *testing.T) {
	of := func(memory, vcores int64) Resource { return Resource{MemoryMB: memory, VCores: vcores} }
	var none Resource
	type want struct {
		path, partition string
		min, max        Resource
	}
	twoAmounts := []*TreeQueue{
		branch("a", Quotas{"": absolute(of(3000, 3), none), "x": absolute(of(3000, 3), none)}),
		branch("b", Quotas{"": absolute(of(1000, 1), of(1500, 2)), "x": absolute(of(1000, 1), none)}),
	}
	for _, c := range []struct {
		name     string
		children []*TreeQueue
		totals   map[string]Resource
		want     []want
	}{
		{"percentages multiply in float32", []*TreeQueue{
			branch("a", Quotas{"": relative(Percentage, 90, 100)}),
			branch("b", Quotas{"": relative(Percentage, 10, 50)}, branch("b.c", Quotas{"": relative(Percentage, 50, 50)})),
		}, map[string]Resource{"": of(102400, 100), "x": of(8, 8), "unknown": of(8, 8)}, []want{
			{"a", "", of(92159, 89), of(102400, 100)}, {"b.c", "", of(5120, 5), of(25600, 25)},
			{"a", "x", none, none}, {"a", "unknown", none, none}, {"a", "absent", none, none}, {"root", "unknown", none, none},
		}},
		{"weights", []*TreeQueue{
			branch("a", Quotas{"": relative(Weighted, 3, 100), "x": relative(Weighted, 0, 100)}),
			branch("b", Quotas{"": relative(Weighted, 1, 50)}),
		}, map[string]Resource{"": of(4000, 8), "x": of(8, 8)}, []want{
			{"a", "", of(3000, 6), of(4000, 8)}, {"b", "", of(1000, 2), of(2000, 4)}, {"a", "x", none, of(8, 8)},
		}},
		{"amounts that fit", twoAmounts, map[string]Resource{"": of(8000, 8)}, []want{
			{"a", "", of(3000, 3), of(8000, 8)}, {"b", "", of(1000, 1), of(1500, 2)},
		}},
		{"scaling down lets a plentiful resource grow", twoAmounts, map[string]Resource{"": of(2000, 40)}, []want{
			{"a", "", of(1500, 30), of(2000, 40)},
		}},
		{"an empty partition scales nothing", twoAmounts, map[string]Resource{"": none}, []want{{"a", "", of(3000, 3), none}}},
		{"YARN-11070: each partition has its own scale", twoAmounts, map[string]Resource{"": of(8000, 8), "x": of(1000, 4)}, []want{
			{"a", "", of(3000, 3), of(8000, 8)}, {"a", "x", of(750, 3), of(1000, 4)},
		}},
		{"YARN-8917: fractions multiply, within one partition", []*TreeQueue{
			branch("a", Quotas{"": absolute(of(4000, 4), of(4000, 4)), "x": absolute(of(2000, 2), of(2000, 2))},
				branch("a.b", Quotas{"": absolute(of(2000, 2), of(2000, 2)), "x": absolute(of(1000, 1), of(1000, 1))},
					branch("a.b.c", Quotas{"": relative(Percentage, 100, 100), "x": relative(Percentage, 100, 100)}))),
		}, map[string]Resource{"": of(8000, 8), "x": of(8000, 8)}, []want{
			{"a.b.c", "", of(2000, 2), of(2000, 2)}, {"a.b.c", "x", of(1000, 1), of(1000, 1)},
		}},
		{"a type that no node has is dropped", []*TreeQueue{
			branch("a", Quotas{"": absolute(Resource{1000, 1, 2, 3}, none)}),
		}, map[string]Resource{"": {8000, 8, 4, 0}}, []want{{"a", "", Resource{1000, 1, 2, 0}, Resource{8000, 8, 4, 0}}}},
	} {
		for _, calculator := range []Calculator{DefaultCalculator, DominantCalculator} {
			whole := relative(Percentage, 100, 100)
			tree := Tree{Calculator: calculator, Root: branch("root", Quotas{"": whole, "x": whole}, c.children...)}
			effective := map[string]Quotas{}
			for _, q := range tree.Resolve(c.totals) {
				effective[q.Path] = q.Effective
			}
			for _, w := range c.want {
				if got := effective[w.path][w.partition]; got.Min != w.min || got.Max != w.max {
					t.Errorf("%s, %v: %s in %q has %v to %v, want %v to %v", c.name, calculator, w.path, w.partition, got.Min, got.Max, w.min, w.max)
				}
			}
		}
	}
}
