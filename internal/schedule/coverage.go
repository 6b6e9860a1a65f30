package schedule

// A mark stands for something that the threads have done: to reach a site, or to
// reach it while the last thread to give way stood at another. A site is a call
// of a lock or an atomic, or an operation on a channel, and its mark is a hash of
// its place in the source. The search keeps the scenarios that leave new marks.

var (
	marked = map[uint32]bool{}
	// lately spares most marks the map.
	lately [1 << 16]uint32
	fresh  []uint32
)

// Reach notes that the running thread has come to a site.
func Reach(site uint32) {
	r := Current()
	if r == nil {
		return
	}
	r.running.reached = site
	mark(site)
	if r.pausedAt != 0 {
		mark(r.pausedAt*0x9e3779b1 + site)
	}
}

func mark(m uint32) {
	if lately[uint16(m)] == m {
		return
	}
	lately[uint16(m)] = m
	if !marked[m] {
		marked[m], fresh = true, append(fresh, m)
	}
}

// TakeMarks returns the marks that this process has not returned before.
func TakeMarks() (marks []uint32) {
	marks, fresh = fresh, nil
	return marks
}

// Site is one of a build's sites.
type Site struct {
	Mark uint32
	File string // with the name of its folder
	Line int
	// InLibrary is set if it is in a module that was downloaded.
	InLibrary bool
}
