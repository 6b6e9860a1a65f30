package capacity

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Types names the further components of a Resource, such as yarn.io/gpu, in order. Index, Parse and FromNamed
// add a name when they first meet it.
type Types []string

// Index returns the component that holds the named type, in any letter case.
func (t *Types) Index(name string) (int, error) {
	switch strings.ToLower(name) {
	case "memory", "memory-mb", "memory_mb":
		return 0, nil
	case "vcores":
		return 1, nil
	}
	if i := slices.IndexFunc(*t, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return 2 + i, nil
	}
	if len(*t) == Dimensions-2 {
		return 0, fmt.Errorf("resource type %q is one too many: at most %d are supported beside memory and vcores, "+
			"and %s are in use", name, Dimensions-2, strings.Join(*t, " and "))
	}
	*t = append(*t, name)
	return 1 + len(*t), nil
}

// Name returns the name of component i.
func (t Types) Name(i int) string {
	switch {
	case i < 2:
		return [...]string{"memory", "vcores"}[i]
	case i-2 < len(t):
		return t[i-2]
	}
	return fmt.Sprintf("resource%d", i+1)
}

// Format prints r as Parse reads it.
func (t Types) Format(r Resource) string {
	text := fmt.Sprintf("memory=%d,vcores=%d", r.MemoryMB, r.VCores)
	if r.MemoryMB != 0 && r.MemoryMB%1024 == 0 {
		text = fmt.Sprintf("memory=%dGi,vcores=%d", r.MemoryMB/1024, r.VCores)
	}
	for i := 2; i < Dimensions; i++ {
		if r.At(i) != 0 {
			text += fmt.Sprintf(",%s=%d", t.Name(i), r.At(i))
		}
	}
	return text
}

// Named returns r as JSON shows it: memory_mb, vcores and each further type.
func (t Types) Named(r Resource) map[string]int64 {
	named := map[string]int64{"memory_mb": r.MemoryMB, "vcores": r.VCores}
	for i, name := range t {
		named[name] = r.At(2 + i)
	}
	return named
}

// FromNamed is the inverse of Named.
func (t *Types) FromNamed(named map[string]int64) (Resource, error) {
	var r Resource
	for _, name := range slices.Sorted(maps.Keys(named)) {
		i, err := t.Index(name)
		if err != nil {
			return r, err
		}
		r = r.With(i, named[name])
	}
	return r, nil
}
