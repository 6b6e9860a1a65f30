version: 1
description: 95% of steps only read a limit, which is where a cached one pays.
users: 1000
fill: 1
queues:
  root.queues: default
  root.default.capacity: 100
  # A higher MULP would fix the limit once 100/MULP users are active.
  root.default.minimum-user-limit-percent: 0
  root.default.user-settings.user-3.weight: 2
  root.default.user-settings.user-7.weight: 0.5
steps:
  - {name: read, weight: 95, do: [limit]}
  - {name: heartbeat, weight: 4.95, do: [limit, allocate-or-release]}
  - {name: toggle, weight: 0.05, do: [limit, toggle-ask]}
