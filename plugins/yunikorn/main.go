// Command headroom-plugin-yunikorn serves Apache YuniKorn's user manager and node
// collection, unchanged. It is a module of its own, so that neither project's
// go.mod has the other's dependencies.
package main

import (
	"github.com/apache/yunikorn-core/pkg/log"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"go.uber.org/zap"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/sdk"
)

// lacks names the operations that YuniKorn's two classes do not have. Implementing them here would only test
// the adapter.
var lacks = []string{
	// The user manager only tracks usage. Its limits are fixed amounts, and not shares of a queue.
	"submit", "start", "ask", "satisfied", "finish", "active-users", "reconfigure",
	"active-limit", "all-limit", "may-assign", "headroom",
	// The node collection has no totals, no index other than its order, and no measured load.
	"relabel", "set-utilized", "count-rack", "lookup", "sorted",
	"cluster-capacity", "partition-capacity", "max-allocation", "inflated-capacity",
	// It ranks nodes by the share that is in use, and not by the amount.
	"standard-best-order",
	// Neither class checks its callers' arguments.
	"typed-errors",
}

func open(capacity.Clock) (capacity.Implementation, error) {
	// A process has one user manager, which all queues share.
	manager := ugm.GetUserManager()
	manager.ClearUserTrackers()
	queues := 0
	return capacity.Implementation{
		// A list of users or of nodes is read piece by piece, so it is exact only while nothing is written.
		Promise: capacity.Promise{Guarantee: capacity.Eventual},
		NewUsersManager: func(queue capacity.Queue) (capacity.UsersManager, error) {
			queues++
			return newUsers(manager, queues, queue), nil
		},
		NewNodeTracker: newNodes,
		Lacks:          lacks,
	}, nil
}

func silenceLog() { log.InitializeLogger(zap.NewNop(), new(zap.NewProductionConfig())) }

func main() {
	silenceLog()
	sdk.Serve("yunikorn", open)
}
