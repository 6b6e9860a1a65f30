package io.github.headroom.headroom.hadoop.rig;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.MemoryPlacementConstraintManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeSortingManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;

/**
 * A Rig runs a real CapacityScheduler, with as little of a ResourceManager around it as it needs. Nothing here opens a
 * socket or looks up a name. The benchmark and the tests of the jar in yarn/ both drive it, so it is written for Java
 * 8.
 */
public final class Rig implements AutoCloseable {
  /** Each of the scheduler's keys begins with this. */
  public static final String PREFIX = CapacitySchedulerConfiguration.PREFIX;

  public final CapacityScheduler scheduler;
  public final RMNodeLabelsManager labels;
  public final RMContextImpl context;

  private final Consumer<Configuration> amend;
  private final Configuration configuration;
  private final ConcurrentLinkedQueue<SchedulerEvent> posted = new ConcurrentLinkedQueue<>();
  private final Gate gate = new Gate();
  private volatile BiConsumer<ContainerId, NodeId> allocated = (container, node) -> {};
  private String rejection;

  /** Scheduling follows the heartbeats, unless the settings say otherwise. */
  public Rig(CapacityScheduler scheduler, Map<String, String> settings) {
    this(scheduler, settings, configuration -> {});
  }

  /** The last argument may change each configuration before the scheduler gets it. */
  public Rig(CapacityScheduler scheduler, Map<String, String> settings, Consumer<Configuration> amend) {
    this.amend = amend;
    // Hadoop's metrics are static, and the scheduler reads some of them, so each scheduler needs its own.
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    this.scheduler = scheduler;
    configuration = configure(settings);
    context = newContext();
    labels = new RMNodeLabelsManager() {
      @Override
      protected void initDispatcher(Configuration unused) {} // With no dispatcher, no label is stored.
    };
    labels.init(configuration);
    labels.setRMContext(context);
    context.setNodeLabelManager(labels);
    scheduler.setConf(configuration);
    scheduler.setRMContext(context);
    // Three attempts share each millisecond, so that start times tie as they do on a real cluster.
    scheduler.setMaxRunningAppsEnforcer(new PinnedStartTimes(scheduler, 3));
    scheduler.init(configuration);
    scheduler.start();
    context.getMultiNodeSortingManager().init(configuration);
    context.getMultiNodeSortingManager().start();
  }

  private Configuration configure(Map<String, String> settings) {
    Configuration configuration = new Configuration(false);
    configuration.setBoolean(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, false);
    configuration.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);
    configuration.setBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, true);
    // No decision may depend on the wall clock.
    configuration.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, TimeUnit.DAYS.toMillis(1));
    configuration.setLong(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, Long.MAX_VALUE / 2);
    settings.forEach(configuration::set);
    amend.accept(configuration);
    return configuration;
  }

  private RMContextImpl newContext() {
    RMContainerTokenSecretManager containerTokens = new RMContainerTokenSecretManager(configuration);
    NMTokenSecretManagerInRM nodeTokens = new NMTokenSecretManagerInRM(configuration);
    containerTokens.rollMasterKey();
    nodeTokens.rollMasterKey();
    Dispatcher dispatcher = new Dispatcher() {
      @Override
      @SuppressWarnings("rawtypes") // Hadoop declares the raw type.
      public EventHandler<Event> getEventHandler() {
        return Rig.this::dispatch;
      }

      @Override
      @SuppressWarnings("rawtypes") // Hadoop declares the raw types.
      public void register(Class<? extends Enum> type, EventHandler handler) {}
    };
    ContainerAllocationExpirer expirer = new ContainerAllocationExpirer(dispatcher);
    RMContextImpl created = new RMContextImpl(
        dispatcher, expirer, null, null, null, null, containerTokens, nodeTokens, null, scheduler) {
      @Override
      public boolean isSchedulerReadyForAllocatingContainers() {
        return gate.pass();
      }

      @Override
      public boolean isWorkPreservingRecoveryEnabled() {
        return true;
      }

      @Override
      public long getEpoch() {
        return 1; // With a new epoch, no new container has the id of a recovered one.
      }

      @Override
      public String getAppProxyUrl(Configuration unused, ApplicationId application) {
        return "N/A";
      }
    };
    created.setYarnConfiguration(configuration);
    created.setConfigurationProvider(new LocalConfigurationProvider() {
      @Override
      public InputStream getConfigurationInputStream(Configuration unused, String name) {
        return new ByteArrayInputStream("<configuration/>".getBytes(StandardCharsets.UTF_8));
      }
    });
    created.setRMApplicationHistoryWriter(new RMApplicationHistoryWriter());
    created.setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    created.setPlacementConstraintManager(new MemoryPlacementConstraintManager());
    MultiNodeSortingManager<SchedulerNode> sorter = new MultiNodeSortingManager<>();
    sorter.setRMContext(created);
    created.setMultiNodeSortingManager(sorter);
    created.setAllocationTagsManager(new AllocationTagsManager(created) {
      @Override
      public void addContainer(NodeId node, ContainerId container, Set<String> tags) {
        super.addContainer(node, container, tags);
        allocated.accept(container, node);
      }
    });
    return created;
  }

  private void dispatch(Event<?> event) {
    if (event instanceof SchedulerEvent) {
      posted.add((SchedulerEvent) event);
    } else if (event.getType() == RMAppEventType.APP_REJECTED) {
      rejection = ((RMAppEvent) event).getDiagnosticMsg();
    }
  }

  /** The listener hears of each container as it is committed, on the committing thread. */
  public void onAllocation(BiConsumer<ContainerId, NodeId> listener) {
    allocated = listener;
  }

  /**
   * Returns the events that Hadoop has sent to its own scheduler, as preemption does, and that are yet to be
   * handled.
   */
  public List<SchedulerEvent> takePosted() {
    List<SchedulerEvent> events = new ArrayList<>();
    for (SchedulerEvent event; (event = posted.poll()) != null;) {
      events.add(event);
    }
    return events;
  }

  public RigNode addNode(int port, String rack, Resource total) {
    RigNode node = new RigNode(this, port, rack, total);
    context.getRMNodes().put(node.getNodeID(), node);
    scheduler.handle(new NodeAddedSchedulerEvent(node));
    return node;
  }

  /** Returns why the scheduler rejected the application, if it did. */
  public Optional<String> submit(RigApplication application, ApplicationPlacementContext placement) {
    rejection = null;
    context.getRMApps().put(application.getApplicationId(), application);
    ApplicationSubmissionContext submission = application.getApplicationSubmissionContext();
    scheduler.handle(new AppAddedSchedulerEvent(
        application.getUser(), submission, false, application.getApplicationPriority(), placement));
    return Optional.ofNullable(rejection);
  }

  /** Replaces all the settings, as refreshing the queues does. */
  public void refresh(Map<String, String> settings) throws IOException {
    scheduler.reinitialize(configure(settings), context);
  }

  /** Holds the asynchronous threads, so that they use no processor. */
  public void pause() {
    gate.setOpen(false);
  }

  public void resume() {
    gate.setOpen(true);
  }

  @Override
  public void close() {
    resume();
    scheduler.stop();
    context.getMultiNodeSortingManager().stop();
    context.getContainerTokenSecretManager().stop();
    context.getNMTokenSecretManager().stop();
  }

  private static final class Gate {
    private volatile boolean open = true;

    synchronized void setOpen(boolean open) {
      this.open = open;
      notifyAll();
    }

    boolean pass() {
      return open || await();
    }

    private synchronized boolean await() {
      try {
        while (!open) {
          wait();
        }
        return true;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
  }
}
