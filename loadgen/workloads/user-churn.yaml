version: 1
description: In half of the steps a new user arrives and asks, or one leaves.
users: 1000
queues:
  root.queues: default
  root.default.capacity: 100
  # A higher MULP would fix the limit once 100/MULP users are active.
  root.default.minimum-user-limit-percent: 0
  root.default.user-settings.user-3.weight: 2
  root.default.user-settings.user-7.weight: 0.5
steps:
  - {name: churn, weight: 50, do: [arrive-or-leave, limit]}
  - {name: heartbeat, weight: 50, do: [limit, allocate-or-release]}
