version: 1
description: Both components, with four queues whose quotas follow the size of the cluster.
users: 1000
nodes: 1000
sample: 16
queues:
  resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
  minimum-user-limit-percent: 0.1
  user-limit-factor: 2
  root.queues: production,research
  root.production.capacity: 70
  root.production.queues: etl,reports
  root.production.etl.capacity: 60
  root.production.reports.capacity: 40
  root.research.capacity: 30
  root.research.queues: training,adhoc
  root.research.training.capacity: 50
  root.research.adhoc.capacity: 50
  # Here MULP decides, so the limit moves with the queue's capacity.
  root.research.adhoc.minimum-user-limit-percent: 2
steps:
  - {name: heartbeat, weight: 93.99, do: [limit, allocate-or-release, set-allocated]}
  - {name: place, weight: 5, do: [limit, best, max-allocation]}
  - {name: toggle, weight: 1, do: [limit, toggle-ask]}
  - {name: resize-cluster, weight: 0.01, do: [follow-cluster]}
