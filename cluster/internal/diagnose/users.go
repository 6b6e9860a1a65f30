package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/settings"
)

// Users is the table of the users of one leaf in one partition.
type Users struct {
	Rows     []UserRow         // They are sorted by name.
	Held     capacity.Resource // All the users together hold this.
	Ceiling  capacity.Resource // The queue may hold at most this.
	Room     capacity.Resource // The queue can still get this much.
	Obstacle string            // It says why nobody can grow, and is empty if somebody can.
}

// UserRow is what one user holds, with its limits and the advice on them.
type UserRow struct {
	Name                           string
	Held                           capacity.Resource
	Asks                           bool
	Weight                         float32
	Limit, AllUsersLimit, Headroom capacity.Resource
	Binding                        Term // This term of the formula sets Limit.
	// Most is what the user can grow to once the others have finished. The even share then stays ahead of its usage,
	// so only the cap and the queue's maximum stop it.
	Most   capacity.Resource
	Advice []string
}

// HasUsers reports whether anybody is in a leaf.
func (c *Cluster) HasUsers(path string) bool { return len(c.byPath[path].users) > 0 }

// Users returns a row for each user of a leaf. A row comes from the same demand as the user's finding, so the two show
// the same limit and advise the same change.
func (c *Cluster) Users(path, label string) Users {
	leaf := c.byPath[path]
	smallest := demand{leaf: leaf, label: label, size: c.minAllocation, phase: asking}
	anyone := c.stateOf(smallest)
	users := Users{Held: c.sumsOf(leaf, label).Usage.All, Ceiling: anyone.ceiling(), Obstacle: anyone.obstacle()}
	users.Room = users.Ceiling.Least(anyone.roomBesideOthers()).Sub(c.Counted(users.Held)).Most(capacity.Resource{})

	// Of a user's demands, the one with the least reserved is the furthest above the limit.
	demands := map[string]demand{}
	for _, a := range c.demands {
		if a.leaf != leaf || a.label != label || a.phase != asking || a.waitsFor != scheduling {
			continue
		}
		if known, found := demands[a.user]; !found || a.reserved.MemoryMB < known.reserved.MemoryMB {
			demands[a.user] = a.demand
		}
	}
	restricting := strings.Join(anyone.restrictingKeys(), " and ")
	for _, name := range slices.Sorted(maps.Keys(leaf.users)) {
		d, asks := demands[name]
		if !asks {
			d = smallest
			d.user = name
		}
		s := c.stateOf(d)
		s.isIdle = !asks && !s.leafUser.asks
		users.Rows = append(users.Rows, s.userRow(restricting))
	}
	return users
}

// obstacle says why no user of the leaf can grow, or returns "". It must be called on the state of a demand for the
// smallest container.
func (s *demandState) obstacle() string {
	s.reserved = s.leaf.reserved[s.label] // Any reservation in the leaf may give way to its own container.
	switch own := s.leafLevel(); {
	case s.ceiling().IsZero() || !s.isFull() && !s.isAtMaximum():
	case s.fits(s.wanted(*own), s.ceiling()):
		return "The other queues leave no room: nobody grows until a container ends or is preempted."
	case !own.used.IsZero():
		return "The queue is full: nobody grows until a container ends or is preempted."
	}
	return ""
}

// userRow returns the row of the demand's user. The argument names the keys of the maximums that keep the leaf from
// the whole partition.
func (s *demandState) userRow(restricting string) UserRow {
	totals := s.totals()
	limit, rule := s.limit()
	u := UserRow{Name: s.user, Held: s.held, Asks: !s.isIdle, Weight: s.weight, Limit: limit, Binding: s.term()}
	u.AllUsersLimit = totals.Limit(s.weight, capacity.AllUsers, capacity.RespectExclusivity)
	free := s.total.Sub(s.levels[0].used)
	u.Headroom = rule.Headroom(limit, s.held, s.roomBesideOthers(), totals.Usage.All, free).Most(capacity.Resource{})
	capped := rule.Limit(s.terms().Cap, s.weight)
	u.Most = s.Counted(capped.Least(s.ceiling()))
	isOver := !s.isIdle && s.isOverLimit()
	if s.reachesCeiling(limit) && (!isOver || s.cause() != UserLimit) {
		u.Binding = Maximum
	}

	// The advice says that a term binds only if it leaves the user no headroom.
	verb := "sets the limit"
	if s.compare(s.held.Sub(s.reserved), limit) >= 0 {
		verb = "binds"
	}
	why, further := s.explainTerm(u.Binding, verb, restricting)
	if isOver && !s.ceiling().IsZero() {
		why += " " + s.oneMoreContainer()
	}
	u.Advice = []string{strings.TrimSpace(why + " " + further)}

	last := s.capTerm()
	if s.reachesCeiling(capped) {
		last = Maximum
	}
	if (u.Binding == EvenShare || u.Binding == UserMinimum) && (last == UserFactor || restricting != "") {
		why, further = s.explainTerm(last, "will set the limit", restricting)
		u.Advice = append(u.Advice, strings.TrimSpace("Further up, "+why+" "+further))
	}
	return u
}

func (s *demandState) reachesCeiling(limit capacity.Resource) bool {
	return s.compare(limit, s.ceiling().RoundDown(s.minAllocation)) >= 0
}

// oneMoreContainer puts into words the remedy for the cause user-limit.
func (s *demandState) oneMoreContainer() string {
	changed := s.copy()
	r := changed.raiseLimit()
	if r.changes == nil {
		return strings.Join(r.words, " ")
	}
	var settings []string
	for _, c := range r.changes {
		settings = append(settings, c.key+" to "+c.value)
	}
	if next := changed.cause(); next != None {
		return fmt.Sprintf("To lift it, set %s. Even then %v stands in the way.", strings.Join(settings, " and "), next)
	}
	return fmt.Sprintf("To allow one more container, set %s.", strings.Join(settings, " and "))
}

// explainTerm says why a term sets the limit, and what would take the user further than one more container. It advises
// no value that depends on what is held, because such values must come from the remedy alone.
func (s *demandState) explainTerm(t Term, verb, restricting string) (why, further string) {
	raise := func(key string) string {
		if !s.isIdle && s.isOverLimit() {
			return ""
		}
		return "To lift it, raise " + key + "."
	}
	isAlone := s.sumsOf(s.leaf, s.label).askers <= 1
	switch {
	case s.weight == 0:
		return "a weight of 0 binds, whatever the other terms.", raise(s.weightKey())
	case t == UserFactor:
		return fmt.Sprintf("user-limit-factor %s: one user may have %v times the queue's guarantee%s.",
			verb, s.factor, s.atWeight()), s.fillingByFactor(restricting)
	case t == Maximum:
		return s.explainMaximum(verb, restricting)
	case (isAlone || min(s.mulp, 100)*s.weight >= 100) && !s.isOverLimit():
		return "the limit rises with what this user holds, and stays ahead of it.", ""
	case t == UserMinimum && s.mulp >= 100:
		return fmt.Sprintf("a weight of %v holds the limit below the queue's current capacity.", s.weight),
			raise(s.weightKey())
	case t == UserMinimum:
		return fmt.Sprintf("minimum-user-limit-percent %s: the limit is %v%% of the queue's current capacity%s, "+
			"and rises as the asking users' usage grows.", verb, s.mulp, s.atWeight()), raise(s.key(settings.MULPSetting))
	}
	return fmt.Sprintf("the even share %s: the asking users divide what they hold together%s, "+
		"so the limit rises with their usage.", verb, s.atWeight()), ""
}

func (s *demandState) atWeight() string {
	if s.weight == 1 {
		return ""
	}
	return fmt.Sprintf(", at a weight of %v", s.weight)
}

// fillingByFactor advises the user-limit-factor with which one user could fill the queue or the partition.
func (s *demandState) fillingByFactor(restricting string) string {
	key, filling := s.key(settings.FactorSetting), decimal(s.factorFor(s.total))
	if restricting == "" {
		return fmt.Sprintf("Set %s to %s to fill %s, or to -1 for no cap.", key, filling, s.place())
	}
	return fmt.Sprintf("Set %s to %s to reach the queue's maximum. To fill %s, set it to %s and raise %s.",
		key, decimal(s.factorFor(s.ceiling())), s.place(), filling, restricting)
}

func (s *demandState) explainMaximum(verb, restricting string) (why, further string) {
	_, rule := s.limit()
	capped := rule.Limit(s.terms().Cap, s.weight)
	switch _, lacksQuota := s.withoutQuota(); {
	case lacksQuota:
		return "maximum-capacity binds: " + s.whyAtMaximum(), strings.Join(s.copy().raiseMaximum().words, " ")
	case s.weight < 1 && !s.reachesCeiling(capped):
		return fmt.Sprintf("maximum-capacity %s, times a weight of %v.", verb, s.weight),
			"Raise " + s.weightKey() + "."
	case restricting == "":
		return fmt.Sprintf("its user limit allows all of %s.", PartitionName(s.label)), ""
	}
	further = "Raise " + restricting + "."
	if s.hasFactor() && s.compare(capped, s.total) < 0 {
		further += fmt.Sprintf(" To fill %s, also set %s to %s.",
			s.place(), s.key(settings.FactorSetting), decimal(s.factorFor(s.total)))
	}
	return fmt.Sprintf("maximum-capacity %s: the whole queue stops at %s.", verb, s.show(s.ceiling())), further
}
