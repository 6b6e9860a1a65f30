package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Roster knows which of a leaf queue's running applications are worth a visit. An application that is not is
 * "parked", and walks skip it until it is "woken". There are two reasons to park an application: it asks for nothing,
 * or its user is over the user limit.
 *
 * <p>Say that a queue has 1,000 applications, of which 900 ask for nothing and 99 belong to users over their limit. A
 * stock walk may visit all 999 before it reaches the one that can be served. Here the first walk parks them. Later
 * walks make their opening visit (see {@link Walk}), and then go straight to that one.
 *
 * <p>The invariant is that a visit to a parked application would change nothing but the cache entry that
 * {@link SkippedVisits} writes in its place. Only a walk parks an application, and only for a reason that it reads
 * under this object's lock. A thread that ends such a reason first makes its change, and then takes the lock to wake
 * the application. So either the walk sees the change, or the wake-up comes after the parking. A rising limit needs no
 * wake-up, because every walk in the default partition compares its limit with the users that were found over it. It is
 * always safe to wake an application needlessly.
 *
 * <p>Callers may hold any of Hadoop's locks, so nothing here may wait for the lock of the scheduler, a queue or an
 * application.
 */
final class Roster implements UsersListener {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomScheduler.class);

  private final Installation installation;
  private final AbstractCSQueue leaf;
  private final RunningTotalsUsersManager users;
  private final RosterIndex index;
  private final SkippedVisits skipped;
  /**
   * This is set once Hadoop's order of applications may differ from the order of their ranks. It is never cleared, but
   * a refresh makes a new order and a new roster.
   */
  private volatile boolean hasGivenUp;

  Roster(Installation installation, AbstractCSQueue leaf, RunningTotalsUsersManager users) {
    this.installation = installation;
    this.leaf = leaf;
    this.users = users;
    index = new RosterIndex(installation.scheduler.getResourceCalculator());
    skipped = new SkippedVisits(leaf, users, installation.internals.limitCache);
  }

  synchronized boolean has(FiCaSchedulerApp attempt) {
    return index.of(attempt) != null;
  }

  synchronized void add(FiCaSchedulerApp attempt, Rank rank) {
    index.add(attempt, rank);
  }

  synchronized void remove(FiCaSchedulerApp attempt) {
    RosterEntry entry = index.of(attempt);
    if (entry != null) {
      index.remove(entry);
    }
  }

  /** Stops skipping in this queue, so that every walk is Hadoop's own until the next refresh. */
  synchronized void giveUp(String reason) {
    if (!hasGivenUp) {
      hasGivenUp = true;
      LOG.warn("Headroom leaves the walk of the queue {} stock until the next refresh: {}", leaf.getQueuePath(), reason);
    }
  }

  /**
   * Returns an iterator over those applications of a stock walk that are worth a visit. Where skipping is not safe, it
   * returns the stock iterator itself.
   */
  Iterator<FiCaSchedulerApp> walk(Iterator<FiCaSchedulerApp> stock, String partition) {
    boolean sharesAnAttempt =
        !installation.attemptsInTwoQueues.isEmpty() && installation.attemptsInTwoQueues.stream().anyMatch(this::has);
    if (partition == null || hasGivenUp || sharesAnAttempt || installation.recordings.coverThisWalk()) {
      return stock;
    }
    return new Walk(this, stock, partition);
  }

  /**
   * Returns an application's rank if a walk may begin to skip after visiting it, and otherwise null.
   *
   * <p>The visit must do two things for the whole queue. It must end the tests of the queue's maximum, which only an
   * application with no reservation does. It must also compute the user limit. That is not certain for a user that was
   * created in this version of the users manager, because the queue may still have cached the limit of an earlier user
   * of that name.
   */
  synchronized Rank rankIfSkippingMayFollow(FiCaSchedulerApp attempt) {
    RosterEntry entry = index.of(attempt);
    boolean doesBoth = entry != null
        && entry.belongsTo(leaf)
        && !hasReservation(attempt)
        && users.existedBeforeThisVersion(entry.owner.name);
    return doesBoth ? entry.rank : null;
  }

  /**
   * Returns the limits of a walk that is about to skip, or null if its scheduling mode is uncertain. It first wakes the
   * applications that are being recorded, and reconsiders the capped users that those limits may now admit.
   */
  synchronized Limits beginSearch(String partition) {
    Limits limits = Limits.ofWalk(installation.scheduler, leaf, users, partition);
    if (limits != null) {
      installation.recordings.applications().forEach(index::wake);
    }
    if (limits != null && limits.inDefaultPartition()) {
      index.reconsiderUnder(limits);
    }
    return limits;
  }

  /**
   * Returns the first entry that is worth a visit and ranks after {@code visited}, or null if there is none.
   *
   * <p>The search begins after {@code from}, which may be an earlier rank. The reason is that an application which the
   * walk has already visited may be its user's representative. It must be checked all the same, so that the user's next
   * capped application can take over.
   */
  synchronized RosterEntry search(Rank from, Rank visited, Limits limits) {
    RosterEntry entry = index.candidateAfter(from, limits);
    while (entry != null) {
      boolean isWorthAVisit = checkOrPark(entry, limits);
      if (isWorthAVisit && entry.rank.compareTo(visited) > 0) {
        break;
      }
      entry = index.candidateAfter(entry.rank, limits);
    }
    skipped.passed(limits, entry == null ? Rank.LAST : entry.rank);
    return entry;
  }

  /**
   * Reports whether an entry is worth a visit in this walk. It parks the entry if no visit can be useful until
   * something wakes it.
   */
  private boolean checkOrPark(RosterEntry entry, Limits limits) {
    FiCaSchedulerApp attempt = entry.application;
    User user = users.getUser(entry.owner.name);
    boolean needsVisit = needsVisit(entry, user);
    if (!needsVisit && attempt.getSchedulerKeys().isEmpty()) {
      index.move(entry, RosterEntry.State.IDLE);
      return false;
    }
    if (needsVisit || hasReservation(attempt)) {
      index.move(entry, RosterEntry.State.READY);
      return true;
    }
    if (limits.inDefaultPartition()) {
      if (index.capIfOverLimit(entry, user, limits)) {
        return false;
      }
      index.move(entry, RosterEntry.State.READY);
    }
    return attempt.hasPendingResourceRequest(limits.partition, limits.mode) && !limits.refuses(user, Resources.none());
  }

  /** Reports whether a visit would change some state even if it found nothing to allocate. */
  private boolean needsVisit(RosterEntry entry, User user) {
    return user == null
        || !entry.belongsTo(leaf)
        || !installation.internals.hasHeadroomOf(user, entry.application)
        || entry.application.isWaitingForAMContainer() // A visit rewrites its diagnostics.
        || installation.recordings.applications().contains(entry.application.getApplicationId());
  }

  private static boolean hasReservation(FiCaSchedulerApp attempt) {
    return !Resources.isNone(attempt.getCurrentReservation());
  }

  @Override
  public synchronized void asked(ApplicationId application) {
    index.wake(application);
  }

  @Override
  public synchronized void usageChanged(String user) {
    index.reconsider(user);
  }

  @Override
  public synchronized void forgotten(String user) {
    index.wakeAllOf(user);
  }

  @Override
  public synchronized void orderWillChange() {
    skipped.writeCacheEntries(index.all());
  }
}
