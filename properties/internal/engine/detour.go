package engine

import (
	"fmt"
	"sort"
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// One fault can stand in front of another. A panic takes a script's answers with it,
// and a wrong read makes a whole history illegal. So a script in which that happened is
// played again without the calls that were in the way.

const (
	mostDetours  = 3 // of one script
	mostCulprits = 4
	// After this many deaths, or this much time lost to them, the culprits are left
	// out from the start, and a further death ends its search.
	tolerableDeaths = 100
	tolerableLoss   = 5 * time.Second
)

// deaths counts the playbacks that a panic or a deadlock ended.
type deaths struct {
	count    int
	lost     time.Duration
	culprits []op.Code // the calls in which a build has died with no other worker
}

func (d *deaths) areTooMany() bool { return d.count >= tolerableDeaths || d.lost >= tolerableLoss }

// isHopeless reports whether a playback died though the culprits were already left out.
func (d *deaths) isHopeless(p *Playback) bool {
	return p.died && d.areTooMany() && p.Script.Without(d.culprits...).Len() == p.Script.Len()
}

func (c *checker) sparing(s *script.Script) *script.Script {
	if !c.deaths.areTooMany() {
		return s
	}
	return c.fit(s.Without(c.deaths.culprits...))
}

// pursue reports what a playback shows, and then looks behind it.
func (c *checker) pursue(p *Playback) (err error) {
	for detours := 0; p.Script != nil; detours++ {
		c.against.note(p)
		c.shrinkAll(p)
		if p.died {
			c.deaths.count, c.deaths.lost = c.deaths.count+1, c.deaths.lost+p.lost
		}
		if detours == mostDetours || c.satisfied() {
			break
		}
		next := c.detour(p)
		if next.Len() == p.Script.Len() || next.Len() == 0 {
			break
		}
		if p, err = c.method.observe(next); err != nil {
			return err
		}
	}
	return nil
}

// detour returns a playback's script without what was in the way, which may be nothing.
func (c *checker) detour(p *Playback) *script.Script {
	s := p.Script
	switch old := c.against.sampleOld(s); {
	case p.died:
		return c.withoutCulprits(s, c)
	case old.died:
		return c.withoutCulprits(s, c.against.old)
	case old.isPartial:
		return c.fit(c.against.old.fit(s))
	}
	var wrongReads []op.Code
	for _, v := range p.faults {
		isExplained := c.echoes[v.guarantee.Name] != "" || p.violations[v.guarantee] == nil
		if isExplained && v.Op != nil && !v.Op.Code.Writes() && v.guarantee.judgesWorkers() {
			wrongReads = append(wrongReads, v.Op.Code)
		}
	}
	if wrongReads == nil {
		return s
	}
	return c.fit(s.Without(wrongReads...))
}

func (g *Guarantee) judgesWorkers() bool {
	return g.OnRace != nil || g.OnScan != nil || g.OnWatch != nil
}

// withoutCulprits looks for a further culprit if the known ones are not in the script in which a build died.
func (c *checker) withoutCulprits(s *script.Script, victim *checker) *script.Script {
	d := &c.deaths
	if s.Without(d.culprits...).Len() == s.Len() && len(d.culprits) < mostCulprits && !d.areTooMany() {
		began := awake.Now()
		if culprit := victim.fatalCall(c.fit(s.InTurn())); culprit != nil {
			d.culprits = append(d.culprits, culprit.Code)
		}
		d.lost += awake.Since(began)
	}
	return c.fit(s.Without(d.culprits...))
}

// fatalCall returns the last call of the shortest beginning of a script in which the subject dies, or nil.
func (c *checker) fatalCall(s *script.Script) *op.Op {
	diesWithin := func(steps int) bool {
		p, err := c.playAlone(c.fit(&script.Script{Setup: s.Setup, Steps: s.Steps[:steps]}), shrinkPatience)
		return err == nil && p.died
	}
	if !diesWithin(len(s.Steps)) {
		return nil
	}
	if steps := sort.Search(len(s.Steps), diesWithin); steps > 0 {
		return s.Steps[steps-1].Op
	}
	return nil
}

// note says in words how the search went on.
func (d *deaths) note() string {
	note := Count(d.count, "script") + " ended in a panic or a deadlock, which left their answers unjudged"
	if d.culprits != nil {
		note += fmt.Sprintf("; the search went on without the calls %v where they were fatal", d.culprits)
	}
	return note
}
