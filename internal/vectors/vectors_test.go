package vectors

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const line = `{"id":"x","min_allocation":{"memory_mb":1},"partition_resource":{"memory_mb":9},` +
	`"queue":{"effective_min":{"memory_mb":9},"effective_max":{"memory_mb":9}},"users":[{"name":"a","used":{"memory_mb":2}}],` +
	`"expect":{"a":{"active_limit":{"memory_mb":9},"all_limit":{"memory_mb":9}}}}`

func read(t *testing.T, text string) ([]Case, error) {
	path := filepath.Join(t.TempDir(), "cases.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := read(t, line+"\n"+line)
	if err != nil || len(want) != 2 || want[0].Queue.MULP != 100 || want[0].Queue.Weights["a"] != 1 {
		t.Fatalf("got %+v, %v", want, err)
	}
	if got, err := read(t, "\ufeff"+line+"\r\n\r\n  "+line+"\r\n"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":          "holds no cases",
		line + line: ":2: text follows the case",
		strings.Replace(line, `"id"`, `"ident"`, 1):                            `:2: not one case as a JSON object: json: unknown field "ident"`,
		strings.Replace(line, `"a":{"active`, `"b":{"active`, 1):               ":2: the expected active_limit of a is missing",
		strings.Replace(line, `"memory_mb":2`, `"memory_mb":1099511627776`, 1): ":2: what a uses must be from 0 to below 2^40",
	} {
		if _, err := read(t, "\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(line))
	f.Add([]byte(`{"users":[{}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if c, err := parse(text); err == nil && (len(c.Users) == 0 || c.Queue.Validate() != nil) {
			t.Errorf("accepted %+v", c)
		}
	})
}
