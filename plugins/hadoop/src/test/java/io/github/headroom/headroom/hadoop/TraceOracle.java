package io.github.headroom.headroom.hadoop;

import com.google.gson.Gson;
import io.github.headroom.headroom.hadoop.rig.PinnedStartTimes;
import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * Plays traces on the real Capacity Scheduler in virtual time, for the tests of loadgen/simulate. It answers each line of
 * JSON on stdin with the time at which each job ended. A master asks for its tasks as soon as it has its container, and
 * hears of every change at once.
 */
public final class TraceOracle {
  /** The clock counts nanoseconds as the simulator's does, so that both give a node its turn at the same instant. */
  private static final long MILLISECOND = 1_000_000;
  private static final long HEARTBEAT = 1_000 * MILLISECOND;
  private static final long PREEMPTION_INTERVAL = 3_000 * MILLISECOND;
  /** A trace in which no container ends for so long is stuck. */
  private static final long PATIENCE = 3_600_000 * MILLISECOND;

  private static final class Trace {
    Map<String, String> settings;
    List<Size> nodes;
    List<Job> jobs;
  }

  private static final class Size {
    long memory;
    int vcores;

    Resource resource() {
      return Resource.newInstance(memory, vcores);
    }
  }

  /** Times are in milliseconds. */
  private static final class Job {
    long submit;
    String user;
    String queue;
    Size master;
    Size task;
    int tasks;
    long duration;

    transient int number;
    transient RigApplication application;
    transient ContainerId masterId;
    transient Set<ContainerId> running;
    transient int finished;
  }

  private static final class Outcome {
    /** It is 0 for a job that was rejected or is stuck. */
    long[] ends;
    int kills;
  }

  private record Event(long at, int order, long serial, Runnable action) {}

  private final Rig rig;
  private final Outcome outcome = new Outcome();
  private final PriorityQueue<Event> events = new PriorityQueue<>(
      Comparator.comparingLong(Event::at).thenComparingInt(Event::order).thenComparingLong(Event::serial));
  private final Map<ApplicationId, Job> jobs = new HashMap<>();
  private final List<Job> served = new ArrayList<>();
  private long now;
  private long lastProgress;
  private long serial;
  private int unfinished;

  private TraceOracle(Rig rig) {
    this.rig = rig;
  }

  public static void main(String[] arguments) throws IOException {
    Gson json = new Gson();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null;) {
      Trace trace = json.fromJson(line, Trace.class);
      // The monitor's own thread would go by the wall clock. The policy needs the key to be on, and is run from here.
      trace.settings.put(YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES, "");
      try (Rig rig = new Rig(new CapacityScheduler(), trace.settings)) {
        rig.scheduler.setMaxRunningAppsEnforcer(new PinnedStartTimes(rig.scheduler, 1));
        System.out.println(json.toJson(new TraceOracle(rig).play(trace)));
      }
    }
    Runtime.getRuntime().halt(0); // Hadoop's threads would keep the JVM
  }

  private Outcome play(Trace trace) {
    rig.onAllocation((container, node) -> served.add(jobs.get(container.getApplicationAttemptId().getApplicationId())));
    outcome.ends = new long[trace.jobs.size()];
    for (Job job : trace.jobs) {
      job.number = unfinished++;
      at(job.submit * MILLISECOND, 1, () -> submit(job));
    }
    if (Boolean.parseBoolean(trace.settings.get(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS))) {
      ProportionalCapacityPreemptionPolicy policy =
          new ProportionalCapacityPreemptionPolicy(rig.context, rig.scheduler, () -> now / MILLISECOND);
      repeat(0, PREEMPTION_INTERVAL, 2, () -> preempt(policy));
    }
    for (int i = 0; i < trace.nodes.size(); i++) {
      RigNode node = rig.addNode(i + 1, "/rack", trace.nodes.get(i).resource());
      repeat(i * HEARTBEAT / trace.nodes.size(), HEARTBEAT, 3, () -> heartbeat(node));
    }
    while (unfinished > 0 && now < lastProgress + PATIENCE) {
      Event next = events.remove();
      now = next.at;
      next.action.run();
    }
    return outcome;
  }

  private void at(long time, int order, Runnable action) {
    events.add(new Event(time, order, serial++, action));
  }

  private void repeat(long time, long period, int order, Runnable action) {
    at(time, order, () -> {
      action.run();
      repeat(time + period, period, order, action);
    });
  }

  private static ResourceRequest request(int priority, Size size, int count) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), ResourceRequest.ANY, size.resource(), count);
  }

  private void submit(Job job) {
    lastProgress = now;
    job.application = new RigApplication(
        rig, job.user, RigApplication.submission(job.number + 1, job.queue), request(0, job.master, 1));
    jobs.put(job.application.getApplicationId(), job);
    int dot = job.queue.lastIndexOf('.');
    ApplicationPlacementContext placement =
        new ApplicationPlacementContext(job.queue.substring(dot + 1), job.queue.substring(0, dot));
    if (rig.submit(job.application, placement).isPresent()) {
      unfinished--;
    } else {
      startAttempt(job);
    }
  }

  private void startAttempt(Job job) {
    job.masterId = null;
    job.running = new HashSet<>();
    job.finished = 0;
    job.application.startAttempt(false);
    job.application.allocate(List.of(request(0, job.master, 1)), List.of());
  }

  /** A master that starts in a heartbeat asks too late for that heartbeat. */
  private void heartbeat(RigNode node) {
    node.heartbeat();
    List<Job> callers = List.copyOf(served);
    served.clear();
    callers.forEach(job -> call(job, List.of(), List.of()));
  }

  private void call(Job job, List<ResourceRequest> asks, List<ContainerId> releases) {
    for (Container container : job.application.allocate(asks, releases).getContainers()) {
      ContainerId id = container.getId();
      if (job.masterId == null) {
        job.masterId = id;
        job.application.getCurrentAppAttempt().setMasterContainer(container);
        ((RMContainerImpl) rig.scheduler.getRMContainer(id)).setAMContainer(true);
        askForTheRest(job);
      } else {
        job.running.add(id);
        at(now + job.duration * MILLISECOND, 0, () -> complete(job, id));
      }
    }
  }

  private void askForTheRest(Job job) {
    call(job, List.of(request(1, job.task, job.tasks - job.finished - job.running.size())), List.of());
  }

  private void complete(Job job, ContainerId task) {
    if (!job.running.remove(task)) {
      return;
    }
    lastProgress = now;
    call(job, List.of(), List.of(task));
    if (++job.finished == job.tasks) {
      job.application.endAttempt(false);
      job.application.end();
      outcome.ends[job.number] = now / MILLISECOND;
      unfinished--;
    }
  }

  private void preempt(ProportionalCapacityPreemptionPolicy policy) {
    policy.editSchedule();
    for (SchedulerEvent event : rig.takePosted()) {
      rig.scheduler.handle(event);
      if (event.getType() == SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE) {
        killed(((ContainerPreemptEvent) event).getContainer().getContainerId());
      }
    }
  }

  private void killed(ContainerId container) {
    Job job = jobs.get(container.getApplicationAttemptId().getApplicationId());
    outcome.kills++;
    if (container.equals(job.masterId)) {
      job.application.endAttempt(false);
      startAttempt(job);
    } else if (job.running.remove(container)) {
      askForTheRest(job);
    }
  }
}
