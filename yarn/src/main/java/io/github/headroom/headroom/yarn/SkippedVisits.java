package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;

/**
 * Makes up for the one trace that every visit leaves: an entry in the queue's {@link LimitCache}.
 *
 * <p>An entry only repeats what the queue would work out again, unless Hadoop forgets the user. Say that ann holds 11
 * containers against a limit of 10, and a walk refuses her. Hadoop forgets her when an attempt ends and keeps its
 * containers, or when it miscounts an application that max-parallel-apps holds back. If she then submits again, she holds
 * nothing by its count, but the entry still refuses her.
 *
 * <p>So this notes how far the walks of the present version have come, and writes their entries before the queue's order
 * changes, as it does before any user is forgotten. Nearly always an allocation or a release ends the version first, and
 * nothing is written. The lock of the {@link Roster} guards it.
 */
final class SkippedVisits {
  private final CSQueue leaf;
  private final RunningTotalsUsersManager users;
  private final LimitCache cache;
  /** It has one for each partition and mode that was walked. */
  private final List<Reach> reaches = new ArrayList<>();

  private static final class Reach {
    final Limits limits;
    /** Every application before this was passed. */
    Rank end;

    Reach(Limits limits, Rank end) {
      this.limits = limits;
      this.end = end;
    }
  }

  SkippedVisits(CSQueue leaf, RunningTotalsUsersManager users, LimitCache cache) {
    this.leaf = leaf;
    this.users = users;
    this.cache = cache;
  }

  /** Notes that a walk has passed every application before a rank. */
  void passed(Limits limits, Rank end) {
    for (Reach reach : reaches) {
      if (reach.limits.base == limits.base) {
        reach.end = end.compareTo(reach.end) > 0 ? end : reach.end;
        return;
      }
    }
    dropOutdated();
    reaches.add(new Reach(limits, end));
  }

  void makeUp(Collection<Seat> seats) {
    dropOutdated();
    for (Reach reach : reaches) {
      LimitCache.Entries entries = cache.of(leaf, reach.limits.partition, reach.limits.mode);
      // Another thread may have begun a new version, whose entries must not get an old refusal.
      if (users.isCurrent(reach.limits.base)) {
        seats.stream()
            .filter(seat -> seat.belongsTo(leaf) && seat.rank.compareTo(reach.end) < 0)
            .forEach(seat -> visit(seat, reach.limits, entries));
      }
    }
    reaches.clear();
  }

  private void dropOutdated() {
    reaches.removeIf(reach -> !users.isCurrent(reach.limits.base));
  }

  /** An application without a user is never skipped. */
  private void visit(Seat seat, Limits limits, LimitCache.Entries entries) {
    User user = users.getUser(seat.member.name);
    if (user != null) {
      Resource reservation = seat.application.getCurrentReservation();
      Resource limit = limits.base.ofWeight(user.getWeight());
      entries.noteVisit(seat.member.name, limit, reservation, limits.refuses(user, reservation));
    }
  }
}
