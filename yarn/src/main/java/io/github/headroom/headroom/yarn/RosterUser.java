package io.github.headroom.headroom.yarn;

import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;

/** A RosterUser holds one user's entries in a {@link Roster}. The roster's lock guards it. */
final class RosterUser {
  final String name;
  final Set<RosterEntry> entries = new HashSet<>(2);
  final TreeMap<Rank, RosterEntry> capped = new TreeMap<>();
  /**
   * This is the first capped entry, which walks try on behalf of them all. It is null if no entry is capped, or while
   * the user is known to be over its limit.
   */
  RosterEntry representative;

  // CappedUsers sorts the user by these two keys. The usage is null while the user is not in CappedUsers.
  Resource usage;
  float weight;

  RosterUser(String name) {
    this.name = name;
  }

  boolean isKnownToBeOverLimit() {
    return usage != null;
  }
}
