package capacity

import "testing"

func queueOf(path string, quota Quota, children ...*TreeQueue) *TreeQueue {
	return branch(path, Quotas{"": quota}, children...)
}

func rootOf(children ...*TreeQueue) *TreeQueue {
	return queueOf("root", relative(Percentage, 100, 100), children...)
}

// twoAmounts has q with a minimum of (3072, 3) beside a sibling. Together they want (4096, 4).
func twoAmounts() *TreeQueue {
	return rootOf(queueOf("q", absolute(of(3072, 3), Resource{})), queueOf("b", absolute(of(1024, 1), Resource{})))
}

// under puts q, with a minimum of (1000, 1), below a parent with the same.
func under(parentMax, ownMax Resource) *TreeQueue {
	return rootOf(queueOf("a", absolute(of(1000, 1), parentMax), queueOf("q", absolute(of(1000, 1), ownMax))))
}

// checkQuota checks the effective quota of the queue q in the default partition.
func checkQuota(t *testing.T, name string, tree Tree, totals map[string]Resource, minimum, maximum Resource) {
	t.Helper()
	effective := map[string]Quota{}
	for _, q := range tree.Resolve(totals) {
		effective[q.Path] = q.Effective[""]
	}
	if got, listed := effective["q"]; !listed || got.Min != minimum || got.Max != maximum {
		t.Errorf("%v, %s: got %v to %v, want %v to %v", tree.Calculator, name, got.Min, got.Max, minimum, maximum)
	}
}

func TestQuotaOfAQueueBesideItsSiblings(t *testing.T) {
	var none Resource
	// Of (8000, 8), the parent's minimum is 1/4 in memory and 1/2 in vcores, and its maximum 1/2 and 3/4.
	halfOfAnAmount := rootOf(queueOf("a", absolute(of(2000, 4), of(4000, 6)), queueOf("q", relative(Percentage, 50, 50))))
	// belowTwoAmounts gives q all of its parent, which has the inner quota below a queue with the outer one.
	belowTwoAmounts := func(outer, inner Quota) *TreeQueue {
		return rootOf(queueOf("a", outer, queueOf("b", inner, queueOf("q", relative(Percentage, 100, 100)))))
	}
	const notAFloat32 = 1<<24 + 1 // Scaling changes it, even by a factor of 1.
	for _, c := range []struct {
		name            string
		calculator      Calculator
		root            *TreeQueue
		total, min, max Resource
	}{
		{"4096 of 4096 is not scaled", DefaultCalculator, twoAmounts(), of(4096, 8), of(3072, 3), of(4096, 8)},
		{
			"4095 of 4096: trunc(3072 × 4095/4096) and 3 × 8/4",
			DefaultCalculator, twoAmounts(), of(4095, 8), of(3071, 6), of(4095, 8),
		},
		{"too few vcores scale nothing", DefaultCalculator, twoAmounts(), of(4096, 2), of(3072, 3), of(4096, 2)},
		{"too few vcores: trunc(3 × 2/4)", DominantCalculator, twoAmounts(), of(4096, 2), of(3072, 1), of(4096, 2)},
		{
			"further types are scaled too: 8 × 4/8 and 8 × 2/8", DefaultCalculator,
			rootOf(queueOf("q", absolute(Resource{2000, 2, 8, 8}, none))),
			Resource{1000, 1, 4, 2}, Resource{1000, 1, 4, 2}, Resource{1000, 1, 4, 2},
		},
		{
			"an empty partition spares only the root's children: 2000 × 1000/2000", DefaultCalculator,
			rootOf(queueOf("a", absolute(of(1000, 1), none), queueOf("q", absolute(of(2000, 2), none)))),
			none, of(1000, 1), none,
		},
		{
			"a parent that is scaled to half passes that on", DefaultCalculator,
			rootOf(
				queueOf("a", absolute(of(8000, 8), none), queueOf("q", absolute(of(8000, 8), none))),
				queueOf("b", absolute(of(8000, 8), none))),
			of(8000, 8), of(4000, 4), of(8000, 8),
		},
		{
			"a type that no node has is no shortage", DominantCalculator,
			rootOf(queueOf("a", absolute(of(notAFloat32, 1), none),
				queueOf("q", absolute(Resource{notAFloat32, 1, 2, 0}, none)))),
			none, of(notAFloat32, 1), none,
		},

		{
			"the own maximum is the lesser", DefaultCalculator, under(of(4000, 4), of(3999, 9)),
			of(8000, 8), of(1000, 1), of(3999, 9),
		},
		{
			"the own maximum wins a tie", DefaultCalculator, under(of(4000, 4), of(4000, 9)),
			of(8000, 8), of(1000, 1), of(4000, 9),
		},
		{
			"the parent's maximum is the lesser", DefaultCalculator, under(of(4000, 4), of(4001, 1)),
			of(8000, 8), of(1000, 1), of(4000, 4),
		},
		{
			"the parent's 4/8 is less than the own 5/8", DominantCalculator, under(of(4000, 4), of(2000, 5)),
			of(8000, 8), of(1000, 1), of(4000, 4),
		},
		{
			"the parent's configured maximum may pass the partition", DefaultCalculator, under(of(9000, 9), none),
			of(8000, 8), of(1000, 1), of(9000, 9),
		},
		{
			"the parent's maximum drops a type that no node has", DefaultCalculator, under(Resource{4000, 4, 2, 0}, none),
			of(8000, 8), of(1000, 1), of(4000, 4),
		},
		{
			"so does the own maximum", DefaultCalculator, under(of(4000, 4), Resource{3000, 3, 2, 0}),
			of(8000, 8), of(1000, 1), of(3000, 3),
		},

		// An absolute queue's fraction is its quota over its parent's, times the parent's fraction.
		{"50% of 1/4, and of 1/2", DefaultCalculator, halfOfAnAmount, of(8000, 8), of(1000, 1), of(2000, 2)},
		{"50% of 1/2, and of 3/4", DominantCalculator, halfOfAnAmount, of(8000, 8), of(2000, 2), of(3000, 3)},
		{"50% of an empty partition", DominantCalculator, halfOfAnAmount, none, none, none},
		{
			"1/2 of 1/4, and 1/2 of 1/2", DefaultCalculator,
			belowTwoAmounts(absolute(of(2000, 2), of(4000, 4)), absolute(of(1000, 1), of(2000, 2))),
			of(8000, 8), of(1000, 1), of(2000, 2),
		},
		{
			"nothing of nothing is 0", DominantCalculator, belowTwoAmounts(absolute(none, none), absolute(none, none)),
			of(8000, 8), none, of(8000, 8),
		},

		{
			"weights of 0.001 and 0.001 give half each", DefaultCalculator,
			rootOf(queueOf("q", relative(Weighted, 0.001, 100)), queueOf("b", relative(Weighted, 0.001, 100))),
			of(8000, 8), of(4000, 4), of(8000, 8),
		},
		{
			"as in Hadoop, weights that total 0.000001 count as none", DefaultCalculator,
			rootOf(queueOf("q", relative(Weighted, 0.000001, 100))),
			of(8000, 8), none, of(8000, 8),
		},
		{
			"an absolute maximum does not restrict a percentage", DefaultCalculator,
			rootOf(queueOf("q", Quota{
				ConfiguredMin: Allotment{Number: 25}, ConfiguredMax: Allotment{Unit: Absolute, Amount: of(3000, 3)},
			})),
			of(8000, 8), of(2000, 2), of(8000, 8),
		},
	} {
		checkQuota(t, c.name, Tree{Calculator: c.calculator, Root: c.root}, map[string]Resource{"": c.total}, c.min, c.max)
	}
}

// Hadoop compares minima as shares of the cluster, and maxima as shares of the partition.
func TestQuotaBesideAnotherPartition(t *testing.T) {
	var none Resource
	for _, c := range []struct {
		name                   string
		root                   *TreeQueue
		total, other, min, max Resource
	}{
		{"an empty partition scales nothing", twoAmounts(), none, of(8000, 8), of(3072, 3), none},
		{
			"(8192, 2) is all of the cluster's memory, and (4096, 4) only half: no scaling", twoAmounts(),
			of(8192, 2), of(0, 1022), of(3072, 3), of(8192, 2),
		},
		{
			"the parent's 4/8 is less than the own 5/8", under(of(4000, 4), of(2000, 5)),
			of(8000, 8), of(0, 992), of(1000, 1), of(4000, 4),
		},
		{
			"a type that only the other has is kept", rootOf(queueOf("q", absolute(Resource{1000, 1, 2, 0}, none))),
			of(8000, 8), Resource{0, 0, 4, 0}, Resource{1000, 1, 2, 0}, of(8000, 8),
		},
	} {
		tree := Tree{Calculator: DominantCalculator, Root: c.root}
		checkQuota(t, c.name, tree, map[string]Resource{"": c.total, "other": c.other}, c.min, c.max)
	}
}
