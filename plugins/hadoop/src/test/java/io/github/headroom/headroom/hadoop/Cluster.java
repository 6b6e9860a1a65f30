package io.github.headroom.headroom.hadoop;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * This is a whole ResourceManager, with the real CapacityScheduler and leaf queue. Only the node managers and
 * application masters are mocked. It has one queue with MULP 10, on one node of 100 GB. Amounts are in GB.
 */
final class Cluster implements AutoCloseable {
  private static final int GB = 1024;
  private static final SchedulingMode MODE = SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;

  final MockRM manager;
  final CapacityScheduler scheduler;
  final LeafQueue queue;
  final MockNM node;
  private final YarnConfiguration settings = new YarnConfiguration();

  /** Takes further settings of the Capacity Scheduler, as KEY=VALUE without the prefix. */
  Cluster(String... overrides) throws Exception {
    LogManager.getLoggerRepository().setThreshold(Level.OFF); // MockRM turns on DEBUG.
    settings.set(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());
    settings.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 100 * GB);
    set("root.queues", "default");
    set("root.default.capacity", "100");
    set("root.default.minimum-user-limit-percent", "10");
    set("maximum-am-resource-percent", "1");
    set("per-node-heartbeat.maximum-container-assignments", "-1");
    set("per-node-heartbeat.maximum-offswitch-assignments", "1000");
    for (String override : overrides) {
      set(override.split("=")[0], override.split("=")[1]);
    }
    manager = new MockRM(settings);
    manager.start();
    scheduler = (CapacityScheduler) manager.getResourceScheduler();
    queue = (LeafQueue) scheduler.getQueue("default");
    node = addNode(1);
  }

  private void set(String key, String value) {
    settings.set("yarn.scheduler.capacity." + key, value);
  }

  /** Changes a setting, as "yarn rmadmin -refreshQueues" does. */
  void refresh(String key, String value) throws Exception {
    set(key, value);
    scheduler.reinitialize(settings, manager.getRMContext());
  }

  MockNM addNode(int port) throws Exception {
    MockNM added = manager.registerNode("127.0.0.1:" + port, 100 * GB, 100);
    manager.waitForState(added.getNodeId(), NodeState.RUNNING);
    return added;
  }

  void remove(MockNM leaving) throws Exception {
    leaving.unRegisterNode();
    manager.drainEvents();
  }

  MockRMAppSubmissionData.Builder application(String user) throws Exception {
    return MockRMAppSubmissionData.Builder.createWithMemory(GB, manager).withUser(user).withMaxAppAttempts(2);
  }

  RMApp submit(MockRMAppSubmissionData.Builder application) throws Exception {
    RMApp submitted = MockRMAppSubmitter.submit(manager, application.build());
    manager.drainEvents();
    return submitted;
  }

  /** Gives the present attempt its master, of 1 GB. */
  MockAM launch(RMApp application) throws Exception {
    return MockRM.launchAndRegisterAM(application, manager, node);
  }

  /** Asks for containers, and returns those that the scheduler grants. */
  List<Container> ask(MockAM master, int count, int size) throws Exception {
    master.allocate("*", size * GB, count, List.of());
    node.nodeHeartbeat(true);
    manager.drainEvents();
    return master.schedule().getAllocatedContainers();
  }

  void report(Container container, ContainerState state) throws Exception {
    node.nodeHeartbeat(container.getId().getApplicationAttemptId(), container.getId().getContainerId(), state);
    manager.drainEvents();
  }

  void crash(MockAM master) throws Exception {
    node.nodeHeartbeat(master.getApplicationAttemptId(), 1, ContainerState.COMPLETE);
    manager.waitForState(master.getApplicationAttemptId(), RMAppAttemptState.FAILED);
    manager.drainEvents();
  }

  /** Goes through the dispatcher, so that the events which a resize sets off follow it and do not race with it. */
  void resize(int size, int vcores) {
    manager.getRMContext().getDispatcher().getEventHandler().handle(resizing(size, vcores));
    manager.drainEvents();
  }

  NodeResourceUpdateSchedulerEvent resizing(int size, int vcores) {
    return new NodeResourceUpdateSchedulerEvent(manager.getRMContext().getRMNodes().get(node.getNodeId()),
        ResourceOption.newInstance(Resource.newInstance(size * GB, vcores), -1));
  }

  void kill(RMApp application) throws Exception {
    manager.killApp(application.getApplicationId());
    manager.drainEvents();
  }

  long used(String user) {
    return queue.getUser(user).getUsed().getMemorySize() / GB;
  }

  long activeLimit(String user) {
    return queue.getResourceLimitForActiveUsers(user, scheduler.getClusterResource(), "", MODE).getMemorySize() / GB;
  }

  long allLimit(String user) {
    return queue.getResourceLimitForAllUsers(user, scheduler.getClusterResource(), "", MODE).getMemorySize() / GB;
  }

  int activeUsers() {
    return queue.getUsersManager().getNumActiveUsers();
  }

  /** Does what the plugin's refresh=force does. */
  void recompute() {
    queue.recalculateQueueUsageRatio(scheduler.getClusterResource(), "");
    queue.getUsersManager().userLimitNeedsRecompute();
    allLimit("");
  }

  @Override
  public void close() {
    manager.stop();
  }
}
