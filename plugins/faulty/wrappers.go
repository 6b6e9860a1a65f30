package faulty

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/locking"
)

// aroundUsers plants a fault in a layer over the locking design.
func aroundUsers(wrap func(capacity.UsersManager) capacity.UsersManager) opener {
	return func(clock capacity.Clock, _ string) (capacity.Implementation, error) {
		implementation := locking.Open(clock, locking.Options{})
		inner := implementation.NewUsersManager
		implementation.NewUsersManager = func(queue capacity.Queue) (capacity.UsersManager, error) {
			m, err := inner(queue)
			if err != nil {
				return nil, err
			}
			m = wrap(m)
			return m, m.Reconfigure(queue)
		}
		return usersOf(implementation, nil)
	}
}

// misreader gets a setting wrong.
type misreader struct {
	capacity.UsersManager
	misread func(*capacity.Queue)
}

func misreading(misread func(*capacity.Queue)) opener {
	return aroundUsers(func(m capacity.UsersManager) capacity.UsersManager { return misreader{m, misread} })
}

func (m misreader) Reconfigure(queue capacity.Queue) error {
	if queue.Validate() == nil {
		m.misread(&queue)
	}
	return m.UsersManager.Reconfigure(queue)
}

func invertWeights(queue *capacity.Queue) {
	queue.Weights = maps.Clone(queue.Weights)
	for user, weight := range queue.Weights {
		if weight > 0 {
			queue.Weights[user] = 1 / weight
		}
	}
}

// lockOrder takes a user's lock and the queue's in both orders.
type lockOrder struct {
	capacity.UsersManager
	queue, user sync.Mutex
}

func newLockOrder(m capacity.UsersManager) capacity.UsersManager { return &lockOrder{UsersManager: m} }

// inOrder takes two locks, and returns what releases them.
func inOrder(first, second sync.Locker) (unlock func()) {
	first.Lock()
	maybeYield()
	second.Lock()
	return func() {
		second.Unlock()
		first.Unlock()
	}
}

func (m *lockOrder) Release(user, partition string, amount capacity.Resource) error {
	defer inOrder(&m.user, &m.queue)()
	return m.UsersManager.Release(user, partition, amount)
}

func (m *lockOrder) Users() []capacity.User {
	defer inOrder(&m.queue, &m.user)()
	return m.UsersManager.Users()
}

// readLockCycle has a reload and a reader share the queue's read lock, which
// stops being shared once a third party waits to write.
type readLockCycle struct {
	capacity.UsersManager
	queue, preemption sync.RWMutex
}

func newReadLockCycle(m capacity.UsersManager) capacity.UsersManager {
	return &readLockCycle{UsersManager: m}
}

func (m *readLockCycle) Reconfigure(queue capacity.Queue) error {
	defer inOrder(&m.preemption, m.queue.RLocker())()
	return m.UsersManager.Reconfigure(queue)
}

func (m *readLockCycle) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	defer inOrder(m.queue.RLocker(), m.preemption.RLocker())()
	return m.UsersManager.Limit(user, partition, scope, mode)
}

func (m *readLockCycle) Allocate(user, partition string, amount capacity.Resource) error {
	m.queue.Lock()
	defer m.queue.Unlock()
	return m.UsersManager.Allocate(user, partition, amount)
}

// emptyCacheEntry fetches a cache entry before it locks, and checks the cache's
// version after.
type emptyCacheEntry struct {
	capacity.UsersManager
	mu    sync.Mutex
	entry atomic.Pointer[capacity.Resource] // entry is nil once an allocation has invalidated it.
}

func newEmptyCacheEntry(m capacity.UsersManager) capacity.UsersManager {
	return &emptyCacheEntry{UsersManager: m}
}

func (m *emptyCacheEntry) Allocate(user, partition string, amount capacity.Resource) error {
	m.entry.Store(nil)
	return m.UsersManager.Allocate(user, partition, amount)
}

func (m *emptyCacheEntry) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	entry := m.entry.Load()
	maybeYield()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entry.Load() == nil {
		entry = new(capacity.Resource)
		m.entry.Store(entry)
	}
	*entry = m.UsersManager.Limit(user, partition, scope, mode)
	return *entry
}

// livePartitions walks the partitions in use after its lock is gone. Like
// Java's, its iterator throws once the collection has changed.
type livePartitions struct {
	capacity.UsersManager
	inUse   sync.Map
	changes atomic.Int64
}

func newLivePartitions(m capacity.UsersManager) capacity.UsersManager {
	return &livePartitions{UsersManager: m}
}

func (m *livePartitions) Allocate(user, partition string, amount capacity.Resource) error {
	if _, known := m.inUse.LoadOrStore(partition, true); !known {
		m.changes.Add(1)
	}
	return m.UsersManager.Allocate(user, partition, amount)
}

func (m *livePartitions) Limit(user, partition string, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	began := m.changes.Load()
	for range m.inUse.Range {
		if maybeYield(); m.changes.Load() != began {
			panic("the partitions changed during an iteration")
		}
	}
	return m.UsersManager.Limit(user, partition, scope, mode)
}

// doubleSubmit looks for a duplicate, and only then inserts.
type doubleSubmit struct {
	capacity.UsersManager
	known sync.Map // The keys of known are of type application.
}

type application struct {
	user string
	id   capacity.AppID
}

func newDoubleSubmit(m capacity.UsersManager) capacity.UsersManager {
	return &doubleSubmit{UsersManager: m}
}

func (m *doubleSubmit) Submit(user string, app capacity.AppID) error {
	if _, known := m.known.Load(application{user, app}); known {
		return m.UsersManager.Submit(user, app)
	}
	maybeYield()
	_ = m.UsersManager.Submit(user, app) // The error is ignored, since the application was not there a moment ago.
	m.known.Store(application{user, app}, true)
	return nil
}

func (m *doubleSubmit) Finish(user string, app capacity.AppID) error {
	m.known.Delete(application{user, app})
	return m.UsersManager.Finish(user, app)
}
