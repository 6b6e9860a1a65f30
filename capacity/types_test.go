package capacity

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParseResource(t *testing.T) {
	for text, want := range map[string]Resource{
		"memory=100Gi,vcores=100":                {102400, 100, 0, 0},
		"vcores = 2 , memory-mb = 512":           {512, 2, 0, 0},
		"memory=1G,yarn.io/gpu=2,yarn.io/fpga=3": {953, 0, 2, 3},
	} {
		if got, err := new(Types).Parse(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"":                  "NAME=AMOUNT",
		"memory=1.5Gi":      "whole amount",
		"memory=-1":         "NAME=AMOUNT",
		"memory=1GB":        "unknown memory unit",
		"vcores=1Gi":        "plain number",
		"memory=1,memory=2": "twice",
		"memory=99999999Pi": "too large",
		"a=1,b=1,c=1":       "one too many",
	} {
		if _, err := new(Types).Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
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
