package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.protocol.Queue;
import io.github.headroom.headroom.protocol.Setup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The users managers and the node tracker of one Open. */
public final class Components {
  private final List<StandInQueue> queues = new ArrayList<>();
  private final Nodes nodes;

  public Components(Setup setup, int resourceTypes, boolean forceRefresh) throws IOException {
    if (setup.getVirtualClock()) {
      throw new IllegalArgumentException("hadoop lacks virtual-time");
    }
    Amounts.declareTypes(resourceTypes);
    for (Queue queue : setup.getQueuesList()) {
      queues.add(new StandInQueue("queue" + queues.size(), new QueueSettings(queue), forceRefresh));
    }
    nodes = new Nodes(Amounts.read(setup.getMaxAllocation()), setup.getRegistrationWait());
  }

  public List<StandInQueue> queues() {
    return queues;
  }

  public Nodes nodes() {
    return nodes;
  }
}
