package schedule

// A site is a place in the source that uses a lock, an atomic or a channel. It is identified by a hash of that
// place.
//
// A mark is a number for something that the threads have done. Reaching a site leaves the site's hash as a mark. If
// the last thread to give way stood at site A, reaching site B also leaves a mark for the pair of A and B. The
// search keeps the scripts that leave new marks.

var (
	marked = map[uint32]bool{}
	// recentMarks is a cache in front of marked, indexed by the low 16 bits of a mark. It saves most look-ups in
	// the map.
	recentMarks     [1 << 16]uint32
	unreportedMarks []uint32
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
	if recentMarks[uint16(m)] == m {
		return
	}
	recentMarks[uint16(m)] = m
	if !marked[m] {
		marked[m], unreportedMarks = true, append(unreportedMarks, m)
	}
}

// TakeMarks returns the marks that this process has not returned before.
func TakeMarks() (marks []uint32) {
	marks, unreportedMarks = unreportedMarks, nil
	return marks
}

// Site is a place in the source of a build that uses a lock, an atomic or a channel.
type Site struct {
	Mark uint32
	// File is the name of the file with that of its folder, as in "locking/users.go".
	File string
	Line int
	// InLibrary is set if it is in a module that was downloaded.
	InLibrary bool
}
