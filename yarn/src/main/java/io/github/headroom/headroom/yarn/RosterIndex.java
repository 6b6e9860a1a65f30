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
 * A RosterIndex files the entries of a {@link Roster} by their state, so that a walk finds its next candidate with one
 * search of a tree. The roster's lock guards it.
 *
 * <p>A user is parked as a whole. Say that ann has 1,000 capped applications and releases a container. Only the first
 * of them becomes a candidate, as her "representative". A walk that finds her within her limit wakes that application,
 * which makes the second her representative, and so on. A walk that finds her still over her limit withdraws the
 * representative, and never meets the other 999.
 */
final class RosterIndex {
  private final Map<FiCaSchedulerApp, RosterEntry> entries = new HashMap<>();
  /** This has the entry of each application's attempt that has not ended. An application has at most one. */
  private final Map<ApplicationId, RosterEntry> liveEntries = new HashMap<>();
  private final Map<String, RosterUser> owners = new HashMap<>();
  /** These are the candidates for a walk in the default partition: the ready entries and the representatives. */
  private final TreeMap<Rank, RosterEntry> defaultCandidates = new TreeMap<>();
  /** These are the candidates for a walk in any other partition: the ready entries and the capped ones. */
  private final TreeMap<Rank, RosterEntry> labelledCandidates = new TreeMap<>();
  private final CappedUsers cappedUsers;

  RosterIndex(ResourceCalculator calculator) {
    cappedUsers = new CappedUsers(calculator);
  }

  Collection<RosterEntry> all() {
    return entries.values();
  }

  /** Returns an attempt's entry, or null if it has none. */
  RosterEntry of(FiCaSchedulerApp attempt) {
    return entries.get(attempt);
  }

  void add(FiCaSchedulerApp attempt, Rank rank) {
    RosterEntry entry = new RosterEntry(attempt, owners.computeIfAbsent(attempt.getUser(), RosterUser::new), rank);
    entry.owner.entries.add(entry);
    entries.put(attempt, entry);
    if (!entry.hadEnded) {
      liveEntries.put(attempt.getApplicationId(), entry);
    }
    move(entry, RosterEntry.State.READY);
  }

  void remove(RosterEntry entry) {
    move(entry, RosterEntry.State.GONE);
    entries.remove(entry.application);
    liveEntries.remove(entry.application.getApplicationId(), entry);
    entry.owner.entries.remove(entry);
    if (entry.owner.entries.isEmpty()) {
      cappedUsers.remove(entry.owner);
      owners.remove(entry.owner.name);
    }
  }

  /** Returns the first entry after a rank that a walk must consider, or null if there is none. */
  RosterEntry candidateAfter(Rank rank, Limits limits) {
    TreeMap<Rank, RosterEntry> candidates = limits.inDefaultPartition() ? defaultCandidates : labelledCandidates;
    Map.Entry<Rank, RosterEntry> next = candidates.higherEntry(rank);
    return next == null ? null : next.getValue();
  }

  /** Parks an entry and its user if the user is over its limit in the default partition, and reports whether it did. */
  boolean capIfOverLimit(RosterEntry entry, User user, Limits limits) {
    Resource usage = user.getUsed();
    if (!cappedUsers.canOrder() || !limits.exceeds(usage, limits.base.ofWeight(user.getWeight()))) {
      return false;
    }
    cappedUsers.add(entry.owner, usage, user.getWeight());
    move(entry, RosterEntry.State.CAPPED);
    chooseRepresentative(entry.owner);
    return true;
  }

  /** Gives a representative to each capped user that may be within these limits of the default partition. */
  void reconsiderUnder(Limits limits) {
    cappedUsers.removeWithin(limits.base::ofWeight, limits.cluster).forEach(this::chooseRepresentative);
  }

  void reconsider(String user) {
    RosterUser owner = owners.get(user);
    if (owner != null) {
      cappedUsers.remove(owner);
      chooseRepresentative(owner);
    }
  }

  void wake(ApplicationId application) {
    RosterEntry entry = liveEntries.get(application);
    if (entry != null) {
      move(entry, RosterEntry.State.READY);
    }
  }

  void wakeAllOf(String user) {
    RosterUser owner = owners.get(user);
    if (owner != null) {
      cappedUsers.remove(owner);
      owner.entries.forEach(entry -> move(entry, RosterEntry.State.READY));
    }
  }

  /** This is the only place where an entry changes its state, and with it the collections that hold it. */
  void move(RosterEntry entry, RosterEntry.State to) {
    RosterEntry.State from = entry.state;
    if (from == to) {
      return;
    }
    entry.state = to;
    if (from == RosterEntry.State.READY) {
      defaultCandidates.remove(entry.rank);
    } else if (from == RosterEntry.State.CAPPED) {
      entry.owner.capped.remove(entry.rank);
    }
    if (to == RosterEntry.State.CAPPED) {
      entry.owner.capped.put(entry.rank, entry);
    }
    // This must come before the put below. If the entry was the representative, this call removes its rank from the
    // default partition's candidates, and would otherwise undo that put.
    chooseRepresentative(entry.owner);
    if (to == RosterEntry.State.READY) {
      defaultCandidates.put(entry.rank, entry);
    }
    if (from.mayAsk() && !to.mayAsk()) {
      labelledCandidates.remove(entry.rank);
    } else if (to.mayAsk() && !from.mayAsk()) {
      labelledCandidates.put(entry.rank, entry);
    }
  }

  private void chooseRepresentative(RosterUser owner) {
    boolean needsNone = owner.isKnownToBeOverLimit() || owner.capped.isEmpty();
    RosterEntry representative = needsNone ? null : owner.capped.firstEntry().getValue();
    if (representative == owner.representative) {
      return;
    }
    if (owner.representative != null) {
      defaultCandidates.remove(owner.representative.rank);
    }
    owner.representative = representative;
    if (representative != null) {
      defaultCandidates.put(representative.rank, representative);
    }
  }
}
