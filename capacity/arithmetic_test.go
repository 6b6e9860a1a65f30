package capacity

import "testing"

func TestRounding(t *testing.T) {
	step := Resource{1024, 2, 3, 5}
	for _, c := range []struct {
		name              string
		r, step, down, up Resource
	}{
		{"zero", Resource{}, step, Resource{}, Resource{}},
		{"one", Resource{1, 1, 1, 1}, step, Resource{}, step},
		{"one below two steps", Resource{2047, 3, 5, 9}, step, step, Resource{2048, 4, 6, 10}},
		{"two steps", Resource{2048, 4, 6, 10}, step, Resource{2048, 4, 6, 10}, Resource{2048, 4, 6, 10}},
		{"one above two steps", Resource{2049, 5, 7, 11}, step, Resource{2048, 4, 6, 10}, Resource{3072, 6, 9, 15}},
		{"steps of 0 and 1 change nothing", Resource{7, 7, 7, 7}, Resource{0, 1, 2, 0}, Resource{7, 7, 6, 7},
			Resource{7, 7, 8, 7}},
	} {
		if got := c.r.RoundDown(c.step); got != c.down {
			t.Errorf("%s: rounds down to %v, want %v", c.name, got, c.down)
		}
		if got := c.r.RoundUp(c.step); got != c.up {
			t.Errorf("%s: rounds up to %v, want %v", c.name, got, c.up)
		}
	}
}

// The test vectors from Hadoop have only memory and vcores, so this test covers the further types.
func TestTheFormulaRoundsFurtherTypesUpToo(t *testing.T) {
	for _, c := range []struct {
		name      string
		got, want Resource
	}{
		{"1% of 100, 200, 300 and 400", Resource{100, 200, 300, 400}.percent(1), Resource{1, 2, 3, 4}},
		{"1% of one more", Resource{101, 201, 301, 401}.percent(1), Resource{2, 3, 4, 5}},
		{"4, 8, 12 and 16 over 4", Resource{4, 8, 12, 16}.divideUp(4), Resource{1, 2, 3, 4}},
		{"one more over 4", Resource{5, 9, 13, 17}.divideUp(4), Resource{2, 3, 4, 5}},
		{"2^24 + 1 is 2^24 in float32", Resource{MemoryMB: 1<<24 + 1}.divideUp(1), Resource{MemoryMB: 1 << 24}},
		{"a quarter of 4, 8, 12 and 16", Resource{4, 8, 12, 16}.scaleUp(0.25), Resource{1, 2, 3, 4}},
		{"a quarter of one more", Resource{5, 9, 13, 17}.scaleUp(0.25), Resource{2, 3, 4, 5}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}
