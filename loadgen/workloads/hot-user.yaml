version: 1
description: The heartbeat, with 90% of steps on one user.
users: 1000
hot: 0.9
queues:
  root.queues: default
  root.default.capacity: 100
  # A higher MULP would fix the limit once 100/MULP users are active.
  root.default.minimum-user-limit-percent: 0
  root.default.user-settings.user-3.weight: 2
  root.default.user-settings.user-7.weight: 0.5
steps:
  - {name: heartbeat, weight: 99, do: [limit, allocate-or-release]}
  - {name: toggle, weight: 1, do: [limit, toggle-ask]}
