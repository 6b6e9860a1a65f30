version: 1
description: Placements in a queue that sits at its maximum.
users: 1000
nodes: 1000
workers: [1, 2, 64]
# A popular user would sit at its limit, so under Zipf's law most attempts would be refused.
zipf: 0
fill: 0.98
# A few users hold much, so the even share moves as they start and stop asking.
spread: exponential
cap: 1.4
queues:
  root.queues: default
  root.default.capacity: 100
  # A higher MULP would fix the limit once 100/MULP users are active.
  root.default.minimum-user-limit-percent: 0
  root.default.user-settings.user-3.weight: 2
  root.default.user-settings.user-7.weight: 0.5
steps:
  - {name: place, weight: 99, do: [place]}
  - {name: toggle, weight: 1, do: [toggle-ask]}
