package settings

import (
	"strings"

	"github.com/headroom/headroom/capacity"
)

// ordering reads a leaf's ordering-policy. A queue does not inherit it.
func (r *reader) ordering(path string) capacity.Ordering {
	const classes = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy."
	key := r.key(path, "ordering-policy")
	weightKey := r.key(path, "ordering-policy.fair.enable-size-based-weight")
	switch policy, given := r.text(key); {
	case policy == "fair" || policy == classes+"FairOrderingPolicy":
		if r.weighsBySize(weightKey) {
			return capacity.FairBySize
		}
		return capacity.Fair
	case !given || policy == "fifo" || policy == classes+"FifoOrderingPolicy":
	case policy == "fifo-with-partitions" || policy == "fifo-for-pending-apps" || strings.Contains(policy, "."):
		r.warn(key, "is %q, which is not modelled: the queue counts as fifo", policy)
	default:
		r.warn(key, "is %q, which Hadoop refuses in a leaf queue: write fifo or fair. The queue counts as fifo", policy)
	}
	if r.flag(weightKey, false) {
		r.warn(weightKey, "has no effect unless the queue's ordering-policy is fair")
	}
	return capacity.FIFO
}

// weighsBySize reads enable-size-based-weight. Hadoop does not trim this flag's value, as it does the others'.
func (r *reader) weighsBySize(key string) bool {
	if !r.flag(key, false) {
		return false
	}
	padded := r.untrimmed(key) != strings.TrimSpace(r.untrimmed(key))
	if padded {
		r.warn(key, "has spaces around its value, so Hadoop takes it for false")
	}
	return !padded
}
