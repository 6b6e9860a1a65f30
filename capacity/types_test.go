package capacity

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestParseResource(t *testing.T) {
	for text, want := range map[string]Resource{
		"memory=100Gi,vcores=100":                {102400, 100, 0, 0},
		"vcores = 2 , memory-mb = 512":           {512, 2, 0, 0},
		"memory=1G,yarn.io/gpu=2,yarn.io/fpga=3": {953, 0, 2, 3},

		"memory=1024GiB":           {MemoryMB: 1 << 20},
		"memory=1.5Ti":             {MemoryMB: 1536 << 10},
		"memory=.5 gib":            {MemoryMB: 512},
		"[memory=100Gi, vcores=3]": {102400, 3, 0, 0},
		"<memory:4096, vCores:2>":  {4096, 2, 0, 0},
		"Memory=1Gi,vCores=100":    {1024, 100, 0, 0},
		"memory=1,vcores=10k":      {1, 10_000, 0, 0},

		"memory=1023Ki":        {},
		"memory=1024Ki":        {MemoryMB: 1},
		"memory=3Mi":           {MemoryMB: 3},
		"memory=1Ti":           {MemoryMB: 1024 * 1024},
		"memory=1Pi":           {MemoryMB: 1024 * 1024 * 1024},
		"memory=1048k":         {}, // A MiB is 1,048,576 bytes.
		"memory=1049k":         {MemoryMB: 1},
		"memory=100M":          {MemoryMB: 95},          // 10^8 / 2^20 = 95.4
		"memory=1T":            {MemoryMB: 953_674},     // 10^12 / 2^20 = 953,674.3
		"memory=1P":            {MemoryMB: 953_674_316}, // 10^15 / 2^20 = 953,674,316.4
		"vcores=1099511627775": {VCores: 1<<40 - 1},
	} {
		if got, err := new(Types).Parse(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"":                  "NAME=AMOUNT",
		"memory=1.5":        "whole number",
		"vcores=1.5":        "whole number",
		"memory=100GB":      "type 100Gi for powers of 1024, as YARN's own GB are, or 100G",
		"memory=4g":         "type 4Gi",
		"memory=4096MB":     "type 4096Mi",
		"memory=10,000":     "without separators",
		"memory=1,5Gi":      "without separators",
		"memory=1,vcore=2":  "type vcores",
		"gpu=1,GPU=1":       "twice",
		"[memory=1":         "NAME=AMOUNT",
		"memory=-1":         "NAME=AMOUNT",
		"memory=1XB":        "unknown memory unit",
		"vcores=1Gi":        "plain number",
		"memory=1,memory=2": "twice",
		"memory=99999999Pi": "too large",
		"a=1,b=1,c=1":       "one too many",

		"a=1Gi":                "plain number",
		"memory=1,memory-mb=2": "memory is given twice",
		"vcores=1099511627776": "vcores=1099511627776 is too large: the limit is 1099511627775", // That amount is 2^40.
	} {
		if _, err := new(Types).Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func TestIndex(t *testing.T) {
	for _, c := range []struct {
		before Types
		name   string
		want   int
		after  Types
	}{
		{nil, "memory", 0, nil},
		{nil, "memory-mb", 0, nil},
		{nil, "memory_mb", 0, nil},
		{nil, "vcores", 1, nil},
		{nil, "gpu", 2, Types{"gpu"}},
		{Types{"gpu"}, "gpu", 2, Types{"gpu"}},
		{Types{"gpu"}, "fpga", 3, Types{"gpu", "fpga"}},
		{Types{"gpu", "fpga"}, "fpga", 3, Types{"gpu", "fpga"}},
	} {
		types := slices.Clone(c.before)
		if got, err := types.Index(c.name); got != c.want || err != nil || !slices.Equal(types, c.after) {
			t.Errorf("%s in %v: got %d, %v and %v, want %d and %v", c.name, c.before, got, err, types, c.want, c.after)
		}
	}
}

func TestAThirdFurtherTypeIsRefused(t *testing.T) {
	const want = `resource type "disk" is one too many: at most 2 are supported beside memory and vcores, ` +
		"and gpu and fpga are in use"
	types := Types{"gpu", "fpga"}
	if _, err := types.Index("disk"); err == nil || err.Error() != want {
		t.Errorf("Index: got %v, want %s", err, want)
	}
	if _, err := types.FromNamed(map[string]int64{"disk": 1}); err == nil || err.Error() != want {
		t.Errorf("FromNamed: got %v, want %s", err, want)
	}
}

func TestName(t *testing.T) {
	for i, want := range []string{"memory", "vcores", "gpu", "resource4"} {
		if got := (Types{"gpu"}).Name(i); got != want {
			t.Errorf("component %d: got %s, want %s", i, got, want)
		}
	}
}

func TestFormat(t *testing.T) {
	for r, want := range map[Resource]string{
		{1023, 1, 0, 0}: "memory=1023,vcores=1",
		{2048, 1, 0, 0}: "memory=2Gi,vcores=1",
		{2049, 1, 0, 0}: "memory=2049,vcores=1",
		{0, 0, 3, 0}:    "memory=0,vcores=0,gpu=3",
		{0, 0, 0, 4}:    "memory=0,vcores=0,fpga=4",
	} {
		if got := (Types{"gpu", "fpga"}).Format(r); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamedAndFromNamed(t *testing.T) {
	for _, c := range []struct {
		types Types // They are in alphabetical order, as FromNamed meets them.
		r     Resource
		named map[string]int64
	}{
		{nil, Resource{1, 2, 0, 0}, map[string]int64{"memory_mb": 1, "vcores": 2}},
		{Types{"gpu"}, Resource{}, map[string]int64{"memory_mb": 0, "vcores": 0, "gpu": 0}},
		{Types{"a", "b"}, Resource{1, 2, 3, 4}, map[string]int64{"memory_mb": 1, "vcores": 2, "a": 3, "b": 4}},
	} {
		if got := c.types.Named(c.r); !maps.Equal(got, c.named) {
			t.Errorf("%v is named %v, want %v", c.r, got, c.named)
		}
		var met Types
		if got, err := met.FromNamed(c.named); got != c.r || err != nil || !slices.Equal(met, c.types) {
			t.Errorf("%v is read as %v, %v, with the types %v", c.named, got, err, met)
		}
	}
}

func FuzzResourceSurvivesTextAndJSON(f *testing.F) {
	f.Add("memory=100Gi,vcores=20,yarn.io/gpu=2")
	f.Add("a=0, memory=1025,b=7")
	f.Fuzz(func(t *testing.T, text string) {
		var types Types
		r, err := types.Parse(text)
		if err != nil {
			return
		}
		if again, err := types.Parse(types.Format(r)); again != r || err != nil {
			t.Errorf("%v came back from text as %v, %v", r, again, err)
		}
		var again Resource
		data, _ := json.Marshal(r)
		if err := json.Unmarshal(data, &again); again != r || err != nil {
			t.Errorf("%v came back from %s as %v, %v", r, data, again, err)
		}
	})
}
