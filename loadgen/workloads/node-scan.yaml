version: 1
description: Lookups, filters and sorted views while nodes change.
nodes: 10000
sample: 8
steps:
  - {name: heartbeat, weight: 60, do: [set-allocated, set-utilized]}
  - {name: get, weight: 20, do: [get]}
  - {name: host, weight: 10, do: [lookup-host]}
  - {name: rack, weight: 4.48, do: [lookup-rack]}
  - {name: best, weight: 5, do: [best]}
  - {name: filter, weight: 0.4, do: [filter]}
  - {name: iterate, weight: 0.1, do: [iterate]}
  - {name: sorted, weight: 0.02, do: [sorted]}
