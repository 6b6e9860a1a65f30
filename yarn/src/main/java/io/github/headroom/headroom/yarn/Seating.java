package io.github.headroom.headroom.yarn;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/**
 * The seats of a {@link Roster}, whose lock guards it, filed by their state so that a walk finds the next in a few steps.
 *
 * <p>A user is parked as a whole. If ann has 1,000 capped applications and releases a container, only the first becomes a
 * candidate, as her scout. A walk that finds her within her limit wakes it, which makes the second her scout, and so on.
 * A walk that finds her over it again withdraws the scout, and never meets the other 999.
 */
final class Seating {
  private final Map<FiCaSchedulerApp, Seat> seats = new HashMap<>();
  /** An application has at most one attempt that has not ended. */
  private final Map<ApplicationId, Seat> liveSeats = new HashMap<>();
  private final Map<String, Member> members = new HashMap<>();
  private final TreeMap<Rank, Seat> readyOrScouts = new TreeMap<>();
  private final TreeMap<Rank, Seat> readyOrCapped = new TreeMap<>();
  private final CappedUsers cappedUsers;

  Seating(ResourceCalculator calculator) {
    cappedUsers = new CappedUsers(calculator);
  }

  Collection<Seat> all() {
    return seats.values();
  }

  /** Returns null if the attempt has none. */
  Seat of(FiCaSchedulerApp attempt) {
    return seats.get(attempt);
  }

  void add(FiCaSchedulerApp attempt, Rank rank) {
    Seat seat = new Seat(attempt, members.computeIfAbsent(attempt.getUser(), Member::new), rank);
    seat.member.seats.add(seat);
    seats.put(attempt, seat);
    if (!seat.lingers) {
      liveSeats.put(attempt.getApplicationId(), seat);
    }
    move(seat, Seat.State.READY);
  }

  void remove(Seat seat) {
    move(seat, Seat.State.GONE);
    seats.remove(seat.application);
    liveSeats.remove(seat.application.getApplicationId(), seat);
    seat.member.seats.remove(seat);
    if (seat.member.seats.isEmpty()) {
      cappedUsers.remove(seat.member);
      members.remove(seat.member.name);
    }
  }

  /** Returns the first seat after a rank that a walk must consider, or null. */
  Seat candidateAfter(Rank rank, Limits limits) {
    Map.Entry<Rank, Seat> next = (limits.inDefaultPartition() ? readyOrScouts : readyOrCapped).higherEntry(rank);
    return next == null ? null : next.getValue();
  }

  /** Parks a seat and its user if that is over its limit in the default partition, and reports whether it did. */
  boolean capIfOverLimit(Seat seat, User user, Limits limits) {
    Resource usage = user.getUsed();
    if (!cappedUsers.canOrder() || !limits.exceeds(usage, limits.base.ofWeight(user.getWeight()))) {
      return false;
    }
    cappedUsers.add(seat.member, usage, user.getWeight());
    move(seat, Seat.State.CAPPED);
    chooseScout(seat.member);
    return true;
  }

  /** Gives a scout to each capped user that may be within these limits of the default partition. */
  void reconsiderUnder(Limits limits) {
    cappedUsers.removeWithin(limits.base::ofWeight, limits.cluster).forEach(this::chooseScout);
  }

  void reconsider(String user) {
    Member member = members.get(user);
    if (member != null) {
      cappedUsers.remove(member);
      chooseScout(member);
    }
  }

  void wake(ApplicationId application) {
    Seat seat = liveSeats.get(application);
    if (seat != null) {
      move(seat, Seat.State.READY);
    }
  }

  void wakeAllOf(String user) {
    Member member = members.get(user);
    if (member != null) {
      cappedUsers.remove(member);
      member.seats.forEach(seat -> move(seat, Seat.State.READY));
    }
  }

  /** This is the only place where a seat changes its state, and with it the collections that hold it. */
  void move(Seat seat, Seat.State to) {
    Seat.State from = seat.state;
    if (from == to) {
      return;
    }
    seat.state = to;
    if (from == Seat.State.READY) {
      readyOrScouts.remove(seat.rank);
    } else if (from == Seat.State.CAPPED) {
      seat.member.capped.remove(seat.rank);
    }
    if (to == Seat.State.CAPPED) {
      seat.member.capped.put(seat.rank, seat);
    }
    chooseScout(seat.member); // first, since the seat may have been listed as the scout
    if (to == Seat.State.READY) {
      readyOrScouts.put(seat.rank, seat);
    }
    if (from.mayAsk() && !to.mayAsk()) {
      readyOrCapped.remove(seat.rank);
    } else if (to.mayAsk() && !from.mayAsk()) {
      readyOrCapped.put(seat.rank, seat);
    }
  }

  private void chooseScout(Member member) {
    boolean needsNone = member.isKnownToBeOverLimit() || member.capped.isEmpty();
    Seat scout = needsNone ? null : member.capped.firstEntry().getValue();
    if (scout == member.scout) {
      return;
    }
    if (member.scout != null) {
      readyOrScouts.remove(member.scout.rank);
    }
    member.scout = scout;
    if (scout != null) {
      readyOrScouts.put(scout.rank, scout);
    }
  }
}
