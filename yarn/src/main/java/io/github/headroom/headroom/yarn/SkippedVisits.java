package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;

/**
 * Every visit to an application leaves an entry in the queue's {@link LimitCache}. This class writes the entries of the
 * visits that were skipped, where they could matter. The lock of the {@link Roster} guards it.
 *
 * <p>An entry only repeats what the queue would work out again, unless Hadoop forgets the user. Say that ann holds 11
 * containers against a limit of 10, and a walk refuses her. Hadoop forgets her when an attempt ends and keeps its
 * containers, or when it miscounts an application that max-parallel-apps holds back. If she then submits again, she
 * holds nothing by Hadoop's count, but the entry still refuses her.
 *
 * <p>So this class notes how far the walks have come in the present version of the users manager. It writes their
 * entries just before the queue's order changes, because the order always changes before a user is forgotten. Nearly
 * always an allocation or a release ends the version first, and nothing is written.
 */
final class SkippedVisits {
  private final CSQueue leaf;
  private final RunningTotalsUsersManager users;
  private final LimitCache cache;
  /** This has one element for each partition and scheduling mode that was walked. */
  private final List<Progress> walks = new ArrayList<>();

  private static final class Progress {
    final Limits limits;
    /** The walks have passed every application before this rank. */
    Rank end;

    Progress(Limits limits, Rank end) {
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
    for (Progress walk : walks) {
      if (walk.limits.base == limits.base) {
        walk.end = end.compareTo(walk.end) > 0 ? end : walk.end;
        return;
      }
    }
    dropOutdated();
    walks.add(new Progress(limits, end));
  }

  /** Writes the cache entries that the skipped visits of the present version would have left. */
  void writeCacheEntries(Collection<RosterEntry> entries) {
    dropOutdated();
    for (Progress walk : walks) {
      LimitCache.Entries cached = cache.of(leaf, walk.limits.partition, walk.limits.mode);
      // Another thread may have begun a new version, whose entries must not get an old refusal.
      if (users.isCurrent(walk.limits.base)) {
        entries.stream()
            .filter(entry -> entry.belongsTo(leaf) && entry.rank.compareTo(walk.end) < 0)
            .forEach(entry -> visit(entry, walk.limits, cached));
      }
    }
    walks.clear();
  }

  private void dropOutdated() {
    walks.removeIf(walk -> !users.isCurrent(walk.limits.base));
  }

  /**
   * Writes the cache entry of one visit. If Hadoop has no such user there is nothing to write, because the application
   * was then not skipped.
   */
  private void visit(RosterEntry entry, Limits limits, LimitCache.Entries cached) {
    User user = users.getUser(entry.owner.name);
    if (user != null) {
      Resource reservation = entry.application.getCurrentReservation();
      Resource limit = limits.base.ofWeight(user.getWeight());
      cached.noteVisit(entry.owner.name, limit, reservation, limits.refuses(user, reservation));
    }
  }
}
