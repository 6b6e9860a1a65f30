package io.github.headroom.headroom.hadoop.adapter;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Changes a ClusterNodeTracker as the scheduler does. This object's monitor stands for the scheduler's write lock,
 * which readers of the tracker do not take.
 */
public final class Nodes {
  /** What the label manager, and not the tracker, knows of a partition. */
  private static final class Partition {
    final Set<NodeId> members = new HashSet<>();
    volatile Resource capacity = Resources.none();
  }

  private final ClusterNodeTracker<TrackedNode> tracker = new ClusterNodeTracker<>();
  private final Map<String, Partition> partitions = new ConcurrentHashMap<>();
  private final Map<String, NodeId> ids = new HashMap<>();

  Nodes(Resource maxAllocation, long registrationWaitNanos) {
    tracker.setConfiguredMaxAllocation(maxAllocation);
    tracker.setForceConfiguredMaxAllocation(registrationWaitNanos > 0);
    // Hadoop counts the wait from the start of the process.
    long age = System.currentTimeMillis() - ResourceManager.getClusterTimeStamp();
    tracker.setConfiguredMaxAllocationWaitTime(age + TimeUnit.NANOSECONDS.toMillis(registrationWaitNanos));
  }

  public ClusterNodeTracker<TrackedNode> tracker() {
    return tracker;
  }

  /** Returns the one NodeId of that name. No tape may be running. */
  public NodeId id(String name) {
    return ids.computeIfAbsent(name, key -> NodeId.newInstance(name, 0));
  }

  /**
   * Returns the node that a heartbeat changes. In Hadoop a heartbeat holds the scheduler's read lock, and so never
   * falls within a resize. Here only one that has met a resize pays for that.
   */
  public TrackedNode forHeartbeat(NodeId id) {
    TrackedNode node = tracker.getNode(id);
    if (node != null) {
      return node;
    }
    synchronized (this) {
      return tracker.getNode(id);
    }
  }

  public synchronized void add(TrackedNode.Registration registration) {
    TrackedNode node = new TrackedNode(registration);
    tracker.addNode(node);
    join(node);
  }

  public synchronized void remove(NodeId id) {
    leave(tracker.getNode(id));
    tracker.removeNode(id);
  }

  public synchronized void resize(NodeId id, Resource total) {
    TrackedNode node = tracker.getNode(id);
    Resource old = node.getTotalResource();
    if (!old.equals(total)) {
      Partition partition = partitions.get(node.getPartition());
      partition.capacity = Resources.addTo(Resources.subtract(partition.capacity, old), total);
      tracker.removeNode(id);
      node.updateTotalResource(total);
      tracker.addNode(node);
    }
  }

  public synchronized void relabel(NodeId id, String to) {
    TrackedNode node = tracker.getNode(id);
    String from = node.getPartition();
    if (!from.equals(to)) {
      leave(node);
      node.updateLabels(TrackedNode.labels(to));
      join(node);
      tracker.updateNodesPerPartition(from, partitions.get(from).members);
      tracker.updateNodesPerPartition(to, partitions.get(to).members);
    }
  }

  public Resource partitionCapacity(String name) {
    Partition partition = partitions.get(name);
    return partition == null ? Resources.none() : partition.capacity;
  }

  private void join(TrackedNode node) {
    Partition partition = partitions.computeIfAbsent(node.getPartition(), name -> new Partition());
    partition.members.add(node.getNodeID());
    partition.capacity = Resources.add(partition.capacity, node.getTotalResource());
  }

  private void leave(TrackedNode node) {
    Partition partition = partitions.get(node.getPartition());
    partition.members.remove(node.getNodeID());
    partition.capacity = Resources.subtract(partition.capacity, node.getTotalResource());
  }
}
