package op

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Result is what an operation returned. Fields that do not apply are zero.
type Result struct {
	Err capacity.Error `json:"error,omitempty"`
	// Amount is a limit, a headroom, a maximum allocation or a plain capacity.
	Amount   capacity.Resource `json:"amount,omitzero"`
	Inflated capacity.Resource `json:"inflated,omitzero"`
	Granted  bool              `json:"granted,omitempty"`
	Decision capacity.Decision `json:"decision,omitempty"`
	Count    int               `json:"count,omitempty"`
	Users    []capacity.User   `json:"users,omitempty"`
	Nodes    []*capacity.Node  `json:"nodes,omitempty"`

	// Call and Return are readings of a counter that all tapes share, taken as the operation began and ended. If
	// one operation's Return is below another's Call, the first ended before the second began.
	Call, Return int64 `json:"-"`
}

// Normalize sorts the lists that an operation may return in any order.
func (r *Result) Normalize(code Code) {
	slices.SortFunc(r.Users, func(a, b capacity.User) int { return strings.Compare(a.Name, b.Name) })
	if code.Spec().Answer != GivesSortedNodes {
		slices.SortStableFunc(r.Nodes, func(a, b *capacity.Node) int { return strings.Compare(a.ID, b.ID) })
	}
}

// Equal reports whether two normalized results are the same. It ignores Call and Return.
func (r *Result) Equal(o *Result) bool {
	return r.Err == o.Err && r.Amount == o.Amount && r.Inflated == o.Inflated && r.Granted == o.Granted &&
		r.Decision == o.Decision && r.Count == o.Count && slices.EqualFunc(r.Users, o.Users, SameUser) &&
		slices.EqualFunc(r.Nodes, o.Nodes, func(a, b *capacity.Node) bool { return *a == *b })
}

// SameUser compares two snapshots of a user.
func SameUser(a, b capacity.User) bool {
	return a.Name == b.Name && a.Weight == b.Weight && a.Pending == b.Pending && a.Running == b.Running &&
		a.Asking == b.Asking && maps.Equal(a.Used, b.Used)
}
