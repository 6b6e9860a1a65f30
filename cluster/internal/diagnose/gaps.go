package diagnose

import (
	"fmt"

	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/internal/display"
)

// listing is what /apps shows of one leaf. /scheduler counts the same applications, and no filter applies to it. So
// where the two disagree, /apps was filtered for its caller, is one page of several, or was saved at another moment.
type listing struct {
	live         int
	liveOf       map[string]int // It counts each user's live applications.
	waitingOf    map[string]int // It counts each user's applications that the limits on masters hold back.
	nonRunnable  int
	showsRequest bool
}

// fillGaps gives a finding to each user of whom /scheduler shows more than /apps does.
func (c *Cluster) fillGaps(apps []*dump.Application) {
	listings := c.listings(apps)
	var counted, listed, gaps int
	c.answers.Scheduler.Walk(func(served *dump.Queue) {
		q := c.byPath[served.Path]
		if q == nil || q.Users == nil {
			return
		}
		l := listings[q]
		counted, listed = counted+served.Applications, listed+l.live
		lacksRequests := served.HasPending() && !l.showsRequest
		if served.Applications != l.live || lacksRequests {
			gaps++
			c.takeUnlisted(served, l)
		}
	})
	if gaps == 0 {
		return
	}
	c.Doubt = fmt.Sprintf("/scheduler counts %s, and /apps lists %s of them", display.Plural(counted, "application"),
		display.Count(listed))
	if counted == listed {
		c.Doubt = fmt.Sprintf("/scheduler and /apps disagree on what runs or is pending in %s", display.Plural(gaps, "queue"))
	}
	c.Doubt += ": /apps was filtered for its caller, is partial, or is of another moment"
	c.warn("%s. Where it lacks an application, the finding is for a user", c.Doubt)
}

func (c *Cluster) listings(apps []*dump.Application) map[*queue]listing {
	listings := map[*queue]listing{}
	listingOf := func(q *queue) listing {
		if l, found := listings[q]; found {
			return l
		}
		return listing{liveOf: map[string]int{}, waitingOf: map[string]int{}}
	}
	for _, a := range apps {
		if q := c.leafOf(a); q != nil && a.IsLive() {
			l := listingOf(q)
			l.live++
			l.liveOf[a.User]++
			listings[q] = l
		}
	}
	for _, d := range c.demands {
		if d.leaf == nil || d.rejected || d.waitsFor != scheduling {
			continue
		}
		l := listingOf(d.leaf)
		l.showsRequest = true
		switch d.phase {
		case pending:
			l.waitingOf[d.user]++
		case nonRunnable:
			l.nonRunnable++
		}
		listings[d.leaf] = l
	}
	return listings
}
