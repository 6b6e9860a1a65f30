package scheduler

// The active users of a leaf share its user limit. Hadoop decides whether a job makes its user active only at the moment
// that the job begins to ask, which for its master is when it is submitted. That has three effects.
//
//   - If the user has a started job in the leaf, a master that must wait makes it active at once. The user then takes its
//     share of the limit, although it can get nothing.
//   - If the user has none, that master never makes it active. So another user who holds the whole leaf is not over its
//     limit when the master may at last start, and goes on getting every container that ends.
//   - A job that waits for max-parallel-apps does not keep its user in the leaf. If the user leaves while such a job is
//     active, it is forgotten: it takes no share until none of its jobs is active any more.

// askForMaster comes once a job has been submitted, and has started if it can.
func (s *Scheduler) askForMaster(j *job) {
	if j.user.started > 0 && j.Tasks[0].Stage == Master {
		s.setActive(j, true)
	}
}

// setActive says whether a job makes its user active.
func (s *Scheduler) setActive(j *job, isActive bool) {
	if j.isActive == isActive {
		return
	}
	u, more, milestone := j.user, 1, Asking
	if !isActive {
		more, milestone = -1, Satisfied
	}
	if j.hasStarted && !u.isForgotten {
		s.observer.Reached(j.number, milestone)
	}
	s.change(u, func() {
		j.isActive = isActive
		u.activeJobs += more
		if !j.hasStarted {
			u.earlyAskers += more
		}
	})
}

func (u *user) isActive() bool { return u.activeJobs > 0 && !u.isForgotten }

// asksEarly reports whether a job that has not started makes the user active.
func (u *user) asksEarly() bool { return u.earlyAskers > 0 && !u.isForgotten }
