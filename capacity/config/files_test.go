package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/capacity"
)

// load writes files, given as name and text in turn with "~" for the scheduler's
// prefix, and loads those whose names do not start with "included".
func load(t testing.TB, files ...string) (*capacity.Tree, []string, error) {
	t.Helper()
	folder := t.TempDir()
	var paths []string
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(files[i+1], "~", prefix)), 0o600); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(files[i], "included") {
			paths = append(paths, path)
		}
	}
	return Load(new(capacity.Types), paths...)
}

const (
	treeXML = `<property name="~root.queues" value="é"/><property name="~root.é.capacity" value="100"/>`
	factor2 = "é 100000-100000 100 2"
)

func configuration(body string) string {
	return "<configuration>\n" + treeXML + body + "</configuration>"
}

func factor(body string) string {
	return "<property>\n<name>\n ~user-limit-factor </name>" + body + "</property>\n"
}

var shapes = map[string]string{
	"a.xml": configuration(factor("<value>2</value>")),
	"a.txt": "# comment\n~root.queues = é \n\n~root.é.capacity=100\n  ~user-limit-factor=1\n~user-limit-factor=2\n",
	"dump.json": `{"property": [{"name": "~root.queues", "value": "é"}, {"name": "~user-limit-factor", "value": "1"},` + "\n" +
		`{"value": 100, "name": "~root.\u00e9.capacity"}, {"name": "~user-limit-factor", "value": "2"}]}`,
	"ambari.json": `{"items": [{"properties": {"~root.queues": "é", "~root.é.capacity": "100", "~user-limit-factor": 2.0, "~minimum-user-limit-percent": null},` +
		`"properties_attributes": {"final": {"~root.queues": "true"}}}]}`,
	"cloudera.json": fmt.Sprintf(`[{"name": "scheduler", "value": %q}, {"name": "valve", "value": %q}]`, configuration(""), factor("<value>1</value>")+factor("<value>2</value>")),
	"emr.yaml":      "Size: !Ref size\nTwo: &two 2\nConfigurations:\n- Properties:\n    ~root.queues: é\n    ~root.é.capacity: \"100\"\n    ~user-limit-factor: *two\n",
}

func TestEveryShapeHoweverItIsSaved(t *testing.T) {
	for name, text := range shapes {
		text = strings.ReplaceAll(text, "~", prefix)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for variation, saved := range map[string]string{
			"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "blank lines": "\n\n" + text + "\n\n", "UTF-16": wide,
		} {
			tree, _, err := load(t, name, saved)
			expect(t, name+", "+variation, tree, err, factor2)
		}
	}
}

func TestFiles(t *testing.T) {
	one, two := factor("<value>1</value>"), factor("<value>2</value>")
	xml := func(body string, more ...string) []string {
		return append([]string{"a.xml", configuration(body)}, more...)
	}
	include := func(body string) string {
		return `<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="included.xml">` + body + "</xi:include>"
	}
	var chain strings.Builder
	for path := "root"; len(path) < 200; path += ".q" {
		fmt.Fprintf(&chain, "~%s.queues=q\n", path)
	}
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"the last duplicate wins": {xml(one + two), factor2},
		"final":                   {xml(factor("<value>2</value><final>true</final>")+one, "b.txt", "~user-limit-factor=3"), factor2},
		"final must be exact":     {xml(factor("<value>1</value><final> true </final>") + two), factor2},
		"an empty value":          {xml(two + factor("<value/>")), factor2},
		"a blank value":           {xml(two + factor("<value> </value>")), `error: a.xml:5: yarn.scheduler.capacity.user-limit-factor is ""`},
		"mixed content":           {xml(factor("<value>&#50;<!-- 7 --><![CDATA[.0]]></value><depends-on><value>7</value></depends-on>")), factor2},
		"nested":                  {xml("<configuration>" + two + "</configuration>"), factor2},
		"a later variable":        {xml(factor("<value>${n}</value>"), "b.txt", "n=2"), factor2},
		"an overlay":              {xml(one, "b.json", `{"~user-limit-factor": "2"}`), factor2},
		"an include":              {xml(one+include("<xi:fallback>"+one+"</xi:fallback>"), "included.xml", "<configuration>"+two+"</configuration>"), factor2},
		"a fallback":              {xml(include("<xi:fallback>" + two + "</xi:fallback>")), factor2},
		"declared Latin-1":        {[]string{"a.xml", `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(configuration(two), "é", "\xe9")}, factor2},

		"a missing include":  {xml(include("")), "error: a.xml:2: include with no fallback"},
		"a remote include":   {xml(`<include href="https://example.com/a.xml"/>`), "error: local file"},
		"an include cycle":   {xml(`<include href="a.xml"/>`), "error: deeper than the limit of 16"},
		"too many includes":  {xml(strings.Repeat(include(""), 1001), "included.xml", "<configuration/>"), "error: limit of 1000"},
		"several roots":      {[]string{"a.xml", treeXML}, "error: several root elements"},
		"truncated XML":      {[]string{"a.xml", "<configuration>\n" + treeXML}, "error: a.xml:2: bad XML"},
		"deep XML":           {xml(strings.Repeat("<a>", 300)), "error: limit of 200"},
		"bad JSON":           {[]string{"a.json", "{\n\"a\": 1,\n}"}, "error: a.json:3: bad JSON"},
		"deep JSON":          {[]string{"a.json", strings.Repeat("[", 300) + strings.Repeat("]", 300)}, "error: limit of 200"},
		"two trees":          {[]string{"a.json", `[{"~root.queues": "a"}, {"~root.queues": "b"}]`}, "error: a second queue tree"},
		"a YAML placeholder": {xml("", "b.yaml", "~user-limit-factor: !Ref Factor"), `error: placeholder "!Ref Factor"`},
		"a JSON placeholder": {xml("", "b.json", `{"~user-limit-factor": {"Ref": "Factor"}}`), "error: placeholder"},
		"Latin-1 text":       {[]string{"a.txt", "~root.queues=\xe9"}, "error: not UTF-8"},
		"an empty file":      {[]string{"a.txt", ""}, "error: root.queues is not set"},
		"a large file":       {[]string{"a.txt", strings.Repeat("\n", 32<<20+1)}, "error: limit of 32 MiB"},
		"a deep tree":        {[]string{"a.txt", chain.String()}, "error: limit of 64 levels"},
		"a wide tree":        {[]string{"a.txt", "~root.queues=" + strings.Repeat("a,", 200_001)}, "error: limit of 200000 queues"},
	} {
		tree, _, err := load(t, c.files...)
		expect(t, name, tree, err, c.want)
	}
}

func FuzzLoad(f *testing.F) {
	for name, text := range shapes {
		f.Add(strings.HasSuffix(name, ".yaml"), text)
	}
	f.Add(false, strings.ReplaceAll(`~root.queues=a,b ~root.a.capacity=[memory=1Gi,gpu=1] ~root.b.capacity=[memory=${n}] n=5 `+
		`~root.a.u.minimum-user-limit-percent=50 ~root.user-settings.v.weight=.5`, " ", "\n"))
	f.Fuzz(func(t *testing.T, yaml bool, text string) {
		if strings.Contains(text, "href") {
			t.Skip("an include could name any file")
		}
		tree, _, err := load(t, map[bool]string{true: "a.yaml", false: "a"}[yaml], text)
		if err != nil {
			return
		}
		for _, leaf := range tree.Leaves(cluster) {
			if err := leaf.Queue.Validate(); err != nil {
				t.Errorf("%s was accepted, but: %v", leaf.Path, err)
			}
		}
	})
}

// BenchmarkLoad reads and resolves XML with parents of 50 leaves each.
func BenchmarkLoad(b *testing.B) {
	for _, queues := range []int{5_000, 50_000} {
		var text strings.Builder
		set := func(key, value string) {
			fmt.Fprintf(&text, "<property><name>%s%s</name><value>%s</value></property>\n", prefix, key, value)
		}
		var add func(path string, children int)
		add = func(path string, children int) {
			var names []string
			for i := range children {
				names = append(names, fmt.Sprint("q", i))
				set(path+"."+names[i]+".capacity", "2w")
				set(path+"."+names[i]+".maximum-capacity", "80")
				if path == "root" {
					add(path+"."+names[i], 50)
				} else {
					set(path+"."+names[i]+"."+mulpSetting, "25")
					set(path+"."+names[i]+"."+factorSetting, "2")
				}
			}
			set(path+".queues", strings.Join(names, ","))
		}
		add("root", queues/50)
		path := filepath.Join(b.TempDir(), "large.xml")
		if err := os.WriteFile(path, []byte("<configuration>"+text.String()+"</configuration>"), 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint("leaves=", queues), func(b *testing.B) {
			for b.Loop() {
				tree, _, err := Load(new(capacity.Types), path)
				if err != nil || len(tree.Leaves(cluster)) != queues {
					b.Fatal("did not load: ", err)
				}
			}
		})
	}
}
