package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.protocol.Node;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The Capacity Scheduler's node, which is live: whoever holds it sees it change. */
public final class TrackedNode extends FiCaSchedulerNode {
  /** A node that has registered with the ResourceManager, and that the scheduler may add. */
  public static final class Registration extends RMNodeImpl {
    private static final RMContext CONTEXT = new RMContextImpl();

    private final Node source;
    private final String rack;
    private final Resource allocated;
    private final Resource utilized;

    public Registration(NodeId id, Node node) {
      super(id, CONTEXT, node.getHost(), 0, 0, null, Amounts.read(node.getTotal()), "");
      source = node;
      rack = node.getRack();
      allocated = Amounts.read(node.getAllocated());
      utilized = Amounts.read(node.getUtilized());
    }

    @Override
    public String getRackName() {
      return rack;
    }
  }

  private final Node source;
  // Hadoop's record of utilization has no room for further resource types.
  private volatile Resource utilized;

  TrackedNode(Registration registration) {
    super(registration, false, labels(registration.source.getPartition()));
    source = registration.source;
    utilized = registration.utilized;
    deductUnallocatedResource(registration.allocated);
  }

  static Set<String> labels(String partition) {
    return partition.isEmpty() ? Set.of() : Set.of(partition);
  }

  public synchronized void setAllocated(Resource allocated) {
    deductUnallocatedResource(Resources.subtract(allocated, getAllocatedResource()));
  }

  public Resource getUtilized() {
    return utilized;
  }

  public void setUtilized(Resource now) {
    utilized = now;
  }

  public synchronized Node describe() {
    return source.toBuilder()
        .setPartition(getPartition())
        .setTotal(Amounts.write(getTotalResource()))
        .setAllocated(Amounts.write(getAllocatedResource()))
        .setUtilized(Amounts.write(utilized))
        .build();
  }
}
