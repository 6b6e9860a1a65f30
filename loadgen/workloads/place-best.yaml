version: 1
description: Each placement takes one of the least allocated nodes, so workers collide.
users: 1000
nodes: 1000
workers: [1, 2, 64]
# A popular user would sit at its limit, so under Zipf's law most attempts would be refused.
zipf: 0
fill: 0.5
# A few users hold much, so the even share moves as they start and stop asking.
spread: exponential
cap: 1.4
sample: 16
queues:
  root.queues: default
  root.default.capacity: 100
  # A higher MULP would fix the limit once 100/MULP users are active.
  root.default.minimum-user-limit-percent: 0
  root.default.user-settings.user-3.weight: 2
  root.default.user-settings.user-7.weight: 0.5
steps:
  - {name: place, weight: 99, do: [place-best]}
  - {name: toggle, weight: 1, do: [toggle-ask]}
