package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The Dice make every choice in a generated history. */
final class Dice {
  private final Random random;

  Dice(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong()); // Neighbouring seeds would otherwise begin alike.
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Returns a number from low to high, including both. */
  int between(int low, int high) {
    return low + random.nextInt(high + 1 - low);
  }

  <T> T among(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Does nothing if there is no choice. */
  <T> void withOneOf(Stream<T> choices, Consumer<T> action) {
    List<T> all = choices.collect(toList());
    if (!all.isEmpty()) {
      action.accept(among(all));
    }
  }

  /** Returns a size, which now and then also has some of any further resource type. */
  Resource size(int gibibytes, int vcores) {
    Resource size = Resource.newInstance(1024L * gibibytes, vcores);
    for (int type = 2; type < ResourceUtils.getNumberOfKnownResourceTypes(); type++) {
      size.setResourceValue(type, chance(40) ? vcores : 0);
    }
    return size;
  }

  String oneOf(String... choices) {
    return among(asList(choices));
  }
}
