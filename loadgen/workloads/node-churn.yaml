version: 1
description: Nodes join, leave, and change size and label, between heartbeats.
nodes: 10000
sample: 16
steps:
  - {name: heartbeat, weight: 50, do: [set-allocated, set-utilized]}
  - {name: join-or-leave, weight: 25, do: [add-or-remove, capacity]}
  - {name: resize, weight: 10, do: [resize, max-allocation]}
  - {name: relabel, weight: 5, do: [relabel]}
  - {name: get, weight: 10, do: [get, count-rack]}
