package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

// coverage is what the schedules have reached of a subject's code. It steers the
// search: a script that reaches something new is kept, and each batch tries
// variants of the kept ones.
type coverage struct {
	// marks holds every mark that a schedule has left. Package schedule explains marks.
	marks map[uint32]bool
	kept  []*script.Script
	extent
}

// extent is the part of the coverage that a report prints and a checkpoint stores.
type extent struct {
	Sites int `json:"sites,omitempty"`
	// InLibrary is how many of the sites are in downloaded libraries.
	InLibrary int             `json:"in_library,omitempty"`
	Unreached []schedule.Site `json:"unreached,omitempty"`
	Outsiders []string        `json:"outsiders,omitempty"`
}

const (
	mostKept        = 600
	mutantsPerBatch = 200
)

func (c *coverage) add(sites []schedule.Site, explored *op.Explored) {
	c.Outsiders = explored.Outsiders
	// The subject sends only new marks, so there are often none.
	if len(explored.Marks) == 0 {
		return
	}
	if c.Sites == 0 {
		c.Sites, c.InLibrary, c.Unreached = len(sites), countInLibrary(sites), slices.Clone(sites)
	}
	for _, mark := range explored.Marks {
		c.marks[mark] = true
	}
	c.Unreached = slices.DeleteFunc(c.Unreached, func(site schedule.Site) bool { return c.marks[site.Mark] })
}

func countInLibrary(sites []schedule.Site) (count int) {
	for _, site := range sites {
		if site.InLibrary {
			count++
		}
	}
	return count
}

// keep adds a script to those that are mutated, and drops the oldest if there are more than mostKept. A script that
// repeats its aging is not kept.
func (c *coverage) keep(s *script.Script) {
	if s.Aging().Times <= 1 {
		c.kept = append(c.kept[max(len(c.kept)+1-mostKept, 0):], s)
	}
}

// searchMutants plays random variants of the kept scripts. It takes the later of two random scripts each time,
// because the code that a later script reached took longer to find.
func (c *checker) searchMutants(batch int) error {
	random := rand.New(rand.NewPCG(generate.Seed(c.options.Seed, batch, "mutants", 0), 0))
	for n := 0; n < mutantsPerBatch && len(c.coverage.kept) > 0 && !c.satisfied(); n++ {
		kept := c.coverage.kept
		parent := kept[max(random.IntN(len(kept)), random.IntN(len(kept)))]
		if _, err := c.try(c.fit(parent.Mutated(random))); err != nil {
			return err
		}
	}
	return c.ctx.Err()
}

func (e *extent) notes() (notes []string) {
	if e.Sites > 0 {
		inLibrary := countInLibrary(e.Unreached)
		own, unreached := e.Sites-e.InLibrary, len(e.Unreached)-inLibrary
		note := fmt.Sprintf("reached: %d of its own %d uses of locks, atomics and channels", own-unreached, own)
		if e.InLibrary > 0 {
			note += fmt.Sprintf(", and %d of %d in its libraries", e.InLibrary-inLibrary, e.InLibrary)
		}
		notes = append(notes, note)
	}
	lines := map[string][]string{}
	for _, site := range e.Unreached {
		if line := strconv.Itoa(site.Line); !site.InLibrary && !slices.Contains(lines[site.File], line) {
			lines[site.File] = append(lines[site.File], line)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(lines)) {
		notes = append(notes, "never reached: "+file+":"+strings.Join(lines[file], ","))
	}
	for _, origin := range e.Outsiders {
		notes = append(notes, "older than the subject, and controlled only once it is woken: the goroutine from "+origin)
	}
	return notes
}
