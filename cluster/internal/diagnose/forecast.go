package diagnose

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/scheduler"
)

// The rules of causes.go judge one demand alone, so they cannot show who else would get the room. A forecast shows
// that. It runs the model of the scheduler forward from the state of one partition, with everybody's demands.
//
// Nobody knows how long a container will run, so a forecast has two periods. In the first period no container ends. In
// the second, the tasks that were running at the start end one after another, and those that have started since keep
// running.

const (
	// firstPeriod is long enough for preemption, at its default settings, to turn over the whole cluster several
	// times.
	firstPeriod = time.Hour
	// betweenEnds is the time between the ends of two tasks, in which every node has several heartbeats.
	betweenEnds = 4 * time.Second
)

// variant says how a forecast departs from the present state. The zero value is the state itself, without preemption.
type variant struct {
	newNode    capacity.Resource
	preempts   bool
	clearsNode bool
	leaf       *queue // In this leaf, isFair replaces the ordering if it is set, and otherwise mulp replaces the MULP.
	mulp       float32
	isFair     bool
	// remedied gives the settings of one leaf, and the maximums above it, after a remedy. That remedy lets newcomer compete,
	// unless it is nil.
	remedied *demandState
	newcomer *application
}

// outcome is what became of one demand in a forecast.
type outcome struct {
	atOnce int // The demand gets this many containers in the first period.
	// isServed is set if the demand gets a container in either period. endsBefore is then the number of tasks that had
	// ended when it got its first.
	isServed   bool
	endsBefore int
	// hasReserved is set if the scheduler reserved a node for the demand. It then gets that node's room, however long
	// the tasks there run.
	hasReserved bool
	// blocker is the application that holds the demand up at the end of the first period, because its own container is
	// above its queue's headroom. It is nil if there is none.
	blocker *application
}

// forecast is the result of one run of the scheduler's model.
type forecast struct {
	outcomes map[*application]*outcome
	takers   []*application // These got containers, and are in the order of their first ones.
	// firstIn holds, for each leaf, the first of its applications to get a container.
	firstIn map[*queue]*application
	tasks   int // This many tasks run at the start, and so can end.

	waitingMasters capacity.Resource // The masters of the applications that ask hold this much.
	hasIdleMaster  bool              // Some master's application asks for nothing, and so may end.
}

// forecastOf returns the forecast for a variant of a partition, and runs it only once. It returns nil if the partition
// is empty or of unknown size, or if the forecast would take the report past maxForecastWork.
func (c *Cluster) forecastOf(label string, v variant) *forecast {
	p := c.partition(label)
	if known, found := p.forecasts[v]; found {
		return known
	}
	containers := c.workOfForecast(label)
	if !p.hasSize || p.total.MemoryMB == 0 || c.forecastWork+containers > maxForecastWork || c.searchWork > maxSearchWork {
		return nil
	}
	if p.forecasts == nil {
		p.forecasts = map[variant]*forecast{}
	}
	c.forecastWork += containers
	p.forecasts[v] = c.newForecastSetup(label, v).run()
	return p.forecasts[v]
}

func (c *Cluster) workOfForecast(label string) int64 {
	containers := max(c.partition(label).total.MemoryMB, c.root.used[label].MemoryMB) / c.minAllocation.MemoryMB
	return containers + int64(len(c.demands)+len(c.Queues))
}

// maxForecastWork bounds the sum of the containers, applications and queues in all the forecasts of one report. At
// this bound the forecasts take a few seconds.
const maxForecastWork = 2_000_000

// maxSearchWork bounds the scheduler's own count of its work in those forecasts. Most containers cost under ten of those
// units, but one costs thousands where thousands of applications have reserved nodes.
const maxSearchWork = 20_000_000

// recorder is the observer of the scheduler in a forecast, and records who gets what.
type recorder struct {
	*forecast
	applications []*application // It is indexed by job, and is nil for a job that asks for nothing.
	scheduler    *scheduler.Scheduler
	ends         int // This many tasks have ended so far.
}

// run runs the scheduler through both periods. It leaves out the second if the variant preempts, and ends it early
// once every demand is served. It returns nil if that would take the report past maxSearchWork.
func (fs *forecastSetup) run() *forecast {
	r := &recorder{forecast: fs.forecast, applications: fs.applications}
	for _, each := range fs.applications {
		r.outcomes[each] = new(outcome)
	}
	r.scheduler = scheduler.NewExact(&fs.Scenario, r)
	for _, held := range fs.held {
		r.scheduler.Resume(held)
	}
	budget := maxSearchWork - fs.searchWork
	isWhole := r.scheduler.RunUntil(firstPeriod, budget)
	r.noteBlockers(fs)
	for isWhole && !fs.preempts && r.ends < fs.tasks && len(r.takers) < fs.askers {
		r.ends++
		isWhole = r.scheduler.RunUntil(firstPeriod+time.Duration(r.ends)*betweenEnds, budget)
	}
	fs.searchWork += r.scheduler.Work()
	if !isWhole {
		return nil
	}
	return r.forecast
}

// noteBlockers records the blocker of each demand that is within its user limit. That is the blocker of the demand's
// own leaf. If that leaf has none, it is the first blocker of another leaf, since room is held back for that one.
func (r *recorder) noteBlockers(fs *forecastSetup) {
	blockerOf := func(job int) *application {
		if blocker, found := r.scheduler.Blocker(fs.Scenario.Users[fs.Jobs[job].User].Queue); found {
			return r.applications[blocker]
		}
		return nil
	}
	var elsewhere *application
	for job := 0; job < len(r.applications) && elsewhere == nil; job++ {
		elsewhere = blockerOf(job)
	}
	for job, each := range r.applications {
		if r.scheduler.Admits(job) {
			r.outcomes[each].blocker = cmp.Or(blockerOf(job), elsewhere)
		}
	}
}

func (r *recorder) Launched(c scheduler.Container, _ bool) {
	taker := r.applications[c.Job]
	if taker == nil {
		return
	}
	f := r.outcomes[taker]
	if r.ends == 0 {
		f.atOnce++
	}
	if !f.isServed {
		f.isServed, f.endsBefore = true, r.ends
		r.takers = append(r.takers, taker)
		r.firstIn[taker.leaf] = cmp.Or(r.firstIn[taker.leaf], taker)
	}
}

func (r *recorder) Reserved(c scheduler.Container) {
	r.outcomes[r.applications[c.Job]].hasReserved = true
}

func (*recorder) Elapsing(time.Duration)              {}
func (*recorder) Reached(int, scheduler.Milestone)    {}
func (*recorder) Changed(int, scheduler.Demand)       {}
func (*recorder) Offering(int)                        {}
func (*recorder) Walked(int, bool)                    {}
func (*recorder) AskingEarly(int, bool)               {}
func (*recorder) Unreserved(scheduler.Container)      {}
func (*recorder) Preempted(scheduler.Container, bool) {}
func (*recorder) Released(scheduler.Container)        {}
