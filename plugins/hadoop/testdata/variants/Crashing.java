import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** This scheduler fails at its first heartbeat. */
public class Crashing extends CapacityScheduler {
  @Override
  protected void nodeUpdate(RMNode node) {
    throw new IllegalStateException("planted");
  }
}
