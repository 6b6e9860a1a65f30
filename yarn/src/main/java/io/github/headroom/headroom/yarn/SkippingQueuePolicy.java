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
 * This policy gives a parent's children in Hadoop's order, but leaves out those that have nothing pending. Stock sorts
 * all the children for each container. This policy keeps them sorted, and moves only those whose {@link QueueWatch} has
 * reported a change.
 *
 * <p>It is safe to skip a child with nothing pending, because a visit to it would return at once. The visit would only
 * note the child's limit, and nothing reads that before a later visit finds a request there.
 */
final class SkippingQueuePolicy extends PriorityUtilizationQueueOrderingPolicy {
  private final Installation installation;
  private final boolean respectsPriority;
  /** A thread adds to this while it holds a queue's locks, so it must be able to do so without this object's lock. */
  private final Queue<Child> changed = new ConcurrentLinkedQueue<>();

  // This object's lock guards these two fields.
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

  SkippingQueuePolicy(Installation installation, PriorityUtilizationQueueOrderingPolicy stock) {
    super(respectsPriority(stock));
    this.installation = installation;
    respectsPriority = respectsPriority(stock);
    setQueues(stock.getQueues());
  }

  private static boolean respectsPriority(QueueOrderingPolicy stock) {
    return stock.getConfigName().equals(CapacitySchedulerConfiguration.QUEUE_PRIORITY_UTILIZATION_ORDERING_POLICY);
  }

  /**
   * Catches up with the parent's list of children, in which Hadoop adds and removes automatic queues without notice.
   * The caller must hold the parent's lock, and must call this before a new child has its first attempt.
   */
  synchronized void adoptChildren() {
    if (children.equals(getQueues())) {
      return;
    }
    children = new ArrayList<>(getQueues());
    orders.clear();
    for (int position = 0; position < children.size(); position++) {
      Child child = new Child(children, position, installation.internals.watches.on(children.get(position)));
      child.watch.reportTo(() -> changed.add(child));
    }
  }

  @Override
  public Iterator<CSQueue> getAssignmentIterator(String partition) {
    if (installation.recordings.coverThisWalk()) {
      return super.getAssignmentIterator(partition);
    }
    List<QueueRank> asking;
    boolean isHadoopsOrder;
    synchronized (this) {
      noteChanges();
      ChildOrder order = orders.computeIfAbsent(partition, label -> new ChildOrder(children, label, respectsPriority));
      asking = order.asking();
      // A child that adoptChildren has not yet seen is idle. But its kind may differ from its siblings' kinds, and so
      // change the result of Hadoop's sort.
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
