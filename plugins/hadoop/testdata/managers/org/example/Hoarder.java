package org.example;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** Has two planted faults: it never stops its thread, and it keeps the name of every user that has left. */
public class Hoarder extends UsersManager {
  private final Set<String> departed = new HashSet<>();

  public Hoarder(QueueMetrics metrics, AbstractLeafQueue queue, RMNodeLabelsManager labels, ResourceCalculator unit) {
    super(metrics, queue, labels, unit);
    new Thread(Hoarder::idle, "refresher").start();
  }

  private static void idle() {
    while (true) {
      LockSupport.park();
    }
  }

  @Override
  public void removeUser(String name) {
    departed.add(name);
    super.removeUser(name);
  }
}
