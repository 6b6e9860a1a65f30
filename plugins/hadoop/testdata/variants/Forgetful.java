import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** This scheduler has a planted fault: it ignores its 50th heartbeat. */
public class Forgetful extends CapacityScheduler {
  private int heartbeats;

  @Override
  protected void nodeUpdate(RMNode node) {
    if (++heartbeats != 50) {
      super.nodeUpdate(node);
    }
  }
}
