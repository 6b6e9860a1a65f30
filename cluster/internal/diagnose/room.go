package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/display"
)

func (s *demandState) hasNoNodes() bool { return s.hasSize && s.total.MemoryMB == 0 }

func (s *demandState) whyNoNodes() string {
	if s.whole.MemoryMB == 0 {
		return "The cluster has no running node with any memory." + s.lostNodes()
	}
	return fmt.Sprintf("It asks for %s, which has no running node.%s", PartitionName(s.label), s.lostNodes())
}

func (s *demandState) startNodes() remedy {
	switch {
	case s.whole.MemoryMB == 0:
		return advise("Start a NodeManager, or find in its log why it does not register or is unhealthy.")
	case s.label == capacity.DefaultPartition:
		return advise("Add a node with no label, or have the application ask for a label that nodes have.")
	}
	return advise(fmt.Sprintf("Give a running node the label %s, or have the application ask for another.", s.label))
}

func (s *demandState) knowsNodes() bool { return len(s.partition(s.label).nodes) > 0 }

// slots returns how many more containers of the demand's size fit on the partition's nodes.
func (s *demandState) slots() int64 { return s.roomFor(s.label, s.size).slots - s.grown }

// isFull reports whether the partition as a whole lacks room for the container. The usage includes what is reserved
// for other applications, although a reservation takes no room on a node. If the container would fit but for those
// reservations, the partition counts as full only if some node has room for it, or if the nodes are not known.
// Otherwise the cause is fits-no-node.
func (s *demandState) isFull() bool {
	wanted := s.levels[0].used.Add(s.size)
	switch {
	case !s.hasSize || s.fits(wanted.Sub(s.reserved), s.total):
		return false
	case !s.fits(wanted.Sub(s.root.reserved[s.label]), s.total):
		return true
	}
	return !s.knowsNodes() || s.slots() > 0
}

func (s *demandState) whyFull() string {
	text := fmt.Sprintf("%s has %s of its %s in use, and the %s needs %s.", capitalized(s.place()),
		s.show(s.levels[0].used.Sub(s.reserved)), s.show(s.total), s.containerKind(), s.show(s.size))
	if others := s.root.reserved[s.label].Sub(s.reserved); others.MemoryMB > 0 {
		text += fmt.Sprintf(" Of what is in use, %s is reserved for other containers.", s.show(others))
	}
	own := s.leafLevel()
	text += fmt.Sprintf(" %s holds %s against a guarantee of %s.", own.Path, s.show(own.used), s.show(own.min))
	for _, q := range s.borrowers() {
		text += fmt.Sprintf(" %s holds %s against a guarantee of %s.",
			q.Path, s.show(q.used[s.label]), s.show(q.quotas[s.label].Min))
	}
	if !s.fits(s.levels[0].used.Sub(s.root.reserved[s.label]), s.total) {
		text += " More is in use than there is, so nodes have been lost or shrunk, or Hadoop has miscounted."
	}
	return text + s.ailingNodes(s.label)
}

// borrowers returns up to three other queues that are above their guarantees, the furthest above first.
func (s *demandState) borrowers() []*queue {
	const listed = 3
	p := s.partition(s.label)
	if p.borrowers == nil {
		over := func(q *queue) float64 { return s.share(q.used[s.label].Sub(q.quotas[s.label].Min), s.label) }
		p.borrowers = []*queue{}
		for _, resolved := range s.Queues {
			// A guarantee is rounded down to whole MB, so one that is just met could look exceeded by 1 MB. Rounding
			// it up to the minimum allocation prevents that.
			q := s.byPath[resolved.Path]
			if q.hasOwnUsage && !s.fits(q.used[s.label], q.quotas[s.label].Min.RoundUp(s.minAllocation)) {
				p.borrowers = append(p.borrowers, q)
			}
		}
		slices.SortStableFunc(p.borrowers, func(a, b *queue) int { return cmp.Compare(over(b), over(a)) })
	}
	top := slices.Clone(p.borrowers[:min(len(p.borrowers), listed+1)])
	top = slices.DeleteFunc(top, func(q *queue) bool { return q == s.leaf })
	return top[:min(len(top), listed)]
}

func (s *demandState) addNode() remedy {
	node := s.size.Most(s.levels[0].used.Sub(s.reserved).Add(s.size).Sub(s.total))
	if !s.fits(node, s.size) && !s.fits(s.levels[0].used.Sub(s.root.reserved[s.label]), s.total) {
		return advise("Wait until enough containers have ended, or bring back what the cluster has lost.")
	}
	r := remedy{words: []string{s.moreRoom(node)}}
	larger := s.total.Add(node)
	for i := range s.levels {
		s.levels[i].enlarge(s.label, s.total, larger)
	}
	s.total, s.isRemoved[FitsNoNode] = larger, true
	return r
}

// enlarge gives a queue the quotas that it has once its partition is larger.
func (l *level) enlarge(label string, total, larger capacity.Resource) {
	if l.parent == nil || l.Quotas[label].ConfiguredMin.Unit != capacity.Absolute {
		l.min = rescaled(l.min, total, larger)
	}
	if l.max == total || l.Quotas[label].ConfiguredMax.Unit == capacity.Percentage {
		l.max = rescaled(l.max, total, larger)
	}
}

func (s *demandState) moreRoom(node capacity.Resource) string {
	add := fmt.Sprintf("add a node of at least %s%s", s.show(node), s.inPlace())
	if s.sizeAssumed && s.answers.ShowsUsage() {
		add = "add a node" + s.inPlace()
	}
	if s.ailingNodes(s.label) != "" {
		return "Mend those nodes. Or " + add + ", or wait for containers to end."
	}
	return capitalized(add) + ", or wait for containers to end."
}

func rescaled(part, whole, larger capacity.Resource) capacity.Resource {
	for i := range capacity.Dimensions {
		if whole.At(i) > 0 {
			part = part.With(i, int64(float64(part.At(i))/float64(whole.At(i))*float64(larger.At(i))))
		}
	}
	return part
}

// fitsNoNode reports whether no single node has room for the container. If the nodes or the container's size are not
// known, a reservation is taken as proof, since the scheduler reserves a node only when the container does not fit on
// it.
func (s *demandState) fitsNoNode() bool {
	if s.knowsNodes() && !s.isKnownByReservation() {
		return s.slots() <= 0
	}
	return !s.reserved.IsZero()
}

func (s *demandState) isKnownByReservation() bool { return s.sizeAssumed && !s.reserved.IsZero() }

func (s *demandState) whyNoNodeFits() string {
	free := s.total.Sub(s.levels[0].used).Add(s.root.reserved[s.label]).Most(capacity.Resource{})
	if s.isKnownByReservation() {
		return fmt.Sprintf("%s has %s free, but the scheduler has reserved %s for it, as it does where no one node has room.",
			capitalized(s.place()), s.show(free), s.show(s.reserved)) + s.ailingNodes(s.label)
	}
	text := fmt.Sprintf("%s has %s free, but no one node has the %s that the %s needs.",
		capitalized(s.place()), s.show(free), s.show(s.size), s.containerKind())
	if !s.knowsNodes() {
		return text + " The scheduler has reserved one for it."
	}
	p := s.partition(s.label)
	if s.grown == 0 {
		text += fmt.Sprintf(" Of %s, the one with the most memory left has %s.",
			display.Plural(len(p.nodes), "node"), s.show(s.roomFor(s.label, s.size).roomiest))
	}
	if !p.knowsFree {
		text += " That takes what is held to be spread evenly over the nodes."
	}
	return text + s.ailingNodes(s.label)
}

const askForLess = "Ask for at most "

func (s *demandState) makeRoom() remedy {
	words := s.moreRoom(s.size)
	if s.knowsNodes() && !s.isKnownByReservation() {
		if gap := s.roomFor(s.label, s.size).roomiest.RoundDown(s.minAllocation); s.fits(s.minAllocation, gap) {
			smaller := askForLess + s.show(gap.Least(s.size)) + "."
			return remedy{words: []string{smaller, "Or " + strings.ToLower(words[:1]) + words[1:]}}
		}
	}
	return remedy{words: []string{words}}
}
