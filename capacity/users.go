package capacity

// AppID tells apart the applications of one user.
type AppID uint32

// UsersManager keeps the users of one leaf queue and computes their limits. It
// is safe for concurrent use.
//
// A user exists while it has an application or holds a resource, and is active
// while one of its applications asks. Limits depend on the present state only.
type UsersManager interface {
	// Submit adds a pending application, or returns ErrDuplicateApplication.
	Submit(user string, app AppID) error
	// Start makes an application run. Like Ask, Satisfied and Finish, it returns ErrUnknownApplication for an
	// application that the user does not have. Repeating Start, Ask or Satisfied does nothing.
	Start(user string, app AppID) error
	// Ask gives an application outstanding requests, or returns ErrNotStarted.
	Ask(user string, app AppID) error
	// Satisfied ends an application's outstanding requests.
	Satisfied(user string, app AppID) error
	// Finish removes an application and withdraws its ask. It releases nothing.
	Finish(user string, app AppID) error

	// Allocate adds to a user's usage, whatever the limit, and creates the user if need be. It returns
	// ErrBadAmount if the amount or the new usage is not InRange.
	Allocate(user, partition string, amount Resource) error
	// Release takes from a user's usage. It returns ErrBadAmount, or
	// ErrOverRelease if any component is more than is held.
	Release(user, partition string, amount Resource) error

	// Limit returns a user's limit. A user that does not exist has weight 1,
	// and an unknown partition has zero quota and zero usage.
	Limit(user, partition string, scope Scope, mode Mode) Resource
	// MayAssign reports whether a user is within its ActiveUsers limit.
	//
	// Acting on the answer is a race: any number of goroutines can hear yes
	// before the first of them allocates. Use [Admitter.TryAllocate] to act.
	MayAssign(user, partition string, mode Mode) bool
	// Headroom returns what a user can still get in RespectExclusivity mode.
	Headroom(user, partition string, queueLimit, free Resource) Resource
	// ActiveUsers counts the active users and those with only pending
	// applications, as Hadoop's application-master limit does.
	ActiveUsers() int
	// Users returns every user, in no particular order.
	Users() []User

	// Reconfigure replaces the queue's settings, or returns the error of
	// [Queue.Validate].
	Reconfigure(Queue) error
	// Close stops background work. No call may follow it.
	Close()
}

// User is a copy of one user's state.
type User struct {
	Name    string              `json:"name"`
	Weight  float32             `json:"weight"`
	Pending int                 `json:"pending"`        // This many applications have not started.
	Running int                 `json:"running"`        // This many applications have started.
	Asking  int                 `json:"asking"`         // This many of the running applications are asking.
	Used    map[string]Resource `json:"used,omitempty"` // This is the usage by partition, without zero amounts.
}
