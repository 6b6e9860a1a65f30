package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.keys.Overrides;
import io.github.headroom.headroom.hadoop.lockstep.Driven;
import io.github.headroom.headroom.hadoop.lockstep.Plan;
import io.github.headroom.headroom.hadoop.lockstep.Refusal;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Makes clusters on the build of Hadoop with which this package was loaded. */
public final class Clusters implements Driven.Factory {
  /** Hadoop finds these keys by scanning all keys, so {@link Overrides} does not see it read them. */
  private static final Pattern FOUND_UNSEEN =
      Pattern.compile("yarn\\.scheduler\\.capacity\\.root\\b.*(\\.user-settings\\..+\\.weight"
          + "|\\.auto-queue-creation-v2\\.(leaf-|parent-)?template\\..+|\\.ordering-policy\\..+)");

  private final Map<Plan.Variant, Overrides> overrides = new HashMap<>();

  @Override
  public String version() {
    return YarnVersionInfo.getVersion();
  }

  @Override
  public Driven create(Plan plan, Plan.Variant variant, Plan.Cell cell) throws IOException, Refusal {
    if (!overrides.containsKey(variant)) {
      overrides.put(variant, Settings.overridesOf(variant));
    }
    return new Cluster(variant, overrides.get(variant), plan, cell);
  }

  @Override
  public void requireKeysHeeded(Plan.Variant variant) throws Refusal {
    try {
      overrides.get(variant).requireHeeded("the scheduler of " + variant.name, FOUND_UNSEEN.asMatchPredicate());
    } catch (IllegalArgumentException e) {
      throw new Refusal(e.getMessage());
    }
  }
}
