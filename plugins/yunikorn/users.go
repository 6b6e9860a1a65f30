package main

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/apache/yunikorn-core/pkg/common/security"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"github.com/apache/yunikorn-core/pkg/webservice/dao"

	"github.com/headroom/headroom/capacity"
)

// users is one queue's view of the user manager. It has no lock and no state
// that changes, so whatever goes wrong among workers is the manager's doing.
//
// The manager knows no partitions, so each becomes a child of the queue. Every
// container is an application of its own, which ends when it is released. They
// can share one id, since the manager counts applications only for a limit.
type users struct {
	capacity.UsersManager // It is nil, and only supplies the methods that the plugin lacks.

	manager  *ugm.Manager
	path     string
	settings capacity.Queue
}

const application = "application"

func newUsers(manager *ugm.Manager, number int, settings capacity.Queue) *users {
	return &users{manager: manager, path: "root.queue-" + strconv.Itoa(number), settings: settings}
}

// childPrefix keeps the name of the default partition's queue from being empty.
const childPrefix = ".partition-"

// pathOf escapes dots too, since they separate the queues of a path.
func (u *users) pathOf(partition string) string {
	return u.path + childPrefix + strings.ReplaceAll(url.PathEscape(partition), ".", "%2E")
}

// Allocate ignores an empty container, which YuniKorn refuses before it reaches the user manager.
func (u *users) Allocate(user, partition string, amount capacity.Resource) error {
	if !amount.IsZero() {
		u.manager.IncreaseTrackedResource(u.pathOf(partition), application, toYuniKorn(amount),
			security.UserGroup{User: user})
	}
	return nil
}

func (u *users) Release(user, partition string, amount capacity.Resource) error {
	if !amount.IsZero() {
		const endsApplication = true
		u.manager.DecreaseTrackedResource(u.pathOf(partition), application, toYuniKorn(amount),
			security.UserGroup{User: user}, endsApplication)
	}
	return nil
}

// Users reads what YuniKorn's REST interface shows.
func (u *users) Users() (all []capacity.User) {
	for _, tracker := range u.manager.GetUserTrackers() {
		usage := tracker.GetResourceUsageDAOInfo()
		if used := u.usedIn(usage.Queues); len(used) > 0 {
			all = append(all, capacity.User{Name: usage.UserName, Weight: u.settings.Weight(usage.UserName), Used: used})
		}
	}
	return all
}

// usedIn returns this queue's part of one user's usage, by partition.
func (u *users) usedIn(root *dao.ResourceUsageDAOInfo) map[string]capacity.Resource {
	used := map[string]capacity.Resource{}
	for _, queue := range root.Children {
		for _, child := range queue.Children {
			escaped, isOurs := strings.CutPrefix(child.QueuePath, u.path+childPrefix)
			if amount := fromYuniKorn(child.ResourceUsage); isOurs && !amount.IsZero() {
				partition, _ := url.PathUnescape(escaped) // It cannot fail, since pathOf did the escaping.
				used[partition] = amount
			}
		}
	}
	return used
}

func (*users) Close() {}
