# Every key and action of format 1, which must open in every later release.
version: 1
name: everything
description: Every action at once.
users: [10, 20]
nodes: 30
workers: 2
zipf: 1.5
hot: 0.1
fill: 0.5
spread: 0.5
asking: 0.25
containers: 2
largest: 3
sample: 4
queues:
  root.queues: a,b
  root.a.capacity: 50
  root.b.capacity: 50
  root.b.minimum-user-limit-percent: 10
  root.b.user-settings.jane.weight: 2
steps:
  - name: users
    weight: 50
    do: [limit, all-limit, may-assign, headroom, active-users, allocate-or-release, toggle-ask]
  - {name: visit, weight: 20, do: [allocate-or-release, arrive-or-leave]}
  - {name: nodes, weight: 20, do: [set-allocated, set-utilized, resize, relabel, add-or-remove]}
  - {name: look, weight: 5, do: [get, lookup-host, lookup-rack, count-rack, capacity, max-allocation]}
  - {name: scan, weight: 1, do: [iterate, filter, sorted, best]}
  - {name: follow, weight: 0.1, do: follow-cluster}
