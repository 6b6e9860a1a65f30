version: 1
description: Steps whose cost the mend of a node's rank does not change.
users: 100
nodes: 100
steps:
  - {name: charge, do: allocate-or-release}
  - {name: choose, do: [best, get]}
