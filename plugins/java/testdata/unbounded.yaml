# The planted fault "unbounded" answers these wrongly on purpose, so that its placements exceed every limit.
version: 1
departures:
  - name: unbounded
    why: Every user may be assigned, and every node looks empty.
    leave-out: [may-assign, get-node]
