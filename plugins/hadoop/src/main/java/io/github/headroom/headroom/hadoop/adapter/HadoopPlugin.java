package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.hadoop.build.BuildLoader;
import io.github.headroom.headroom.hadoop.keys.Overrides;
import io.github.headroom.headroom.sdk.Lack;
import io.github.headroom.headroom.sdk.Options;
import io.github.headroom.headroom.sdk.Plugin;
import io.github.headroom.headroom.sdk.Promise;
import java.time.Duration;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Declares what Hadoop's classes offer. */
public final class HadoopPlugin {
  private HadoopPlugin() {}

  /** Configures the plugin. The loader must be the one that loaded this class. */
  public static Plugin configure(Options options, BuildLoader loader) {
    String refresh = options.text("refresh", "lazy",
        "lazy, as in Hadoop, or force, for a fresh usage ratio and a recompute before each read");
    boolean forceRefresh = refresh.equals("force");
    if (!forceRefresh && !refresh.equals("lazy")) {
      throw options.badValue("refresh", "lazy or force");
    }
    String name = options.text("manager", ManagerClass.STOCK, "UsersManager, a subclass of it, or a ManagerAdapter");
    Duration deadline = options.duration("deadline", "0s", "how long after a write the manager's limits are exact");
    Overrides overrides = new Overrides(options.list("set", "KEY=VALUE for the scheduler's configuration; repeatable"));
    overrides.applyTo(QueueSettings.CONFIGURATION);
    ManagerClass manager = ManagerClass.find(name, loader);
    if (options.isGiven("hadoop") || loader.isPatched() || options.isGiven("set")) {
      manager.rehearse();
    }
    overrides.requireHeeded("this users manager", key -> false);
    String build = options.isGiven("hadoop") ? loader.build().description() : "Hadoop " + YarnVersionInfo.getVersion();

    Plugin plugin = new Plugin("hadoop", deadline.isZero() ? Promise.exact() : Promise.eventual(deadline))
        .builtOn(loader.isPatched() ? "patched " + build : build)
        .withFixedResourceTypes(Amounts::declareTypes)
        .withUsersManager((queue, clock) -> new HadoopUsersManager(queue, clock, manager, forceRefresh))
        .withNodeTracker(HadoopNodeTracker::new)
        .lacking(Lack.TYPED_ERRORS, Lack.INFLATED_CAPACITY, Lack.BRANCH_2);
    if (!deadline.isZero() && !manager.isAdapter()) {
      plugin.lacking(Lack.VIRTUAL_TIME); // Only an adapter is given the clock.
    }
    return plugin;
  }
}
