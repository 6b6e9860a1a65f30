package config

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"

	"github.com/headroom/headroom/capacity"
)

// randomTree is valid, up to three levels deep, and has quotas in the default
// partition and in x. Percentages use up some of Hadoop's tolerance.
func randomTree(t *testing.T, seed uint64, absolute bool) *capacity.Tree {
	random := rand.New(rand.NewPCG(seed, 0))
	lines := []string{[]string{"", dominant}[random.IntN(2)]}
	var grow func(path string, depth int, amount int64)
	grow = func(path string, depth int, amount int64) {
		names := []string{"a", "b", "c", "d"}[:1+random.IntN(4)]
		lines = append(lines, prefix+path+".queues="+strings.Join(names, ","))
		weighted, share := random.IntN(2) == 0, amount/int64(len(names))
		for _, label := range []string{"", "x"} {
			left := 100 + 0.04*random.Float64()
			for i, name := range names {
				percent := min(left, 100)
				if i < len(names)-1 {
					percent *= 0.1 + 0.8*random.Float64()
				}
				left -= percent
				minimum, maximum := fmt.Sprint(percent), fmt.Sprint(random.IntN(101))
				if weighted {
					minimum = fmt.Sprint(1+random.IntN(9), "w")
				}
				if absolute {
					minimum, maximum = fmt.Sprintf("[memory=%d,vcores=%d]", share*(1024+random.Int64N(64)), share), "100"
				}
				lines = append(lines, quotaKey(path+"."+name, label, "capacity")+"="+minimum, quotaKey(path+"."+name, label, "maximum-capacity")+"="+maximum)
			}
		}
		for _, name := range names {
			if depth < 3 && random.IntN(2) == 0 {
				grow(path+"."+name, depth+1, share*9/10)
			}
		}
	}
	grow("root", 1, 100+random.Int64N(2000))
	tree, _, err := fromLines(strings.Join(lines, " "))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestQuotaProperties(t *testing.T) {
	parameters := gopter.DefaultTestParametersWithSeed(1)
	parameters.MinSuccessfulTests = 400
	properties := gopter.NewProperties(parameters)
	resources := gopter.CombineGens(gen.Int64Range(1, 4<<20), gen.Int64Range(1, 4000)).Map(func(values []any) capacity.Resource {
		return capacity.Resource{MemoryMB: values[0].(int64), VCores: values[1].(int64)}
	})

	properties.Property("children's minimums fit in the parent's", prop.ForAllNoShrink(func(seed uint64, absolute bool, plain, x capacity.Resource) bool {
		tree, totals := randomTree(t, seed, absolute), map[string]capacity.Resource{"": plain, "x": x}
		effective := map[*capacity.TreeQueue]capacity.Quotas{}
		for _, q := range tree.Resolve(totals) {
			effective[q.TreeQueue] = q.Effective
		}
		for q, quotas := range effective {
			for label, quota := range quotas {
				var sum capacity.Resource
				for _, child := range q.Children {
					sum = sum.Add(effective[child][label].Min)
				}
				// The parent's own minimum has lost a fraction in each component.
				bound := quota.Min.Add(capacity.Resource{MemoryMB: 1, VCores: 1}).Scale(1 + tolerance)
				if !absolute && !sum.Fits(bound) || tree.Calculator.Compare(plain.Add(x), sum, bound) > 0 {
					return false
				}
			}
		}
		return true
	}, gen.UInt64(), gen.Bool(), resources, resources))

	properties.Property("in percentage and weight mode, more cluster never lowers a quota", prop.ForAllNoShrink(func(seed uint64, total, more capacity.Resource) bool {
		tree := randomTree(t, seed, false)
		before := tree.Resolve(map[string]capacity.Resource{"": total, "x": total})
		for i, after := range tree.Resolve(map[string]capacity.Resource{"": total.Add(more), "x": total}) {
			for label, quota := range after.Effective {
				if old := before[i].Effective[label]; !old.Min.Fits(quota.Min) || !old.Max.Fits(quota.Max) {
					return false
				}
			}
		}
		return true
	}, gen.UInt64(), resources, resources))
	properties.TestingRun(t)
}
