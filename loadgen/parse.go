package loadgen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/quantity"
)

const (
	formatVersion = 1
	prefix        = "yarn.scheduler.capacity." // A key under queues may leave this out.
)

// reader reads one YAML value. Its errors begin with the line.
type reader func(*yaml.Node) error

func problem(node *yaml.Node, message string) error { return fmt.Errorf("%d: %s", node.Line, message) }

func parse(source string, text []byte) (*Workload, error) {
	var document, another yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%s is empty: a workload needs steps", source)
	case err != nil:
		return nil, fmt.Errorf("%s: %w (YAML takes no tabs, no-break spaces or Markdown fences)", source, err)
	}
	for err := decoder.Decode(&another); !errors.Is(err, io.EOF); err = decoder.Decode(&another) {
		if err != nil || another.Content[0].Tag != "!!null" {
			return nil, fmt.Errorf("%s holds more than one YAML document: put each workload in its own file", source)
		}
	}

	w := &Workload{
		Name:  strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)),
		Users: []int{1000}, Nodes: []int{10_000}, Workers: []int{64},
		zipf: 1.1, fill: 0.7, spread: 1, asking: 0.5, largest: 4, running: 4096, sample: 64,
	}
	queues := map[string]string{
		prefix + "root.queues": "default", prefix + "root.default.capacity": "100",
		prefix + "minimum-user-limit-percent": "0",
	}
	root := document.Content[0]
	if err := mapping(w.readers(&queues))(root); err != nil {
		return nil, fmt.Errorf("%s:%w", source, err)
	}
	if !slices.ContainsFunc(w.steps, isForEveryWorker) {
		return nil, fmt.Errorf("%s:%w", source,
			problem(root, "steps is missing, or has no step that every worker can take"))
	}
	for _, name := range beyondPlacements {
		if w.Places() && w.uses(func(a *action) bool { return a == actions[name] }) {
			return nil, fmt.Errorf("%s: a workload that places containers cannot also %s, "+
				"since only placements may change what is allocated or what fits", source, name)
		}
	}
	if w.cap > 0 && (!w.Places() || w.fill == 0) {
		return nil, fmt.Errorf("%s: cap is for a workload that places containers, with a fill above 0", source)
	}
	if !namePattern.MatchString(w.Name) {
		return nil, fmt.Errorf("%s: add a name, since the file's own will not do: %s", source, nameRule)
	}
	w.dropUnusedComponents()

	for pair := range slices.Chunk(root.Content, 2) {
		w.given = append(w.given, givenKey{lowerCase(pair[0]), fmt.Sprintf("%s:%d", source, pair[0].Line)})
	}
	tree, warnings, err := config.FromProperties(new(capacity.Types), source, queues)
	w.tree, w.Warnings = tree, append(w.unusedKeys(), warnings...)
	if err == nil && w.usersIn != "" && !slices.ContainsFunc(w.leavesIn(gib(1)), w.takesUsers) {
		return nil, fmt.Errorf("%s: users-in is %q, and must be the full path of a leaf queue", source, w.usersIn)
	}
	return w, err
}

func (w *Workload) readers(queues *map[string]string) map[string]reader {
	return map[string]reader{
		"version": func(node *yaml.Node) error {
			if node.Value != strconv.Itoa(formatVersion) {
				return problem(node, fmt.Sprintf("this release reads version %d, not %q", formatVersion, node.Value))
			}
			return nil
		},
		"name":        name(&w.Name),
		"description": text(&w.Description),
		"users":       wholes(&w.Users, maxUsers),
		"nodes":       wholes(&w.Nodes, maxNodes),
		"workers":     wholes(&w.Workers, maxWorkers),
		"zipf": func(node *yaml.Node) error {
			if number(&w.zipf, 0, 10)(node) != nil || w.zipf > 0 && w.zipf <= 1 {
				return problem(node, fmt.Sprintf("use 0 for a uniform draw, or an exponent above 1 and up to 10, not %q",
					node.Value))
			}
			return nil
		},
		"hot":  number(&w.hot, 0, 1),
		"fill": number(&w.fill, 0, 10),
		"spread": func(node *yaml.Node) error {
			w.exponential = lowerCase(node) == "exponential"
			if !w.exponential && number(&w.spread, 0, 1)(node) != nil {
				return problem(node, fmt.Sprintf("expected a number from 0 to 1, or exponential, not %q", node.Value))
			}
			return nil
		},
		"asking":     number(&w.asking, 0, 1),
		"containers": whole(&w.containers, 1_000_000),
		"largest":    whole(&w.largest, 1024),
		"running":    whole(&w.running, op.MaxSlots),
		"cap":        number(&w.cap, 1e-3, 1e6),
		"users-in":   text(&w.usersIn),
		"shapes": func(node *yaml.Node) error {
			if lowerCase(node) != "even" && lowerCase(node) != "mixed" {
				return problem(node, fmt.Sprintf("shapes are even or mixed, not %q", node.Value))
			}
			w.mixedShapes = lowerCase(node) == "mixed"
			return nil
		},
		"sample": whole(&w.sample, 1024),
		"queues": queueKeys(queues),
		"steps":  list(w.readStep),
	}
}

func queueKeys(into *map[string]string) reader {
	return func(node *yaml.Node) error {
		*into = map[string]string{}
		return pairs(node, func(key, value *yaml.Node) error {
			full := key.Value
			if !strings.HasPrefix(full, "yarn.") {
				full = prefix + full
			}
			var setting string
			if err := text(&setting)(value); err != nil {
				return err
			}
			if earlier, given := (*into)[full]; given && earlier != setting {
				return problem(key, fmt.Sprintf("%q is given twice, with and without %s", key.Value, prefix))
			}
			(*into)[full] = setting
			return nil
		})
	}
}

// lowerCase returns a value in lower case. It is for the format's own words, and never for names that the user chose.
func lowerCase(node *yaml.Node) string { return strings.ToLower(node.Value) }

func (w *Workload) readStep(node *yaml.Node) error {
	s := step{weight: 1}
	err := mapping(map[string]reader{
		"name":   name(&s.name),
		"weight": number(&s.weight, 1e-6, 1e9),
		"do":     list(s.readAction),
	})(node)
	switch {
	case err != nil:
		return err
	case s.name == "" || len(s.actions) == 0:
		return problem(node, "a step needs a name, and actions under do")
	case slices.Contains(w.StepNames(), s.name):
		return problem(node, fmt.Sprintf("two steps are named %q", s.name))
	case len(w.steps) == maxSteps:
		return problem(node, fmt.Sprintf("the limit is %d kinds of step", maxSteps))
	}
	w.steps = append(w.steps, s)
	return nil
}

func (s *step) readAction(node *yaml.Node) error {
	a := actions[lowerCase(node)]
	switch {
	case a == nil:
		return unknown(node, "action", actions)
	case s.has(a):
		return problem(node, fmt.Sprintf("a step can %s only once", node.Value))
	case places(a) && slices.ContainsFunc(s.actions, places):
		return problem(node, "a step can place only one container")
	}
	s.actions = append(s.actions, a)
	return nil
}

func (s *step) has(a *action) bool { return slices.Contains(s.actions, a) }

func (w *Workload) uses(kind func(*action) bool) bool {
	return slices.ContainsFunc(w.steps, func(s step) bool { return slices.ContainsFunc(s.actions, kind) })
}

var schedulerKey = regexp.MustCompile(`^(yarn|root)\.|user-limit`)

func unknown[V any](node *yaml.Node, kind string, known map[string]V) error {
	names := slices.Sorted(maps.Keys(known))
	hint := didYouMean(node.Value, names)
	if _, hasQueues := known["queues"]; hasQueues && schedulerKey.MatchString(node.Value) {
		hint = "; a key of the scheduler's goes under queues"
	}
	message := fmt.Sprintf("unknown %s %q: use one of %s", kind, node.Value, strings.Join(names, ", "))
	return problem(node, message+hint)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func pairs(node *yaml.Node, read func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return problem(node, "expected lines of the form key: value")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		if seen[pair[0].Value] {
			return problem(pair[0], fmt.Sprintf("%q is given twice", pair[0].Value))
		}
		seen[pair[0].Value] = true
		if err := read(pair[0], resolved(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func mapping(readers map[string]reader) reader {
	return func(node *yaml.Node) error {
		seen := map[string]bool{}
		return pairs(node, func(key, value *yaml.Node) error {
			name := lowerCase(key)
			switch {
			case readers[name] == nil:
				return unknown(key, "key", readers)
			case seen[name]:
				return problem(key, fmt.Sprintf("%q is given twice", name))
			}
			seen[name] = true
			return readers[name](value)
		})
	}
}

// list reads a sequence, or a single value as a sequence of one.
func list(read reader) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode {
			return read(node)
		}
		if len(node.Content) == 0 {
			return problem(node, "the list is empty")
		}
		for _, item := range node.Content {
			if err := read(resolved(item)); err != nil {
				return err
			}
		}
		return nil
	}
}

func text(into *string) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return problem(node, "expected a single value; put one that begins with [ in quotes")
		}
		*into = strings.TrimSpace(node.Value)
		return nil
	}
}

// Names go into file names, histogram tags and Go's benchmark format.
var namePattern = regexp.MustCompile(`^\pL[\pL\pM\pN_-]{0,39}$`)

const nameRule = "a name is a letter, then up to 39 letters, digits, hyphens or underscores"

func name(into *string) reader {
	return func(node *yaml.Node) error {
		*into = node.Value
		if !namePattern.MatchString(*into) {
			return problem(node, fmt.Sprintf("%s, unlike %q", nameRule, node.Value))
		}
		return nil
	}
}

func number(into *float64, low, high float64) reader {
	return func(node *yaml.Node) (err error) {
		*into, err = quantity.Number(node.Value)
		if err != nil || *into < low || *into > high {
			return outOfPlace(node, fmt.Sprintf("a number from %v to %v", low, high), err)
		}
		return nil
	}
}

var leadingZero = regexp.MustCompile(`^0\d`)

func whole(into *int, high int) reader {
	return func(node *yaml.Node) (err error) {
		*into, err = quantity.Count(node.Value)
		if err == nil && leadingZero.MatchString(node.Value) {
			err = errors.New("a leading zero means octal to YAML, so leave it out")
		}
		if err != nil || *into < 1 || *into > high {
			return outOfPlace(node, fmt.Sprintf("a whole number from 1 to %d", high), err)
		}
		return nil
	}
}

// outOfPlace returns an error that says what was expected, followed by the advice if there is any.
func outOfPlace(node *yaml.Node, expected string, advice error) error {
	message := fmt.Sprintf("expected %s, not %q", expected, node.Value)
	if advice != nil {
		message += ": " + advice.Error()
	}
	return problem(node, message)
}

// thousandsTail is what YAML leaves as an item of its own when 10,000 is in a list.
var thousandsTail = regexp.MustCompile(`^0\d\d$`)

func wholes(into *[]int, high int) reader {
	return func(node *yaml.Node) error {
		*into = nil
		if counts, _ := quantity.Counts(node.Value); len(counts) > 1 {
			_, advice := quantity.Count(node.Value)
			listed := strings.ReplaceAll(fmt.Sprint(counts), " ", ", ")
			return outOfPlace(node, "one count", fmt.Errorf("%w; or, for a list, %s", advice, listed))
		}
		return list(func(item *yaml.Node) error {
			if len(*into) > 0 && thousandsTail.MatchString(item.Value) {
				_, advice := quantity.Counts(strings.Join(valuesOf(node), ","))
				return outOfPlace(item, "a count", advice)
			}
			*into = append(*into, 0)
			return whole(&(*into)[len(*into)-1], high)(item)
		})(node)
	}
}

func valuesOf(sequence *yaml.Node) (values []string) {
	for _, item := range sequence.Content {
		values = append(values, resolved(item).Value)
	}
	return values
}
