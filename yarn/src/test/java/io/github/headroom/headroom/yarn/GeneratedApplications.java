package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.OpportunisticContainerAllocator;
import org.apache.hadoop.yarn.server.scheduler.OpportunisticContainerContext;

/** This class makes the applications of a {@link History} arrive, fail, move and finish. */
final class GeneratedApplications {
  private static final int MOST = 30;

  final List<RigApplication> all = new ArrayList<>();
  private final Dice dice;
  private final GeneratedQueues queues;
  private final Rig rig;
  private final Trace trace;
  private final List<String> busyQueues = new ArrayList<>();
  private final int percentKeepingContainers;
  private int submitted;

  GeneratedApplications(Dice dice, GeneratedQueues queues, Rig rig, Trace trace) {
    this.dice = dice;
    this.queues = queues;
    this.rig = rig;
    this.trace = trace;
    percentKeepingContainers = dice.among(asList(0, 15, 50));
    for (int i = dice.between(1, queues.has(Feature.MANY_QUEUES) ? 12 : 4); i > 0; i--) {
      busyQueues.add(dice.among(dice.chance(75) ? queues.staticLeaves : queues.automaticLeaves));
    }
  }

  void submit() {
    if (all.size() >= MOST) {
      return;
    }
    // The preemption of Hadoop 3.4 throws for as long as the managed parent has no leaf.
    String queue = submitted == 0 && GeneratedQueues.IS_HADOOP_34 ? "root.managed.z" : dice.among(busyQueues);
    ApplicationSubmissionContext submission = RigApplication.submission(++submitted, queue);
    submission.setPriority(dice.chance(70) && !queues.has(Feature.EXTREME_PRIORITIES) ? Priority.newInstance(0) : priority());
    submission.setUnmanagedAM(dice.chance(30));
    submission.setKeepContainersAcrossApplicationAttempts(dice.chance(percentKeepingContainers));
    String label = dice.chance(90) ? "" : queues.label();
    ResourceRequest master = GeneratedMasters.request(0, ResourceRequest.ANY, dice.size(dice.between(1, 2), 1), 1, label);
    RigApplication application = new RigApplication(rig, dice.among(queues.users), submission, master);
    int dot = queue.lastIndexOf('.');
    Optional<String> rejection = rig.submit(application, new ApplicationPlacementContext(queue.substring(dot + 1), queue.substring(0, dot)));
    trace.add("submit " + application.getApplicationId() + " of " + application.getUser() + " to " + queue + " " + rejection);
    if (rejection.isPresent()) {
      trace.reach("rejection");
      return;
    }
    all.add(application);
    startAttempt(application, false);
  }

  /** Hadoop puts the extreme ones first. Beside 0 or 1 they would have no order at all, and stock would not repeat itself. */
  private Priority priority() {
    List<Integer> extreme = asList(Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 2, 3);
    return Priority.newInstance(queues.has(Feature.EXTREME_PRIORITIES) ? dice.among(extreme) : dice.between(0, 3));
  }

  private void startAttempt(RigApplication application, boolean inheritsContainers) {
    application.startAttempt(inheritsContainers);
    FiCaSchedulerApp attempt = application.scheduled();
    attempt.setOpportunisticContainerContext(new OpportunisticContainerContext());
    attempt.getOpportunisticContainerContext().setContainerIdGenerator(new OpportunisticContainerAllocator.ContainerIdGenerator() {
      @Override
      public long generateContainerId() {
        return attempt.getNewContainerId();
      }
    });
    if (!attempt.isRunnable()) {
      trace.reach("attempt held by max-parallel-apps");
    }
    if (attempt.isWaitingForAMContainer()) {
      application.allocate(singletonList(ResourceRequest.clone(application.getAMResourceRequests().get(0))), emptyList());
    }
  }

  /** Ends an attempt. The next attempt, if there is one, may start at a later event. */
  void endAttempt() {
    withRunning(application -> {
      boolean isLast = dice.chance(50);
      trace.add("end " + application.attemptId() + (isLast ? " for good" : ""));
      application.endAttempt(!isLast && keepsContainers(application));
      if (isLast) {
        all.remove(application);
        application.end();
      } else if (dice.chance(50)) {
        startAttempt(application, keepsContainers(application));
      }
    });
  }

  void restartAttempt() {
    withOne(true, application -> {
      trace.add("restart " + application.getApplicationId());
      startAttempt(application, keepsContainers(application));
    });
  }

  private static boolean keepsContainers(RigApplication application) {
    return application.getApplicationSubmissionContext().getKeepContainersAcrossApplicationAttempts();
  }

  void changePriority() {
    withOne(dice.chance(5), application -> {
      Priority priority = priority();
      trace.add("give " + application.getApplicationId() + " the priority " + priority);
      SchedulerApplication<FiCaSchedulerApp> scheduled = rig.scheduler.getSchedulerApplications().get(application.getApplicationId());
      Release.LEAF.cast(scheduled.getQueue()).updateApplicationPriority(scheduled, priority);
    });
  }

  void move() throws YarnException {
    if (all.isEmpty()) {
      return;
    }
    RigApplication application = dice.among(all);
    String queue = dice.among(dice.chance(70) ? busyQueues : queues.staticLeaves);
    if (!queue.equals(application.getQueue())) {
      trace.add("move " + application.getApplicationId() + " to " + queue);
      rig.scheduler.preValidateMoveApplication(application.getApplicationId(), queue);
      CSQueue source = rig.scheduler.getQueue(application.getQueue());
      application.setQueue(rig.scheduler.moveApplication(application.getApplicationId(), queue));
      boolean isLeftBehind = Release.LEAF.cast(source).getAllApplications().contains(application.scheduled());
      trace.reach(isLeftBehind && !application.scheduled().isStopped() ? "move that leaves it behind" : "move");
    }
  }

  void withRunning(Consumer<RigApplication> action) {
    withOne(false, action);
  }

  private void withOne(boolean stopped, Consumer<RigApplication> action) {
    dice.withOneOf(all.stream().filter(application -> application.scheduled().isStopped() == stopped), action);
  }

  void withContainer(Consumer<RMContainer> action) {
    dice.withOneOf(all.stream().flatMap(GeneratedMasters::containersOf), action);
  }
}
