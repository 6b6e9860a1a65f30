version: 1
description: Ask may-assign while most users sit within one container of their limit.
users: 1000
# Everyone starts with the even share, and the workers add about one container
# a user, so the limit stays where the users are.
zipf: 0
fill: 1
spread: 0
containers: 16
largest: 1
queues:
  root.queues: default
  root.default.capacity: 100
  root.default.minimum-user-limit-percent: 0
steps:
  - {name: ask, weight: 79, do: [may-assign]}
  - {name: heartbeat, weight: 20, do: [may-assign, allocate-or-release]}
  - {name: toggle, weight: 1, do: [may-assign, toggle-ask]}
