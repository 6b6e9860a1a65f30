package properties

import (
	"cmp"
	"testing"

	"github.com/leanovate/gopter"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/sharded"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/script"
)

const propertySeed, propertyCases = 1, 100

// falsify returns nil if the subject does not promise g. It also counts g's checks.
func falsify(t *testing.T, g *engine.Guarantee, open opener, cases int) (result *gopter.TestResult, checks int) {
	host, err := replay.NewHost("subject", open)
	if err != nil {
		t.Fatal(err)
	}
	offer := host.Declaration()
	if !g.IsPromised(offer) || g.Lacks(offer) != "" {
		return nil, 0
	}
	result = g.Falsify(offer, propertySeed, cases, func(s *script.Script) (bool, error) {
		p := &engine.Playback{Context: t.Context(), Subject: host, Offer: offer, Script: s}
		err := p.Run()
		checks += p.Checks(g)
		return p.Violation(g) == nil, err
	})
	return result, checks
}

func TestProperties(t *testing.T) {
	designs := []struct {
		name string
		open opener
	}{
		{"locking", lacking()},
		{"concurrent", func(c capacity.Clock) (capacity.Implementation, error) {
			return concurrent.Open(c, concurrent.DefaultOptions())
		}},
		{"sharded", func(c capacity.Clock) (capacity.Implementation, error) {
			return sharded.Open(c, sharded.DefaultOptions())
		}},
		{"a design with slack", planted("none-bounded")},
	}
	for _, g := range engine.All() {
		if g.Cases == nil {
			continue
		}
		t.Run(g.Name, func(t *testing.T) {
			for _, design := range designs {
				switch result, checks := falsify(t, g, design.open, propertyCases); {
				case result == nil:
				case !result.Passed() || checks == 0:
					t.Errorf("%s on %s: falsified after %d cases and %d checks, seed %d: %v %v",
						g.Name, design.name, result.Succeeded, checks, propertySeed, result.Args, result.Error)
				default:
					t.Logf("%s on %s: passed %d cases, seed %d", g.Name, design.name, result.Succeeded, propertySeed)
				}
			}
		})
	}
}

func TestEveryPropertyCanBeFalsifiedAndShrinks(t *testing.T) {
	// The faults that these properties name need a race, or a far larger queue than a case has.
	others := map[string]string{"convergence": "dead-refresher", "exact-decisions": "limit-bypass"}
	for _, g := range engine.All() {
		if g.Cases == nil {
			continue
		}
		result, _ := falsify(t, g, planted(cmp.Or(others[g.Name], g.Fault)), 2000)
		if result.Status != gopter.TestFailed || result.Args[0].Shrinks == 0 {
			t.Errorf("%s: %+v", g.Name, result)
			continue
		}
		t.Logf("%s: falsified after %d cases, and shrunk in %d steps to %s", g.Name, result.Succeeded, result.Args[0].Shrinks, result.Args[0].ArgFormatted)
	}
}
