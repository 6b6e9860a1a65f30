package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.sdk.Calculator;
import io.github.headroom.headroom.sdk.Decision;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.Rule;
import io.github.headroom.headroom.sdk.User;
import io.github.headroom.headroom.sdk.internal.wire.Wire;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Finds the worst excess over a cap, a queue's maximum or a node's size.
 *
 * <p>It counts a container from just after its grant until just before its release. So it never counts more than is
 * really held, and an excess that it reports did happen. Its monitor guards all of its counts but the nodes'.
 */
final class ExcessWatch {
  private long grantsAboveCap;
  private Resource beyondQueue = Resource.ZERO;
  private Resource beyondNode = Resource.ZERO;

  QueueHalf of(QueueHalf queue, Queue settings, List<User> users) {
    return new WatchedQueue(queue, settings, users);
  }

  NodeHalf of(NodeHalf nodes, NodeTracker tracker) {
    return new WatchedNodes(nodes, Tally.ofEach(tracker));
  }

  synchronized void report(Measurement.Builder measurement) {
    measurement
        .setGrantsAboveCap(grantsAboveCap)
        .setBeyondQueue(Wire.write(beyondQueue))
        .setBeyondNode(Wire.write(beyondNode));
  }

  /**
   * Returns a base that no state of the queue can exceed: the cap, rounded up. The dominant calculator goes by the
   * cap's largest share, so any resource may reach that share.
   */
  private static Resource ceiling(Queue queue, Rule rule) {
    Resource cap = rule.cap(Mode.RESPECT_EXCLUSIVITY);
    if (queue.calculator() == Calculator.DOMINANT) {
      Resource total = queue.partition(Queue.DEFAULT_PARTITION).total();
      double share = IntStream.range(0, Resource.DIMENSIONS)
          .filter(i -> total.at(i) > 0)
          .mapToDouble(i -> (double) cap.at(i) / total.at(i))
          .reduce(0, Math::max);
      IntToLongFunction atShare = i -> (long) (share * total.at(i) + 1e-6);
      Resource atLargestShare = new Resource(
          atShare.applyAsLong(0), atShare.applyAsLong(1), atShare.applyAsLong(2), atShare.applyAsLong(3));
      return cap.most(atLargestShare).roundUp(queue.minAllocation());
    }
    return cap.roundUp(queue.minAllocation());
  }

  private static final class Holder {
    Resource used = Resource.ZERO;
    final Map<Resource, Integer> containersBySize = new HashMap<>();
  }

  private final class WatchedQueue implements QueueHalf {
    private final QueueHalf queue;
    private final Queue settings;
    private final Rule rule;
    private final Resource ceiling;
    private final Resource maximum;
    private final Map<String, Holder> holders = new HashMap<>();
    private Resource used = Resource.ZERO;

    WatchedQueue(QueueHalf queue, Queue settings, List<User> users) {
      this.queue = queue;
      this.settings = settings;
      rule = settings.rule(Queue.DEFAULT_PARTITION);
      ceiling = ceiling(settings, rule);
      maximum = settings.maximum(Queue.DEFAULT_PARTITION, Mode.RESPECT_EXCLUSIVITY);
      users.forEach(user -> add(user.name(), user.used().getOrDefault(Queue.DEFAULT_PARTITION, Resource.ZERO)));
    }

    private Holder add(String user, Resource amount) {
      Holder holder = holders.computeIfAbsent(user, name -> new Holder());
      holder.used = holder.used.plus(amount);
      used = used.plus(amount);
      return holder;
    }

    @Override
    public Decision tryAllocate(String user, Resource amount) {
      Decision decision = queue.tryAllocate(user, amount);
      if (decision == Decision.GRANTED) {
        synchronized (ExcessWatch.this) {
          Holder holder = add(user, amount);
          holder.containersBySize.merge(amount, 1, Integer::sum);
          beyondQueue = beyondQueue.most(used.minus(maximum));
          grantsAboveCap += wasAboveCap(user, holder) ? 1 : 0;
        }
      }
      return decision;
    }

    /**
     * Reports whether the user was above its cap before its latest grant. Grants may be counted in a different order
     * from that in which they were made, so it tries each size of container as the latest.
     */
    private boolean wasAboveCap(String user, Holder holder) {
      Resource limit = rule.limit(ceiling, settings.weight(user));
      return holder.containersBySize.entrySet().stream()
          .filter(size -> size.getValue() > 0)
          .noneMatch(size -> rule.admits(holder.used.minus(size.getKey()), limit));
    }

    @Override
    public void release(String user, Resource amount) {
      synchronized (ExcessWatch.this) {
        add(user, Resource.ZERO.minus(amount)).containersBySize.merge(amount, -1, Integer::sum);
      }
      queue.release(user, amount);
    }
  }

  /**
   * This watches the nodes. It passes over a node that the tracker did not list, because the harness's audit reports
   * that.
   */
  private final class WatchedNodes implements NodeHalf {
    private final NodeHalf nodes;
    private final Map<String, Tally> tallies;

    WatchedNodes(NodeHalf nodes, Map<String, Tally> tallies) {
      this.nodes = nodes;
      this.tallies = tallies;
    }

    @Override
    public boolean tryPlace(String node, Resource amount) {
      boolean placed = nodes.tryPlace(node, amount);
      Tally tally = tallies.get(node);
      if (placed && tally != null) {
        Resource allocated = tally.add(amount);
        if (!allocated.fits(tally.total)) {
          synchronized (ExcessWatch.this) {
            beyondNode = beyondNode.most(allocated.minus(tally.total));
          }
        }
      }
      return placed;
    }

    @Override
    public void vacate(String node, Resource amount) {
      Tally tally = tallies.get(node);
      if (tally != null) {
        tally.add(Resource.ZERO.minus(amount));
      }
      nodes.vacate(node, amount);
    }
  }
}
