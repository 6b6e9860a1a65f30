# Where Hadoop 3.5.0 departs from the contract. docs/hadoop.md describes each, and departures/ has their histories.
#     headroom check --plugins hadoop --known plugins/hadoop/known.yaml
version: 1
departures:
  - name: user-forgotten, user-left-behind
    why: A user is removed with its last application, whatever it holds, and one with no application never is.
    leave-out: [allocation-without-application]
  - name: pending-user-uncounted
    why: Users with only pending applications are counted only in a recompute.
    leave-out: [exact-active-count]
  - name: pending-user-arrives, pending-user-leaves
    why: A user that comes or goes with no allocation or ask does not invalidate the cached limits.
    leave-out: [all-limit]
    when: users-came-or-went
  - name: ratio-drifts
    why: The usage ratio and the weights are running float32 sums.
    leave-out: [active-limit, all-limit, may-assign, headroom, try-allocate]
    when: rounding-decides
  - name: ratio-infinite
    why: A share of a resource that the partition lacks is infinite.
    leave-out: [allocate, try-allocate, reconfigure]
    when: missing-resource
  - name: two-instants
    why: A proposal, a headroom and the list of users are each read piece by piece, without the queue's lock.
    leave-out: [may-assign, headroom, users]
    when: concurrent
  - name: shared-host
    why: A host has room for one node in the index.
    leave-out: [add-node]
    when: shared-host
  - name: ties-collapse
    why: A sorted view is a set.
    leave-out: [sorted]
    when: sort-with-ties
  - name: resize-gap, live-nodes
    why: A resize removes the node and adds it again, and readers get nodes that go on changing.
    leave-out: [get-node, lookup, iterate, filter, sorted, best, count-nodes, count-rack, cluster-capacity, partition-capacity, max-allocation]
    when: concurrent
  - name: scans-among-writers
    why: With those reads left out, nothing is left for these two to judge.
    guarantees: [iteration, sorted-order]
