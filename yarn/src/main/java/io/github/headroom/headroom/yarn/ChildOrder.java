package io.github.headroom.headroom.yarn;

import io.github.headroom.headroom.yarn.QueueRank.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/**
 * A ChildOrder keeps those children of a parent queue that have pending requests, in Hadoop's order for one partition.
 * The lock of its {@link SkippingQueuePolicy} guards it.
 */
final class ChildOrder {
  private final List<CSQueue> children;
  private final String partition;
  private final boolean respectsPriority;

  /** This holds each child's rank, at the child's position. A rank is out of date while its bit is set in changed. */
  private final QueueRank[] ranks;
  private final BitSet changed = new BitSet();
  private final int[] countOfKind = new int[Kind.values().length];
  private final List<QueueRank> asking = new ArrayList<>();

  ChildOrder(List<CSQueue> children, String partition, boolean respectsPriority) {
    this.children = children;
    this.partition = partition;
    this.respectsPriority = respectsPriority;
    ranks = new QueueRank[children.size()];
    changed.set(0, children.size());
  }

  void noteChange(int position) {
    changed.set(position);
  }

  /**
   * Returns the children that have pending requests, in order. The list is a copy, so a walk can follow it while other
   * threads change the order.
   */
  List<QueueRank> asking() {
    for (int position = changed.nextSetBit(0); position >= 0; position = changed.nextSetBit(position + 1)) {
      replace(position, new QueueRank(children.get(position), position, partition, respectsPriority));
    }
    changed.clear();
    return new ArrayList<>(asking);
  }

  private void replace(int position, QueueRank rank) {
    QueueRank old = ranks[position];
    if (old != null) {
      countOfKind[old.kind().ordinal()]--;
    }
    if (old != null && old.asks) {
      asking.remove(Collections.binarySearch(asking, old));
    }
    ranks[position] = rank;
    countOfKind[rank.kind().ordinal()]++;
    if (rank.asks) {
      // The rank is not in the list, so the search returns -1 minus the index at which it belongs.
      int found = Collections.binarySearch(asking, rank);
      asking.add(-1 - found, rank);
    }
  }

  /**
   * Reports whether Hadoop's sort would give this order. Some releases break a tie between two absolute amounts by
   * memory, and between an amount and a share by the share of the cluster. That can put a before b, b before c and c
   * before a, and the result then depends on every child, idle or not.
   */
  boolean isHadoops() {
    return !has(Kind.UNORDERED)
        && !(has(Kind.SHARE) && has(Kind.AMOUNT))
        && !(has(Kind.NO_GUARANTEE) && has(Kind.AMOUNT_WITHOUT_GUARANTEE));
  }

  private boolean has(Kind kind) {
    return countOfKind[kind.ordinal()] > 0;
  }
}
