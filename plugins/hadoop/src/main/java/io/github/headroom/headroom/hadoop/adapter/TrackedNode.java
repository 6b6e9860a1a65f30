package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeState;
import io.github.headroom.headroom.sdk.Resource;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** This is the Capacity Scheduler's own node. It is no snapshot: whoever holds it sees it change. */
final class TrackedNode extends FiCaSchedulerNode implements Node {
  /** A Registration is a node that has registered with the ResourceManager, and that the scheduler may add. */
  static final class Registration extends RMNodeImpl {
    private static final RMContext CONTEXT = new RMContextImpl();

    private final NodeState source;
    private final org.apache.hadoop.yarn.api.records.Resource allocated;

    Registration(NodeId id, NodeState node) {
      super(id, CONTEXT, node.host(), 0, 0, null, Amounts.toHadoop(node.total()), "");
      source = node;
      allocated = Amounts.toHadoop(node.allocated());
    }

    @Override
    public String getRackName() {
      return source.rack();
    }
  }

  private final NodeState source;
  // Hadoop's record of utilization has no room for further resource types.
  private volatile Resource utilized;

  TrackedNode(Registration registration) {
    super(registration, false, labels(registration.source.partition()));
    source = registration.source;
    utilized = source.utilized();
    deductUnallocatedResource(registration.allocated);
  }

  static Set<String> labels(String partition) {
    return partition.isEmpty() ? Set.of() : Set.of(partition);
  }

  synchronized void setAllocated(org.apache.hadoop.yarn.api.records.Resource allocated) {
    deductUnallocatedResource(Resources.subtract(allocated, getAllocatedResource()));
  }

  synchronized boolean tryPlace(org.apache.hadoop.yarn.api.records.Resource amount) {
    boolean fits = Resources.fitsIn(amount, getUnallocatedResource());
    if (fits) {
      deductUnallocatedResource(amount);
    }
    return fits;
  }

  /** Changes the node's amounts directly, because Hadoop's own method of releasing needs a container. */
  synchronized void vacate(org.apache.hadoop.yarn.api.records.Resource amount) {
    Resources.addTo(getUnallocatedResource(), amount);
    Resources.subtractFrom(getAllocatedResource(), amount);
  }

  void setUtilized(Resource now) {
    utilized = now;
  }

  @Override
  public String id() {
    return source.id();
  }

  @Override
  public String host() {
    return source.host();
  }

  @Override
  public String rack() {
    return getRackName();
  }

  @Override
  public String partition() {
    return getPartition();
  }

  @Override
  public Resource total() {
    return Amounts.fromHadoop(getTotalResource());
  }

  @Override
  public Resource allocated() {
    return Amounts.fromHadoop(getAllocatedResource());
  }

  @Override
  public Resource utilized() {
    return utilized;
  }

  @Override
  public float overcommit() {
    return source.overcommit();
  }

  @Override
  public synchronized NodeState snapshot() {
    return Node.super.snapshot();
  }
}
