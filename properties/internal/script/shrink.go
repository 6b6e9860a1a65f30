package script

// pass yields simpler variants of a script, the boldest first, until yield reports false.
type pass func(s *Script, yield func(*Script) bool)

// The passes that shorten a script come before those that only tidy it.
var passes = []pass{
	withoutReads, withoutNames, withoutSteps, smallerGroups, hoisted, folded, withoutPairs, renamed,
	plainerSetup, plainerArguments,
}

// Shrink returns the simplest variant of a failing script that it can find. The function try plays a variant, and
// returns as much of it as was needed to fail, or nil if it passed. The search ends early once spent reports true.
func Shrink(s *Script, try func(*Script) *Script, spent func() bool) *Script {
	for before := (*Script)(nil); s != before; {
		before = s
		for _, p := range passes {
			for simpler := p.firstFailing(s, try, spent); simpler != nil; simpler = p.firstFailing(s, try, spent) {
				s = simpler
			}
		}
	}
	return s
}

// firstFailing returns the first of the pass's variants that still fails. It returns nil if none does, or if the
// budget is spent first.
func (p pass) firstFailing(s *Script, try func(*Script) *Script, spent func() bool) (failing *Script) {
	p(s, func(variant *Script) bool {
		if spent() {
			return false
		}
		failing = try(variant)
		return failing == nil
	})
	return failing
}
