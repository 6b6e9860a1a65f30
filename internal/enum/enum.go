// Package enum names the values of small enumerations, for files and messages.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Names holds the name of each value of E, counting from zero.
type Names[E ~uint8] struct {
	kind  string
	names []string
}

// Of names the values of an enumeration, which errors call kind.
func Of[E ~uint8](kind string, names ...string) Names[E] { return Names[E]{kind, names} }

// Has reports whether value has a name.
func (n Names[E]) Has(value E) bool { return int(value) < len(n.names) }

// Name returns the name of value.
func (n Names[E]) Name(value E) string {
	if !n.Has(value) {
		return fmt.Sprintf("%s(%d)", n.kind, uint8(value))
	}
	return n.names[value]
}

// Parse sets value to the one that text names.
func (n Names[E]) Parse(text []byte, value *E) error {
	i := slices.Index(n.names, string(text))
	if i < 0 {
		return fmt.Errorf("unknown %s %q: use one of %s", n.kind, text, strings.Join(n.names, ", "))
	}
	*value = E(i)
	return nil
}
