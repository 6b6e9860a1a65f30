package engine

import (
	"fmt"
	"sort"
	"time"

	"github.com/headroom/headroom/internal/awake"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// One fault can hide another. A panic loses all the answers of its script, and one wrong read makes a whole history
// illegal. So a script in which that happened is played again without the calls that were in the way. That second
// playback is a detour, and a kind of call that kills the subject is a culprit.

const (
	// mostDetours is the limit for one script.
	mostDetours  = 3
	mostCulprits = 4
	// After this many deaths, or this much time lost to them, the culprits are left out of every script from the
	// start. If the subject still dies, the search that generated the script is abandoned.
	tolerableDeaths = 100
	tolerableLoss   = 5 * time.Second
)

// deaths counts the playbacks that a panic or a deadlock ended.
type deaths struct {
	count int
	lost  time.Duration
	// culprits are the kinds of call in which a build has died with no other worker running.
	culprits []op.Code
}

func (d *deaths) areTooMany() bool { return d.count >= tolerableDeaths || d.lost >= tolerableLoss }

// isHopeless reports whether a playback died though the culprits were already left out.
func (d *deaths) isHopeless(p *Playback) bool {
	return p.died && d.areTooMany() && p.Script.Without(d.culprits...).Len() == p.Script.Len()
}

// avoidingDeaths returns the script without the culprits once there have been too many deaths, and unchanged until
// then.
func (c *checker) avoidingDeaths(s *script.Script) *script.Script {
	if !c.deaths.areTooMany() {
		return s
	}
	return c.fit(s.Without(c.deaths.culprits...))
}

// pursue records and shrinks the violations of a playback, and then takes detours to find faults that those may
// hide.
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

// detour returns a playback's script without the calls that may have hidden other faults. If there were none, the
// script that it returns is as long as the original.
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
		isExplained := c.sequentialCauses[v.guarantee.Name] != "" || p.violations[v.guarantee] == nil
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

// withoutCulprits returns a script in which victim died, without the culprits. If the script has none of the known
// culprits, it first looks for a new one.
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

// fatalCall finds by bisection the shortest prefix of a script in which the subject dies, and returns the last call
// of that prefix. It returns nil if the subject survives the script.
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

// note tells the user how many scripts ended in a death, and which calls were left out as a result.
func (d *deaths) note() string {
	note := Count(d.count, "script") + " ended in a panic or a deadlock, which left their answers unjudged"
	if d.culprits != nil {
		note += fmt.Sprintf("; the search went on without the calls %v where they were fatal", d.culprits)
	}
	return note
}
