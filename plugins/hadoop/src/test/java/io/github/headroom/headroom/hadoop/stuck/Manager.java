package io.github.headroom.headroom.hadoop.stuck;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.AbstractDNSToSwitchMapping;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AbstractEvent;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** This is a whole ResourceManager on free ports of the loopback address. A test can wait for its events. */
final class Manager extends ResourceManager {
  static final String HOST = "127.0.0.1";

  private static final Configuration DEFAULTS = defaults();

  private final Configuration site = new Configuration(DEFAULTS);

  /** Looks up no name. */
  public static final class FlatNetwork extends AbstractDNSToSwitchMapping {
    @Override
    public void reloadCachedMappings(List<String> hosts) {}

    @Override
    public void reloadCachedMappings() {}

    @Override
    public List<String> resolve(List<String> hosts) {
      return Collections.nCopies(hosts.size(), "/flat");
    }
  }

  private enum TaskType { RUN }

  /** A Task is work that waits its turn among the ResourceManager's own events. */
  private static final class Task extends AbstractEvent<TaskType> {
    final CompletableFuture<Void> turn = new CompletableFuture<>();

    Task() {
      super(TaskType.RUN);
    }
  }

  /** Parses Hadoop's XML defaults only once, as each refresh copies the configuration. */
  private static Configuration defaults() {
    Configuration defaults = new Configuration(false);
    new YarnConfiguration().forEach(entry -> defaults.set(entry.getKey(), entry.getValue()));
    for (String service : List.of("", "admin.", "scheduler.", "resource-tracker.", "webapp.")) {
      defaults.set(YarnConfiguration.RM_PREFIX + service + "address", HOST + ":0");
    }
    Map.of(
        YarnConfiguration.RM_HOSTNAME, HOST,
        YarnConfiguration.RM_BIND_HOST, HOST,
        YarnConfiguration.IS_MINI_YARN_CLUSTER, "true",
        YarnConfiguration.NODE_LABELS_ENABLED, "true",
        YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, "true",
        YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, "0",
        YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, "1000000",
        "yarn.scheduler.capacity.schedule-asynchronously.enable", "false",
        "net.topology.node.switch.mapping.impl", FlatNetwork.class.getName(),
        "hadoop.security.group.mapping", NullGroupsMapping.class.getName()).forEach(defaults::set);
    return defaults;
  }

  static Manager start(Path folder, Map<String, String> settings) {
    QueueMetrics.clearQueueMetrics();
    forgetClusterMetrics();
    Manager manager = new Manager();
    manager.site.set("hadoop.tmp.dir", folder.toString());
    manager.site.set(YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, folder.resolve("labels").toUri().toString());
    manager.site.set(YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_ROOT_DIR,
        folder.resolve("attributes").toUri().toString());
    UserGroupInformation.setConfiguration(manager.site);
    manager.init(manager.with(settings));
    manager.start();
    EventHandler<Task> runner = task -> task.turn.complete(null);
    manager.getRMContext().getDispatcher().register(TaskType.class, runner);
    return manager;
  }

  /** The method is not public in Hadoop 2. */
  private static void forgetClusterMetrics() {
    try {
      Method destroy = ClusterMetrics.class.getDeclaredMethod("destroy");
      destroy.setAccessible(true);
      destroy.invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private Configuration with(Map<String, String> settings) {
    Configuration all = new Configuration(site);
    settings.forEach(all::set);
    return all;
  }

  void refresh(Map<String, String> settings) throws IOException {
    scheduler().reinitialize(with(settings), getRMContext());
  }

  CapacityScheduler scheduler() {
    return (CapacityScheduler) getResourceScheduler();
  }

  int webPort() {
    return getConfig().getSocketAddr(YarnConfiguration.RM_WEBAPP_ADDRESS, "", 0).getPort();
  }

  void post(Event<?> event) {
    getRMContext().getDispatcher().getEventHandler().handle(event);
  }

  /** Runs the work on the thread of the events, after those that have been posted. */
  void inTurn(Runnable work) {
    Task task = new Task();
    CompletableFuture<Void> done = task.turn.thenRun(work);
    post(task);
    done.orTimeout(2, TimeUnit.MINUTES).join();
  }

  /** Returns once the condition holds, and the event that brought it about has been handled. */
  void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        throw new IllegalStateException("the ResourceManager did not get there");
      }
      LockSupport.parkNanos(200_000);
    }
    inTurn(() -> {});
  }

  /** The scheduler shares the one thread of events, so that a state is the same each time. */
  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return getResourceScheduler();
  }

  /** {@link Stage} plays the masters. */
  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(getRMContext()) {
      @Override
      public synchronized void handle(AMLauncherEvent event) {}
    };
  }
}
