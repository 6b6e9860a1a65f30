package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A Feature is something that only some histories have. */
enum Feature {
  LABELS(45),
  MANY_QUEUES(35),
  QUEUE_PRIORITIES(30),
  /** The history sets Hadoop's max-parallel-apps, for queues and for users. */
  PARALLEL_LIMITS(35),
  /** One or two users have all the applications. */
  SERVICE_ACCOUNTS(30),
  EXTREME_PRIORITIES(8),
  OTHER_ORDERINGS(10),
  MULTI_NODE(15),
  /** The history has placement constraints that the scheduler itself heeds. */
  CONSTRAINTS(15),
  PLACEMENT_PROCESSOR(10),
  RESIZING(20),
  OPPORTUNISTIC(15),
  BLACKLISTS(25),
  USER_METRICS(10);

  private final int percent;

  Feature(int percent) {
    this.percent = percent;
  }

  /** Draws a history's features. Those that -Dalways=NAME,NAME lists are always included. */
  static Set<Feature> draw(Dice dice) {
    List<String> always = asList(System.getProperty("always", "").split(","));
    Set<Feature> features = EnumSet.allOf(Feature.class);
    features.removeIf(feature -> !dice.chance(feature.percent) && !always.contains(feature.name()));
    return features;
  }
}
