package hadoopconf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// JSON and YAML are both turned into a tree of yaml.Node, and searched alike. Unlike a map, that tree keeps the order,
// duplicate keys and line numbers.

func (s *Set) readYAML(path string, text []byte) error {
	d := document{set: s, path: path}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := d.search(&root); err != nil {
			return err
		}
	}
}

func (s *Set) readJSON(path string, text []byte) error {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			path = fmt.Sprintf("%s:%d", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
		}
		if strings.Contains(err.Error(), "unexpected end") {
			return fmt.Errorf("%s: bad JSON: the file is cut short", path)
		}
		return fmt.Errorf("%s: bad JSON: %w", path, err)
	}
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	root, err := r.node(0)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", path, r.line, err)
	}
	return (&document{set: s, path: path}).search(root)
}

type jsonReader struct {
	*json.Decoder
	text    []byte
	line    int
	counted int64 // The count in line covers this many bytes of text.
}

func (r *jsonReader) node(nesting int) (*yaml.Node, error) {
	if nesting > maxNesting {
		return nil, fmt.Errorf("values are nested deeper than the limit of %d", maxNesting)
	}
	token, err := r.token()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token {
	case nil:
		return node, err
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	default:
		node.Value = fmt.Sprint(token)
		return node, nil
	}
	for r.More() {
		child, err := r.node(nesting + 1)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = r.token()
	return node, err
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.Token()
	r.line += bytes.Count(r.text[r.counted:r.InputOffset()], []byte("\n"))
	r.counted = r.InputOffset()
	return token, err
}

// document finds the properties in a JSON or YAML file.
type document struct {
	set    *Set
	path   string
	treeAt string    // An object with a queue tree was met here, if it is not empty.
	xml    xmlReader // One reader serves all embedded strings, so that its limits hold for the whole file.
}

// clouderaNames are Cloudera Manager's names for keys that bear on limits.
var clouderaNames = map[string]string{
	"yarn_scheduler_minimum_allocation_mb":     "yarn.scheduler.minimum-allocation-mb",
	"yarn_scheduler_minimum_allocation_vcores": "yarn.scheduler.minimum-allocation-vcores",
}

func (d *document) search(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		if key, value, found := strings.Cut(node.Value, "="); found && plainKey(key) != strings.TrimSpace(key) {
			// This is an item of a Compose file's environment.
			d.set.Put(key, Property{Value: value, Source: d.source(node)})
		}
		return d.embeddedXML(node)
	}
	if node.Kind == yaml.MappingNode {
		if err := d.object(node); err != nil {
			return err
		}
	}
	for i, child := range node.Content {
		// Under properties_attributes Ambari repeats keys, with the value "true" for those that are final.
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "properties_attributes" {
			continue
		}
		if err := d.search(child); err != nil {
			return err
		}
	}
	return nil
}

// object reads {"name": KEY, "value": VALUE}, or {KEY: VALUE, ...} with a yarn.* key.
func (d *document) object(node *yaml.Node) error {
	var name, value *yaml.Node
	holdsKeys, holdsTree := false, false
	for i := 0; i < len(node.Content); i += 2 {
		switch key := plainKey(node.Content[i].Value); key {
		case "name", "key":
			name = node.Content[i+1]
		case "value":
			value = node.Content[i+1]
		case "partitions":
			if hasQueues(node.Content[i+1]) {
				return otherScheduler(d.path, "YuniKorn")
			}
		default:
			holdsKeys = holdsKeys || strings.HasPrefix(key, "yarn.")
			holdsTree = holdsTree || key == "yarn.scheduler.capacity.root.queues"
		}
	}
	if holdsTree {
		if d.treeAt != "" {
			return fmt.Errorf("%s: a second queue tree, after that at %s: keep one in the file", d.source(node), d.treeAt)
		}
		d.treeAt = d.source(node)
	}
	if name != nil && value != nil {
		d.put(cmp.Or(clouderaNames[name.Value], name.Value), value)
	}
	for i := 0; holdsKeys && i < len(node.Content); i += 2 {
		d.put(node.Content[i].Value, node.Content[i+1])
	}
	return nil
}

func (d *document) put(key string, node *yaml.Node) {
	node = cmp.Or(node.Alias, node)
	p := Property{Value: node.Value, Source: d.source(node)}
	switch {
	case node.Tag == "!!null":
		return
	case node.Kind == yaml.SequenceNode && !slices.ContainsFunc(node.Content, isNotText) && isPlain(node):
		p.Value = joined(key, node.Content)
	case node.Kind != yaml.ScalarNode:
		p.Value, p.placeholder = "(a list or an object, where text is expected)", true
	case !isPlain(node):
		p.Value, p.placeholder = fmt.Sprintf("%q", node.Tag+" "+node.Value), true
	}
	d.set.Put(key, p)
}

// isPlain reports whether a node is a literal value, and not a template's function such as !Ref or !Join.
func isPlain(node *yaml.Node) bool { return node.Tag == "" || strings.HasPrefix(node.Tag, "!!") }

func isNotText(node *yaml.Node) bool { return node.Kind != yaml.ScalarNode || !isPlain(node) }

// joined writes a YAML list as Hadoop's text with commas. YAML also takes a capacity such as [memory=4096,vcores=4]
// for a list, so a capacity gets its brackets back.
func joined(key string, items []*yaml.Node) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, item.Value)
	}
	if strings.HasSuffix(key, "capacity") {
		return "[" + strings.Join(texts, ",") + "]"
	}
	return strings.Join(texts, ",")
}

// hasQueues recognises YuniKorn's list of partitions.
func hasQueues(partitions *yaml.Node) bool {
	isQueues := func(key *yaml.Node) bool { return key.Value == "queues" }
	return slices.ContainsFunc(partitions.Content, func(partition *yaml.Node) bool {
		return partition.Kind == yaml.MappingNode && slices.ContainsFunc(partition.Content, isQueues)
	})
}

func otherScheduler(path, name string) error {
	return fmt.Errorf("%s is a configuration of %s, and Headroom reads only those of YARN's Capacity Scheduler", path,
		name)
}

// embeddedXML reads a string that holds properties, as Cloudera Manager's do.
func (d *document) embeddedXML(node *yaml.Node) error {
	if !strings.HasPrefix(strings.TrimSpace(node.Value), "<") || !strings.Contains(node.Value, "yarn.scheduler.") {
		return nil
	}
	d.xml.set, d.xml.embeddedAt = d.set, d.source(node)
	return d.xml.read(d.path, []byte(node.Value), 0)
}

func (d *document) source(node *yaml.Node) string { return fmt.Sprintf("%s:%d", d.path, node.Line) }
