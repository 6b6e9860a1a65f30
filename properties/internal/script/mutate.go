package script

import (
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/op"
)

const mostMeetingWorkers, longestMeetingTape = 3, 5

// mutant is a meeting that is being changed.
type mutant struct {
	*rand.Rand
	// all holds operations of the parent script. Any operation that a mutation adds is drawn from these.
	all           []op.Op
	before, after []Step
	kind          Kind
	workers       [][]op.Op
}

var mutations = []func(*mutant){
	(*mutant).addOperation, (*mutant).addOperation, (*mutant).replaceOperation, (*mutant).replaceWorker,
	(*mutant).addWorker, (*mutant).retarget, (*mutant).joinTheRace, (*mutant).playAhead, (*mutant).dropEarlierStep,
	(*mutant).changeKind,
}

// Mutated returns a meeting with a few small changes. It must be fitted again.
func (s *Script) Mutated(random *rand.Rand) *Script {
	at := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Kind == Race || step.Kind == Watch })
	if at < 0 {
		return s
	}
	m := &mutant{Rand: random, before: slices.Clone(s.Steps[:at]), after: s.Steps[at+1:], kind: s.Steps[at].Kind}
	for _, tape := range s.Steps[at].Workers {
		m.workers = append(m.workers, slices.Clone(tape))
	}
	// Only this many moves before the race supply operations, so that a long preparation does not crowd out the
	// rest.
	const recent = 12
	for o := range s.with(s.Steps[max(at-recent, 0):]).Ops {
		m.all = append(m.all, *o)
	}
	for range 1 + m.IntN(3) {
		mutations[m.IntN(len(mutations))](m)
	}
	return s.with(slices.Concat(m.before, []Step{{Kind: m.kind, Workers: m.workers}}, m.after))
}

func (m *mutant) anyOperation() op.Op { return m.all[m.IntN(len(m.all))] }
func (m *mutant) anyTape() *[]op.Op   { return &m.workers[m.IntN(len(m.workers))] }

func (m *mutant) anyRacing() *op.Op {
	tape := *m.anyTape()
	return &tape[m.IntN(len(tape))]
}

func (m *mutant) addOperation() {
	if tape := m.anyTape(); len(*tape) < longestMeetingTape {
		*tape = slices.Insert(*tape, m.IntN(len(*tape)+1), m.anyOperation())
	}
}

func (m *mutant) replaceOperation() { *m.anyRacing() = m.anyOperation() }
func (m *mutant) replaceWorker()    { *m.anyTape() = []op.Op{m.anyOperation(), m.anyOperation()} }

func (m *mutant) addWorker() {
	if len(m.workers) < mostMeetingWorkers {
		m.workers = append(m.workers, slices.Clone(*m.anyTape()))
	}
}

// retarget makes a racing operation refer to the user or node of another operation.
func (m *mutant) retarget() {
	o, other := m.anyRacing(), m.anyOperation()
	if o.Name != "" && other.Name != "" && o.Code.Spec().About == other.Code.Spec().About {
		o.Name, o.Queue = other.Name, other.Queue
	}
}

// joinTheRace moves the last call before the race to the front of a worker's tape.
func (m *mutant) joinTheRace() {
	if last, tape := len(m.before)-1, m.anyTape(); last >= 0 && m.before[last].Kind == Call {
		*tape, m.before = slices.Insert(*tape, 0, *m.before[last].Op), m.before[:last]
	}
}

// playAhead also makes one of the racing calls before the race, so that the race starts from a slightly later
// state.
func (m *mutant) playAhead() { m.before = append(m.before, Step{Op: new(*m.anyRacing())}) }

func (m *mutant) dropEarlierStep() {
	if len(m.before) > 0 {
		at := m.IntN(len(m.before))
		m.before = slices.Delete(m.before, at, at+1)
	}
}

// changeKind turns a race into a watch, and a watch into a race.
func (m *mutant) changeKind() {
	if m.kind == Race {
		m.kind = Watch
	} else {
		m.kind = Race
	}
}
