package io.github.headroom.headroom.yarn;

import io.github.headroom.headroom.yarn.QueueRank.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Those children of a parent that ask, in Hadoop's order for one partition. Its {@link SkippingQueuePolicy} guards it. */
final class ChildOrder {
  private final List<CSQueue> children;
  private final String partition;
  private final boolean respectsPriority;

  /** Each child has a rank at its position, which is out of date while its bit in changed is set. */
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

  /** Returns a copy, which a walk can follow while other threads change the order. */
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
      int found = Collections.binarySearch(asking, rank); // it is not there, so this is -1 less its place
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
