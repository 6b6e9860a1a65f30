package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** This class decides what the application masters of a {@link History} ask for. */
final class GeneratedMasters {
  private static final int PRIORITY_OF_CONSTRAINED = 4;
  private static final Set<String> TAG = singleton("apart");

  private final Dice dice;
  private final GeneratedQueues queues;
  private final Rig rig;
  private final Trace trace;
  private final GeneratedNodes nodes;

  GeneratedMasters(Dice dice, GeneratedQueues queues, Rig rig, Trace trace, GeneratedNodes nodes) {
    this.dice = dice;
    this.queues = queues;
    this.rig = rig;
    this.trace = trace;
    this.nodes = nodes;
  }

  static Stream<RMContainer> containersOf(RigApplication application) {
    return application.scheduled().getLiveContainers().stream().sorted();
  }

  static ResourceRequest request(int priority, String place, Resource size, int count, String label) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), place, Resources.clone(size), count, true, label);
  }

  void call(RigApplication application) {
    boolean waiting = application.scheduled().isWaitingForAMContainer();
    List<ResourceRequest> asks = !waiting && dice.chance(45) ? asks() : emptyList();
    List<SchedulingRequest> constrained = !waiting && sometimes(Feature.CONSTRAINTS) ? singletonList(constrained()) : null;
    List<ContainerId> releases = containersOf(application).filter(task -> dice.chance(5)).map(RMContainer::getContainerId).collect(toList());
    List<String> barred = someNodeIf(sometimes(Feature.BLACKLISTS));
    List<String> unbarred = someNodeIf(sometimes(Feature.BLACKLISTS));
    trace.add("call of " + application.attemptId() + " for " + asks + ", releasing " + releases + ", barring " + barred);
    ContainerUpdates updates = new ContainerUpdates();
    if (sometimes(Feature.RESIZING) || sometimes(Feature.OPPORTUNISTIC)) {
      dice.withOneOf(containersOf(application).filter(task -> task.getState() == RMContainerState.RUNNING), task -> update(task, updates));
    }
    Allocation answer = rig.scheduler.allocate(application.attemptId(), asks, constrained, releases, barred, unbarred, updates);
    trace.add("  headroom " + answer.getResourceLimit() + ", to be preempted " + new TreeSet<>(answer.getContainerPreemptions()));
    receive("promoted", answer.getPromotedContainers());
    receive("demoted", answer.getDemotedContainers());
    receive("increased", answer.getIncreasedContainers());
    receive("decreased", answer.getDecreasedContainers());
    receive("new", answer.getContainers());
    answer.getContainers().stream().filter(task -> dice.chance(95)).forEach(task -> nodes.of(task.getNodeId()).launch(task.getId()));
    if (waiting && !answer.getContainers().isEmpty()) {
      Container master = answer.getContainers().get(0);
      application.getCurrentAppAttempt().setMasterContainer(master);
      ((RMContainerImpl) rig.scheduler.getRMContainer(master.getId())).setAMContainer(true);
    }
  }

  private boolean sometimes(Feature feature) {
    return queues.has(feature) && dice.chance(25);
  }

  private List<String> someNodeIf(boolean wanted) {
    return wanted ? singletonList(nodes.any().getNodeID().toString()) : null;
  }

  private void receive(String kind, List<Container> containers) {
    for (Container container : containers) {
      trace.add("  received the " + kind + " " + container.getId() + " of " + container.getResource());
      trace.reach(kind + " container");
    }
  }

  private List<ResourceRequest> asks() {
    int priority = dice.between(1, 3);
    int count = dice.among(asList(0, 1, 1, 2, 4, 10, 60));
    Resource size = dice.chance(70) ? dice.size(1, 1) : dice.size(dice.between(1, 8), dice.between(1, 4));
    String label = dice.chance(65) ? "" : queues.label();
    List<ResourceRequest> asks = new ArrayList<>(singletonList(request(priority, ResourceRequest.ANY, size, count, label)));
    if (dice.chance(25)) {
      RigNode near = nodes.any();
      asks.add(request(priority, near.getRackName(), size, count, label));
      asks.add(request(priority, near.getNodeID().toString(), size, count, label));
      asks.get(0).setRelaxLocality(dice.chance(80));
    }
    return asks;
  }

  /** Returns a request whose containers must all be on different nodes. */
  private SchedulingRequest constrained() {
    PlacementConstraint apart = PlacementConstraints.targetNotIn(
        PlacementConstraints.NODE, PlacementConstraints.PlacementTargets.allocationTag(TAG.iterator().next())).build();
    return SchedulingRequest.newInstance(0, Priority.newInstance(PRIORITY_OF_CONSTRAINED), ExecutionTypeRequest.newInstance(), TAG,
        ResourceSizing.newInstance(dice.between(1, 4), SmallCluster.containers(1)), apart);
  }

  private void update(RMContainer task, ContainerUpdates updates) {
    Resource size = task.getAllocatedResource();
    if (task.getExecutionType() == ExecutionType.OPPORTUNISTIC) {
      updates.getPromotionRequests().add(update(task, ContainerUpdateType.PROMOTE_EXECUTION_TYPE, null, ExecutionType.GUARANTEED));
    } else if (!queues.has(Feature.RESIZING)) {
      updates.getDemotionRequests().add(update(task, ContainerUpdateType.DEMOTE_EXECUTION_TYPE, null, ExecutionType.OPPORTUNISTIC));
    } else if (size.getMemorySize() > 1024 && dice.chance(60)) {
      updates.getDecreaseRequests().add(update(task, ContainerUpdateType.DECREASE_RESOURCE, SmallCluster.containers(1), null));
    } else {
      Resource larger = Resources.add(size, SmallCluster.containers(1));
      updates.getIncreaseRequests().add(update(task, ContainerUpdateType.INCREASE_RESOURCE, larger, null));
    }
  }

  private UpdateContainerRequest update(RMContainer task, ContainerUpdateType type, Resource size, ExecutionType execution) {
    trace.add("  " + type + " of " + task.getContainerId());
    return UpdateContainerRequest.newInstance(task.getContainer().getVersion(), task.getContainerId(), type, size, execution);
  }

  /** The placement processor chooses the node itself, and commits without a walk. */
  void placeByProcessor(RigApplication application) {
    if (!application.scheduled().isWaitingForAMContainer()) {
      boolean placed = rig.scheduler.attemptAllocationOnNode(application.scheduled(), constrained(), rig.scheduler.getNode(nodes.any().getNodeID()));
      trace.add("the processor places for " + application.attemptId() + ": " + placed);
      trace.reach(placed ? "placement by the processor" : "placement refused to the processor");
    }
  }

  /** An opportunistic container passes through no queue until it is promoted. */
  void runOpportunistic(RigApplication application) {
    ContainerId id = application.containerId(application.scheduled().getNewContainerId());
    RigNode node = nodes.any();
    Container container = Container.newInstance(id, node.getNodeID(), "", dice.size(1, 1), Priority.newInstance(1), null, ExecutionType.OPPORTUNISTIC);
    trace.add("run " + id + " opportunistically");
    SchedulerUtils.createOpportunisticRmContainer(rig.context, container, false).handle(new RMContainerEvent(id, RMContainerEventType.ACQUIRED));
    node.launch(id);
  }
}
