package io.github.headroom.headroom.yarn;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/**
 * A History is a generated cluster, and the events that happen to it. Each choice depends only on the seed and on what
 * the scheduler has done so far, so two schedulers that agree go through the same history.
 */
final class History {
  private static final int STEPS = 700;
  private static final PrivateField<Thread, Integer> SEED_OF_SKIP_LISTS =
      new PrivateField<>(Thread.class, "threadLocalRandomSecondarySeed", Integer.class);

  private interface Action {
    void run() throws IOException, YarnException;
  }

  private final Dice dice;
  private final GeneratedQueues queues;
  private final Rig rig;
  private final Trace trace = new Trace();
  private final GeneratedNodes nodes;
  private final GeneratedApplications applications;
  private final GeneratedMasters masters;
  private final Observer observer;
  private final ProportionalCapacityPreemptionPolicy preemption;
  private final List<Action> actions = new ArrayList<>();
  private final List<ApplicationId> recorded = new ArrayList<>();
  private long now;

  private History(long seed, CapacityScheduler scheduler) {
    dice = new Dice(seed);
    queues = new GeneratedQueues(dice);
    rig = new Rig(scheduler, queues.draw());
    nodes = new GeneratedNodes(dice, queues, rig, trace);
    applications = new GeneratedApplications(dice, queues, rig, trace);
    masters = new GeneratedMasters(dice, queues, rig, trace, nodes);
    observer = new Observer(scheduler, trace);
    preemption = new ProportionalCapacityPreemptionPolicy(rig.context, scheduler, () -> now);
    rig.onAllocation(this::allocated);
    weigh(150, nodes::heartbeat);
    weigh(90, () -> applications.withRunning(masters::call));
    weigh(dice.between(10, 60), () -> applications.withContainer(nodes::finish));
    weigh(20, applications::submit);
    weigh(queues.has(Feature.PARALLEL_LIMITS) ? 15 : dice.between(2, 10), applications::endAttempt);
    weigh(8, applications::restartAttempt);
    weigh(3, () -> applications.withContainer(nodes::expire));
    weigh(3, applications::changePriority);
    weigh(3, applications::move);
    weigh(dice.between(0, 8), this::preempt);
    weigh(dice.between(0, 1), this::refresh);
    weigh(dice.between(0, 3), nodes::change);
    weigh(1, this::record);
    weigh(2, observer::observeUsers);
    weigh(queues.has(Feature.PLACEMENT_PROCESSOR) ? 15 : 0, () -> applications.withRunning(masters::placeByProcessor));
    weigh(queues.has(Feature.OPPORTUNISTIC) ? 10 : 0, () -> applications.withRunning(masters::runOpportunistic));
  }

  /** Plays a history. Between events, {@code tamper} may plant a fault in the scheduler. */
  static Trace play(long seed, CapacityScheduler scheduler, Consumer<CapacityScheduler> tamper) throws IOException {
    return play(seed, 0, scheduler, tamper);
  }

  /**
   * The argument {@code luck} seeds the shapes of Hadoop's skip lists, which matter only once Hadoop has broken an
   * order.
   */
  static Trace play(long seed, int luck, CapacityScheduler scheduler, Consumer<CapacityScheduler> tamper) throws IOException {
    assertEquals(new Object().hashCode(), new Object().hashCode(), "Hadoop's preemption repeats only under -XX:hashCode=2, as in pom.xml");
    History history = new History(seed, scheduler);
    try {
      Random shapes = new Random(luck);
      SEED_OF_SKIP_LISTS.set(Thread.currentThread(), shapes.nextInt() | 1);
      history.begin();
      for (int step = 0; step < STEPS; step++) {
        tamper.accept(scheduler);
        SEED_OF_SKIP_LISTS.set(Thread.currentThread(), shapes.nextInt() | 1);
        int before = history.trace.lines.size();
        history.step();
        if (history.observer.findsAnOrderBroken()) {
          history.trace.lines.subList(before, history.trace.lines.size()).clear();
          history.trace.reach(Trace.BROKEN_ORDER);
          return history.trace;
        }
      }
      history.finish();
      return history.trace;
    } finally {
      history.rig.close();
    }
  }

  private void weigh(int weight, Action action) {
    actions.addAll(Collections.nCopies(weight, action));
  }

  private void begin() throws IOException {
    for (String label : queues.labels) {
      rig.labels.addToCluserNodeLabels(singletonList(NodeLabel.newInstance(label, label.equals(GeneratedQueues.EXCLUSIVE))));
    }
    for (int i = dice.between(3, 10); i > 0; i--) {
      nodes.add();
    }
    for (int i = dice.between(0, 12); i > 0; i--) {
      applications.submit();
    }
  }

  private void step() {
    try {
      dice.among(actions).run();
      handlePosted();
    } catch (IOException | YarnException refusal) {
      trace.add("refused: " + refusal.getMessage());
    } catch (RuntimeException e) {
      // Some histories break Hadoop itself, and the jar must then break in the same place.
      trace.add("threw " + e.getClass() + " at " + Stream.of(e.getStackTrace()).limit(2).collect(toList()));
      trace.reach("exception");
      trace.reach(e.getClass().getSimpleName() + " in " + e.getStackTrace()[0].getMethodName());
    }
    observer.observe(applications.all);
  }

  private void handlePosted() {
    for (SchedulerEvent event : rig.takePosted()) {
      trace.add("  " + describe(event));
      trace.reach(event.getType().name());
      rig.scheduler.handle(event);
    }
  }

  private static String describe(SchedulerEvent event) {
    boolean hasVictim = event instanceof ContainerPreemptEvent;
    return event.getType() + (hasVictim ? " " + ((ContainerPreemptEvent) event).getContainer().getContainerId() : "");
  }

  private void finish() {
    for (RigApplication application : applications.all) {
      trace.add("headroom of " + application.attemptId() + ": " + application.scheduled().getHeadroom());
    }
    observer.observeUsers();
    for (ApplicationId id : recorded) {
      observer.observeActivities(rig.scheduler.getActivitiesManager().getAppActivitiesInfo(id, null, null, null, -1, false, 0));
    }
  }

  private void allocated(ContainerId container, NodeId node) {
    trace.add("  allocated " + container + " on " + node);
    RMContainer allocation = rig.scheduler.getRMContainer(container);
    if (allocation == null || allocation.getQueueName() == null) {
      return; // The container is opportunistic, or stands for a change of another.
    }
    String partition = rig.scheduler.getNode(node).getPartition();
    trace.reach("allocation");
    trace.reach("allocation under " + queues.capacities);
    queues.features.forEach(feature -> trace.reach("allocation with " + feature));
    if (!partition.isEmpty()) {
      trace.reach(allocation.getNodeLabelExpression().isEmpty() ? "allocation that borrows a label" : "allocation in " + partition);
    }
    trace.reach("allocation in " + allocation.getQueueName().replaceAll("\\d", ""));
    ContainerRequest request = allocation.getContainerRequest();
    if (request != null && request.getSchedulingRequest() != null) {
      trace.reach("allocation under a constraint");
    } else if (request != null && request.getResourceRequests() != null && request.getResourceRequests().size() == 3) {
      trace.reach("node-local allocation");
    }
  }

  private void preempt() {
    trace.add("preempt");
    now += 1000;
    preemption.editSchedule();
  }

  private void refresh() throws IOException {
    Map<String, String> settings = queues.draw();
    if (dice.chance(15)) {
      settings.put(Rig.PREFIX + "root.p.d.user-settings.user0.weight", "1000");
    }
    trace.add("refresh");
    rig.refresh(settings);
    trace.reach("refresh");
  }

  private void record() {
    ActivitiesManager activities = rig.scheduler.getActivitiesManager();
    if (dice.chance(30)) {
      applications.withRunning(application -> {
        activities.turnOnAppActivitiesRecording(application.getApplicationId(), TimeUnit.DAYS.toSeconds(1));
        recorded.add(application.getApplicationId());
      });
      return;
    }
    RigNode node = nodes.any();
    String subject = queues.has(Feature.MULTI_NODE) ? null : node.getNodeID().toString();
    activities.recordNextNodeUpdateActivities(subject);
    node.heartbeat();
    observer.observeActivities(activities.getActivitiesInfo(subject, null));
  }
}
