package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// Scope is the part of the contract that a check examines.
type Scope struct {
	// only names properties and components. If it is empty, everything is examined.
	only  []string
	known *Known
}

// Scope returns what the options ask to have examined.
func (o Options) Scope() Scope { return Scope{o.Only, cmp.Or(o.Known, new(Known))} }

// Avoidances returns the known departures that apply only under some condition.
func (s Scope) Avoidances() []script.Avoidance { return s.known.avoid }

var components = []string{replay.UsersManager, replay.NodeTracker}

// validateOnly returns an error unless each name is that of a property or a component.
func validateOnly(names []string) error {
	valid := slices.Clone(components)
	for _, g := range guarantees {
		valid = append(valid, g.Name)
	}
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return fmt.Errorf("%q is no component or property: use one of %s", name, strings.Join(valid, ", "))
		}
	}
	return nil
}

// hidden returns the component that is not asked for, if just one is.
func (s Scope) hidden() []string {
	hidden := slices.DeleteFunc(slices.Clone(components), func(component string) bool {
		return slices.Contains(s.only, component)
	})
	if len(hidden) == len(components) {
		return nil
	}
	return hidden
}

// needsHidden reports whether a property is about the hidden component alone.
func (s Scope) needsHidden(g *Guarantee) bool {
	return g.Lacks(replay.Declaration{Lacks: s.hidden()}) != g.Lacks(replay.Declaration{})
}

// Narrow returns a declaration that also lacks whatever is outside the scope, so that no script asks for it.
func (s Scope) Narrow(offer replay.Declaration) replay.Declaration {
	offer.Lacks = slices.Concat(offer.Lacks, s.known.lacks)
	wantsHidden := func(g *Guarantee) bool { return slices.Contains(s.only, g.Name) && s.needsHidden(g) }
	if !slices.ContainsFunc(guarantees, wantsHidden) {
		offer.Lacks = append(offer.Lacks, s.hidden()...)
	}
	return offer
}

// Unjudged returns the properties that are not asked for, or are accepted as broken.
func (s Scope) Unjudged() map[*Guarantee]bool {
	hasComponent := slices.ContainsFunc(s.only, func(name string) bool { return slices.Contains(components, name) })
	unjudged := map[*Guarantee]bool{}
	for _, g := range guarantees {
		asked := len(s.only) == 0 || slices.Contains(s.only, g.Name) || hasComponent && !s.needsHidden(g)
		unjudged[g] = !asked || slices.Contains(s.known.guarantees, g)
	}
	return unjudged
}

// Notes say what is left out, in words.
func (s Scope) Notes() (notes []string) {
	if len(s.only) > 0 {
		notes = append(notes, "examined only: "+strings.Join(s.only, ", "))
	}
	for _, departure := range s.known.Departures() {
		notes = append(notes, "known, and not examined: "+departure)
	}
	return notes
}
