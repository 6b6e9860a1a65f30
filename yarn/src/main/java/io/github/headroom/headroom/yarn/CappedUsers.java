package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This set holds the users that a walk found over their limit in the default partition. The lock of the {@link Roster}
 * guards it.
 *
 * <p>Users of one weight share a limit, so each weight has its own set, sorted by usage. Say that three users of weight
 * 1 hold 11, 12 and 20 containers, and their limit rises from 10 to 12. The first two are removed, and the search stops
 * at the third, however many users hold more.
 */
final class CappedUsers {
  private final ResourceCalculator calculator;
  private final Map<Float, TreeSet<RosterUser>> byWeight = new HashMap<>();
  /** The dominant calculator compares shares of this total, so the sets stay sorted only while it does not change. */
  private Resource cluster = Resources.none();

  CappedUsers(ResourceCalculator calculator) {
    this.calculator = calculator;
  }

  void add(RosterUser owner, Resource usage, float weight) {
    if (owner.usage == null) {
      owner.usage = usage;
      owner.weight = weight;
      byWeight.computeIfAbsent(weight, unused -> new TreeSet<>(this::compare)).add(owner);
    }
  }

  void remove(RosterUser owner) {
    if (owner.usage != null) {
      TreeSet<RosterUser> peers = byWeight.get(owner.weight);
      peers.remove(owner);
      if (peers.isEmpty()) {
        byWeight.remove(owner.weight);
      }
      owner.usage = null;
    }
  }

  private List<RosterUser> removeAll() {
    List<RosterUser> all = new ArrayList<>();
    byWeight.values().forEach(all::addAll);
    byWeight.clear();
    all.forEach(owner -> owner.usage = null);
    return all;
  }

  /**
   * Removes and returns the users that may now be within their limit. If the cluster's size has changed, the sets may
   * be out of order, so it removes and returns every user.
   */
  List<RosterUser> removeWithin(Function<Float, Resource> limitOfWeight, Resource presentCluster) {
    if (!presentCluster.equals(cluster)) {
      cluster = presentCluster;
      return removeAll();
    }
    List<RosterUser> within = new ArrayList<>();
    byWeight.forEach((weight, peers) -> {
      Resource limit = limitOfWeight.apply(weight);
      for (RosterUser owner : peers) {
        if (calculator.compare(cluster, owner.usage, limit) > 0) {
          break;
        }
        within.add(owner);
      }
    });
    within.forEach(this::remove);
    return within;
  }

  /**
   * Reports whether usages can be sorted. They cannot while the cluster is empty, because shares of it are undefined.
   */
  boolean canOrder() {
    return !calculator.isAllInvalidDivisor(cluster);
  }

  private int compare(RosterUser a, RosterUser b) {
    int order = calculator.compare(cluster, a.usage, b.usage);
    return order != 0 ? order : a.name.compareTo(b.name);
  }
}
