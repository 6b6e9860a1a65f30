package io.github.headroom.headroom.yarn;

import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Resource;

/** One user's applications in a {@link Roster}, whose lock guards it. */
final class Member {
  final String name;
  final Set<Seat> seats = new HashSet<>(2);
  final TreeMap<Rank, Seat> capped = new TreeMap<>();
  /** The capped seat that walks try for all of them, or null while the user is known to be over its limit. */
  Seat scout;

  // CappedUsers files the user under these two keys. The usage is null while the user is not filed.
  Resource usage;
  float weight;

  Member(String name) {
    this.name = name;
  }

  boolean isKnownToBeOverLimit() {
    return usage != null;
  }
}
