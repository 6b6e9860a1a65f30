package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.PriorityUtilizationQueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;

/**
 * Hadoop's order of a parent's children, without those that have nothing pending. Stock sorts them all for each
 * container. This keeps the order, and moves only those whose {@link QueueWatch} has reported a change.
 *
 * <p>A child with nothing pending would return at once. It would only note its limit, which nothing reads before the
 * visit that finds it a request.
 */
final class SkippingQueuePolicy extends PriorityUtilizationQueueOrderingPolicy {
  private final Site site;
  private final boolean respectsPriority;
  /** A writer adds to this while it holds a queue's locks, so it must not wait for this object's. */
  private final Queue<Child> changed = new ConcurrentLinkedQueue<>();

  // This object's lock guards these two.
  private List<CSQueue> children = Collections.emptyList();
  private final Map<String, ChildOrder> orders = new HashMap<>();

  private static final class Child {
    final List<CSQueue> siblings;
    final int position;
    final QueueWatch watch;

    Child(List<CSQueue> siblings, int position, QueueWatch watch) {
      this.siblings = siblings;
      this.position = position;
      this.watch = watch;
    }
  }

  SkippingQueuePolicy(Site site, PriorityUtilizationQueueOrderingPolicy stock) {
    super(respectsPriority(stock));
    this.site = site;
    respectsPriority = respectsPriority(stock);
    setQueues(stock.getQueues());
  }

  private static boolean respectsPriority(QueueOrderingPolicy stock) {
    return stock.getConfigName().equals(CapacitySchedulerConfiguration.QUEUE_PRIORITY_UTILIZATION_ORDERING_POLICY);
  }

  /**
   * Catches up with the parent's list, in which Hadoop adds and removes automatic queues without saying so. The caller
   * holds the parent's lock, and calls this before a new child has its first attempt.
   */
  synchronized void adoptChildren() {
    if (children.equals(getQueues())) {
      return;
    }
    children = new ArrayList<>(getQueues());
    orders.clear();
    for (int position = 0; position < children.size(); position++) {
      Child child = new Child(children, position, site.internals.watches.on(children.get(position)));
      child.watch.reportTo(() -> changed.add(child));
    }
  }

  @Override
  public Iterator<CSQueue> getAssignmentIterator(String partition) {
    if (site.recordings.coverThisWalk()) {
      return super.getAssignmentIterator(partition);
    }
    List<QueueRank> asking;
    boolean isHadoopsOrder;
    synchronized (this) {
      noteChanges();
      ChildOrder order = orders.computeIfAbsent(partition, label -> new ChildOrder(children, label, respectsPriority));
      asking = order.asking();
      // A child that has yet to be adopted is idle, but may be of another kind.
      isHadoopsOrder = order.isHadoops() && getQueues().size() <= children.size();
    }
    if (isHadoopsOrder || asking.size() < 2) {
      return queuesOf(asking.iterator());
    }
    List<CSQueue> sorted = new ArrayList<>();
    super.getAssignmentIterator(partition).forEachRemaining(sorted::add);
    sorted.retainAll(asking.stream().map(rank -> rank.queue).collect(Collectors.toSet()));
    return sorted.iterator();
  }

  private void noteChanges() {
    for (Child child = changed.poll(); child != null; child = changed.poll()) {
      child.watch.rearm();
      if (child.siblings == children) {
        for (ChildOrder order : orders.values()) {
          order.noteChange(child.position);
        }
      }
    }
  }

  private static Iterator<CSQueue> queuesOf(Iterator<QueueRank> ranks) {
    return new Iterator<CSQueue>() {
      @Override
      public boolean hasNext() {
        return ranks.hasNext();
      }

      @Override
      public CSQueue next() {
        return ranks.next().queue;
      }
    };
  }
}
