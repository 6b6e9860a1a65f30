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
 * Knows which of a leaf queue's running applications are worth a visit.
 *
 * <p>The invariant is that a visit to a parked application would change nothing but what {@link SkippedVisits} makes up
 * for. Only a walk parks, and only for a reason that it reads under this object's lock. Whoever ends such a reason does
 * so first, and then takes the lock to wake. So either the walk sees the change, or the wake-up comes after the parking.
 * A rising limit needs no message, because every walk compares its limit with the capped users. Waking too much is always
 * safe.
 *
 * <p>Callers hold any of Hadoop's locks, so nothing here may wait for the scheduler, a queue or an application.
 */
final class Roster implements UsersListener {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomScheduler.class);

  private final Site site;
  private final AbstractCSQueue leaf;
  private final RunningTotalsUsersManager users;
  private final Seating seating;
  private final SkippedVisits skipped;
  /** It is set once Hadoop's order may no longer be that of the ranks. A refresh makes a new order and a new roster. */
  private volatile boolean hasGivenUp;

  Roster(Site site, AbstractCSQueue leaf, RunningTotalsUsersManager users) {
    this.site = site;
    this.leaf = leaf;
    this.users = users;
    seating = new Seating(site.scheduler.getResourceCalculator());
    skipped = new SkippedVisits(leaf, users, site.internals.limitCache);
  }

  synchronized boolean has(FiCaSchedulerApp attempt) {
    return seating.of(attempt) != null;
  }

  synchronized void add(FiCaSchedulerApp attempt, Rank rank) {
    seating.add(attempt, rank);
  }

  synchronized void remove(FiCaSchedulerApp attempt) {
    Seat seat = seating.of(attempt);
    if (seat != null) {
      seating.remove(seat);
    }
  }

  /** From now on every walk is Hadoop's own. */
  synchronized void giveUp(String reason) {
    if (!hasGivenUp) {
      hasGivenUp = true;
      LOG.warn("Headroom leaves the walk of the queue {} stock until the next refresh: {}", leaf.getQueuePath(), reason);
    }
  }

  /** Returns the part of a stock walk that matters. */
  Iterator<FiCaSchedulerApp> walk(Iterator<FiCaSchedulerApp> stock, String partition) {
    boolean holdsAStray = !site.strays.isEmpty() && site.strays.stream().anyMatch(this::has);
    if (partition == null || hasGivenUp || holdsAStray || site.recordings.coverThisWalk()) {
      return stock;
    }
    return new Walk(this, stock, partition);
  }

  /**
   * Returns the rank of an application if a visit to it ends the tests of the queue's maximum and computes the limit,
   * or else null. A user that is new in this version may still have the cached limit of one that Hadoop forgot.
   */
  synchronized Rank rankIfItTestsTheQueue(FiCaSchedulerApp attempt) {
    Seat seat = seating.of(attempt);
    boolean tests = seat != null
        && seat.belongsTo(leaf)
        && !hasReservation(attempt)
        && users.existedBeforeThisVersion(seat.member.name);
    return tests ? seat.rank : null;
  }

  /** Wakes those whom a walk may serve, and returns its limits. It returns null if those cannot be told. */
  synchronized Limits beginSearch(String partition) {
    Limits limits = Limits.ofWalk(site.scheduler, leaf, users, partition);
    if (limits != null) {
      site.recordings.applications().forEach(seating::wake);
    }
    if (limits != null && limits.inDefaultPartition()) {
      seating.reconsiderUnder(limits);
    }
    return limits;
  }

  /**
   * Returns the first seat after those visited that is worth a visit, or null. It searches from an earlier rank if it
   * is given one, because a scout that the walk has visited must still make way for the next.
   */
  synchronized Seat search(Rank from, Rank visited, Limits limits) {
    Seat seat = seating.candidateAfter(from, limits);
    while (seat != null && !(screen(seat, limits) && seat.rank.compareTo(visited) > 0)) {
      seat = seating.candidateAfter(seat.rank, limits);
    }
    skipped.passed(limits, seat == null ? Rank.LAST : seat.rank);
    return seat;
  }

  /** Reports whether a seat is worth a visit, and parks one that will stay worthless until it is woken. */
  private boolean screen(Seat seat, Limits limits) {
    FiCaSchedulerApp attempt = seat.application;
    User user = users.getUser(seat.member.name);
    boolean isOwedVisit = isOwedVisit(seat, user);
    if (!isOwedVisit && attempt.getSchedulerKeys().isEmpty()) {
      seating.move(seat, Seat.State.IDLE);
      return false;
    }
    if (isOwedVisit || hasReservation(attempt)) {
      seating.move(seat, Seat.State.READY);
      return true;
    }
    if (limits.inDefaultPartition()) {
      if (seating.capIfOverLimit(seat, user, limits)) {
        return false;
      }
      seating.move(seat, Seat.State.READY);
    }
    return attempt.hasPendingResourceRequest(limits.partition, limits.mode) && !limits.refuses(user, Resources.none());
  }

  /** Reports whether a visit would leave a trace even if it found nothing to allocate. */
  private boolean isOwedVisit(Seat seat, User user) {
    return user == null
        || !seat.belongsTo(leaf)
        || !site.internals.hasHeadroomOf(user, seat.application)
        || seat.application.isWaitingForAMContainer() // a visit rewrites its diagnostics
        || site.recordings.applications().contains(seat.application.getApplicationId());
  }

  private static boolean hasReservation(FiCaSchedulerApp attempt) {
    return !Resources.isNone(attempt.getCurrentReservation());
  }

  @Override
  public synchronized void asked(ApplicationId application) {
    seating.wake(application);
  }

  @Override
  public synchronized void usageChanged(String user) {
    seating.reconsider(user);
  }

  @Override
  public synchronized void forgotten(String user) {
    seating.wakeAllOf(user);
  }

  @Override
  public synchronized void orderWillChange() {
    skipped.makeUp(seating.all());
  }
}
