package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/textfile"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

const (
	knownVersion = 1
	maxKnownSize = 1 << 20
)

// Known is a list of accepted departures from the contract. The search avoids them, so that they hide no other
// faults.
type Known struct {
	departures []departure

	// lacks names the operations and features that are always left out.
	lacks      []string
	avoid      []script.Avoidance
	guarantees []*Guarantee
}

type knownFile struct {
	Version    int
	Departures []departure
}

type departure struct {
	Name string
	// Why is only for a reader of the file.
	Why      string   `yaml:",omitempty"`
	LeaveOut []string `yaml:"leave-out,flow,omitempty"`
	// When is a node and not a string, so that an absent key, whose Kind is zero, can be told from an empty value.
	When       yaml.Node `yaml:",omitempty"`
	Guarantees []string  `yaml:",flow,omitempty"`
}

func (d departure) String() string {
	words := fmt.Sprintf("%s (%s", d.Name, strings.Join(slices.Concat(d.LeaveOut, d.Guarantees), ", "))
	if d.isConditional() {
		words += ", when " + d.when()
	} else if len(d.LeaveOut) > 0 {
		// The word lets the user notice a condition that was forgotten.
		words += ", always"
	}
	return words + ")"
}

func (d departure) isConditional() bool { return d.When.Kind != 0 }

// when returns the name of the departure's condition. It returns "" unless the YAML holds a single value.
func (d departure) when() (condition string) {
	_ = d.When.Decode(&condition)
	return strings.TrimSpace(condition)
}

// Departures describes each departure in words. A nil Known has none.
func (k *Known) Departures() (words []string) {
	for _, d := range cmp.Or(k, new(Known)).departures {
		words = append(words, d.String())
	}
	return words
}

// features are what a departure can leave out, besides operations.
var features = []string{
	replay.AllocationWithoutApplication, replay.ExactActiveCount, replay.StandardBestOrder,
	replay.TypedErrors, replay.InflatedCapacity, replay.Branch2,
}

// ReadKnown reads a YAML file of departures.
func ReadKnown(path string) (*Known, error) {
	text, err := textfile.Read(path, maxKnownSize)
	if err != nil {
		return nil, err
	}
	var file knownFile
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&file); {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%s is empty: it needs a version and departures", path)
	case err != nil:
		return nil, fmt.Errorf("%s is no list of departures, each with a name, why, and leave-out, when or guarantees: %w",
			path, err)
	case file.Version != knownVersion:
		return nil, fmt.Errorf("%s: version is %d, and this program reads known departures of version %d",
			path, file.Version, knownVersion)
	}
	var another knownFile
	if err := decoder.Decode(&another); !errors.Is(err, io.EOF) && (err != nil || another.Departures != nil) {
		return nil, fmt.Errorf("%s holds more than one YAML document: put all departures in one list", path)
	}
	known := &Known{departures: file.Departures}
	for i, d := range file.Departures {
		if err := known.add(d); err != nil {
			return nil, fmt.Errorf("%s: departure %d, %q: %w", path, i+1, d.Name, err)
		}
	}
	return known, nil
}

func (k *Known) add(d departure) error {
	switch {
	case d.Name == "":
		return errors.New("it needs a name")
	case (len(d.LeaveOut) == 0) == (len(d.Guarantees) == 0):
		return errors.New("it needs either leave-out or guarantees")
	case d.isConditional() && d.when() == "":
		return fmt.Errorf("the when on line %d names no condition: give it one, or remove it to leave these out always",
			d.When.Line)
	case d.isConditional() && len(d.Guarantees) > 0:
		return errors.New("when goes with leave-out, and not with guarantees")
	}
	for _, name := range d.Guarantees {
		if Named(name) == nil {
			return fmt.Errorf("unknown property %q", name)
		}
		k.guarantees = append(k.guarantees, Named(name))
	}
	var codes []op.Code
	for _, name := range d.LeaveOut {
		var code op.Code
		err := code.UnmarshalText([]byte(name))
		if err != nil && (d.isConditional() || !slices.Contains(features, name)) {
			return fmt.Errorf("%w; or, with no when, one of %s", err, strings.Join(features, ", "))
		}
		codes = append(codes, code)
	}
	if !d.isConditional() {
		k.lacks = append(k.lacks, d.LeaveOut...)
		return nil
	}
	avoidance, err := script.Avoiding(codes, d.when())
	k.avoid = append(k.avoid, avoidance)
	return err
}
