package io.github.headroom.headroom.hadoop.stuck;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.RMServerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptRegistrationEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.YarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Plays the nodes, the clients and the masters of a {@link Manager}. Each method returns once Hadoop is at rest. */
final class Stage {
  private static final boolean IS_HADOOP_2 = YarnVersionInfo.getVersion().startsWith("2.");

  private final Manager manager;
  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final List<NodeId> nodes = new ArrayList<>();
  private int applications;

  Stage(Manager manager) {
    this.manager = manager;
    context = manager.getRMContext();
    scheduler = manager.scheduler();
  }

  /** Ends every application and removes every node, and has the ResourceManager forget them. */
  void clear() throws IOException, YarnException {
    context.getRMApps().values().forEach(application -> kill(application, ""));
    manager.await(() -> scheduler.getRootQueue().getNumApplications() == 0);
    for (NodeId node : nodes) {
      manager.getResourceTrackerService().unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(node));
    }
    nodes.clear();
    manager.await(() -> scheduler.getNumClusterNodes() == 0);
    context.getRMApps().clear();
    context.getInactiveRMNodes().clear();
    // Hadoop refuses a refresh that lowers a maximum allocation. This spares a restart for each state.
    scheduler.getCapacitySchedulerQueueManager().getQueues().values()
        .forEach(queue -> ((AbstractCSQueue) queue).getMaximumAllocation().setMemorySize(1));
  }

  void addNode(String label, Resource size) throws IOException, YarnException {
    // Nothing listens on these ports, and nothing calls them. A port keeps its label.
    NodeId id = NodeId.newInstance(Manager.HOST, (label.isEmpty() ? 1000 : 2000) + nodes.size());
    if (!label.isEmpty()) {
      declare(label);
      context.getNodeLabelManager().replaceLabelsOnNode(Map.of(id, Set.of(label)));
    }
    ResourceUtilization idle = ResourceUtilization.newInstance(0, 0, 0);
    RegisterNodeManagerRequest request =
        RegisterNodeManagerRequest.newInstance(id, 0, size, YarnVersionInfo.getVersion(), List.of(), List.of());
    if (!IS_HADOOP_2) {
      NodeHealthStatus healthy = NodeHealthStatus.newInstance(true, "", 0);
      request.setNodeStatus(NodeStatus.newInstance(id, 0, List.of(), List.of(), healthy, idle, idle, null));
    }
    manager.getResourceTrackerService().registerNodeManager(request);
    nodes.add(id);
    manager.await(() -> scheduler.getNumClusterNodes() == nodes.size());
    RMNodeImpl node = (RMNodeImpl) context.getRMNodes().get(id);
    node.setNodeUtilization(idle);
    node.setAggregatedContainersUtilization(idle);
  }

  private void declare(String label) throws IOException {
    if (!label.isEmpty() && !context.getNodeLabelManager().containsNodeLabel(label)) {
      context.getNodeLabelManager().addToCluserNodeLabels(List.of(NodeLabel.newInstance(label)));
    }
  }

  RMApp submit(String user, String queue, String label, Resource master)
      throws IOException, InterruptedException, YarnException {
    declare(label);
    // Before Hadoop 3.3 a queue is known by the last part of its path.
    String name = IS_HADOOP_2 ? queue.substring(queue.lastIndexOf('.') + 1) : queue;
    ApplicationId id = ApplicationId.newInstance(ResourceManager.getClusterTimeStamp(), ++applications);
    ContainerLaunchContext launch = ContainerLaunchContext.newInstance(null, null, null, null, null, null);
    ApplicationSubmissionContext submission =
        ApplicationSubmissionContext.newInstance(id, "job", name, Priority.newInstance(0), launch, false, true, 1,
            master);
    submission.setNodeLabelExpression(label);
    submission.getAMContainerResourceRequests().forEach(request -> request.setNodeLabelExpression(label));
    PrivilegedExceptionAction<?> submitting =
        () -> manager.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(submission));
    UserGroupInformation.createRemoteUser(user).doAs(submitting);
    RMApp application = context.getRMApps().get(id);
    manager.await(() -> application.getState() == RMAppState.FAILED || isIn(application, RMAppAttemptState.SCHEDULED));
    // A refresh takes the guarantee from an idle legacy leaf. A monitor of Hadoop's gives it back in this way.
    if (!IS_HADOOP_2
        && scheduler.getQueue(queue.substring(0, queue.lastIndexOf('.'))) instanceof ManagedParentQueue parent) {
      parent.validateAndApplyQueueManagementChanges(
          parent.getAutoCreatedQueueManagementPolicy().computeQueueManagementChanges());
    }
    return application;
  }

  private static boolean isIn(RMApp application, RMAppAttemptState state) {
    RMAppAttempt attempt = application.getCurrentAppAttempt();
    return attempt != null && attempt.getAppAttemptState() == state;
  }

  /** A master whose request is refused gives up, and leaves Hadoop's message as its diagnostics. */
  void ask(RMApp application, ResourceRequest request) {
    String queue = application.getQueue();
    try {
      validate(request, queue);
    } catch (InvalidResourceRequestException refusal) {
      kill(application, refusal.getMessage());
      return;
    }
    manager.inTurn(() -> allocate(application.getCurrentAppAttempt().getAppAttemptId(), request));
  }

  /** Hadoop 2 lacks the last parameter. */
  private void validate(ResourceRequest request, String queue) throws InvalidResourceRequestException {
    Resource maximum = scheduler.getMaximumResourceCapability(queue);
    if (!IS_HADOOP_2) {
      RMServerUtils.normalizeAndValidateRequests(List.of(request), maximum, queue, scheduler, context, true);
      return;
    }
    try {
      RMServerUtils.class
          .getMethod("normalizeAndValidateRequests",
              List.class, Resource.class, String.class, YarnScheduler.class, RMContext.class)
          .invoke(null, List.of(request), maximum, queue, scheduler, context);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof InvalidResourceRequestException refusal) {
        throw refusal;
      }
      throw new IllegalStateException(e);
    }
  }

  /** Hadoop 2 has no scheduling requests. */
  private void allocate(ApplicationAttemptId attempt, ResourceRequest request) {
    if (!IS_HADOOP_2) {
      scheduler.allocate(attempt, List.of(request), null, List.of(), null, null, new ContainerUpdates());
      return;
    }
    try {
      CapacityScheduler.class
          .getMethod("allocate",
              ApplicationAttemptId.class, List.class, List.class, List.class, List.class, ContainerUpdates.class)
          .invoke(scheduler, attempt, List.of(request), List.of(), null, null, new ContainerUpdates());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private void kill(RMApp application, String diagnostics) {
    manager.post(new RMAppEvent(application.getApplicationId(), RMAppEventType.KILL, diagnostics));
    manager.await(() -> Set.of(RMAppState.KILLED, RMAppState.FAILED).contains(application.getState()));
    manager.await(() -> !scheduler.getSchedulerApplications().containsKey(application.getApplicationId()));
  }

  /**
   * Lets the nodes report in turn until two passes over them change nothing, and starts each master that got its
   * container.
   */
  void settle() {
    manager.inTurn(() -> {
      for (int quiet = 0; quiet < 2;) {
        long before = allocated();
        nodes.forEach(id -> scheduler.handle(new NodeUpdateSchedulerEvent(context.getRMNodes().get(id))));
        quiet = allocated() == before ? quiet + 1 : 0;
      }
    });
    for (RMApp application : context.getRMApps().values()) {
      if (application.getState() == RMAppState.ACCEPTED && containers(application) > 0) {
        startMaster(application);
      }
    }
  }

  private long allocated() {
    return context.getRMApps().values().stream().mapToLong(this::containers).sum();
  }

  private void startMaster(RMApp application) {
    manager.await(() -> isIn(application, RMAppAttemptState.ALLOCATED));
    RMAppAttempt attempt = application.getCurrentAppAttempt();
    manager.post(new RMAppAttemptEvent(attempt.getAppAttemptId(), RMAppAttemptEventType.LAUNCHED));
    manager.post(new RMAppAttemptRegistrationEvent(attempt.getAppAttemptId(), Manager.HOST, 0, ""));
    manager.await(() -> application.getState() == RMAppState.RUNNING);
  }

  /** Counts an application's containers, including its master's. */
  int containers(RMApp application) {
    RMAppAttempt attempt = application.getCurrentAppAttempt();
    FiCaSchedulerApp scheduled = attempt == null ? null : scheduler.getApplicationAttempt(attempt.getAppAttemptId());
    return scheduled == null ? 0 : scheduled.getLiveContainers().size();
  }
}
