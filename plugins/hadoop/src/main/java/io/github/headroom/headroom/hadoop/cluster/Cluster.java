package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.keys.Overrides;
import io.github.headroom.headroom.hadoop.lockstep.Driven;
import io.github.headroom.headroom.hadoop.lockstep.Load;
import io.github.headroom.headroom.hadoop.lockstep.Observation;
import io.github.headroom.headroom.hadoop.lockstep.Plan;
import io.github.headroom.headroom.hadoop.lockstep.Refusal;
import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.service.ServiceStateException;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A Cluster runs one variant under one load, a heartbeat at a time. In each heartbeat one node reports that its oldest
 * container has finished, and then that node's share of the masters make their calls. With 100 nodes and 300 masters,
 * for example, three masters call after each heartbeat, and in 100 heartbeats every node and every master calls once.
 */
final class Cluster implements Driven {
  private static final int CONTAINERS_ON_A_NODE = 50;
  private static final int NODES_IN_A_RACK = 40;
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);

  /**
   * This is something that the scheduler did. It stays in Hadoop's types while the clock runs, and is put in words
   * later.
   */
  private sealed interface Seen {
    Observation inWords();
  }

  private record Granted(long beat, ContainerId container, NodeId node) implements Seen {
    @Override
    public Observation inWords() {
      return new Observation(beat, "allocated " + container + " on " + node);
    }
  }

  private record Told(long beat, ApplicationId application, int containers, Resource headroom) implements Seen {
    @Override
    public Observation inWords() {
      return new Observation(beat,
          "gave " + application + " a headroom of " + headroom + ", with " + containers + " new containers");
    }
  }

  private final Rig rig;
  private final Load load;
  private final boolean async;
  private final List<RigNode> nodes = new ArrayList<>();
  private final List<Deque<ContainerId>> running = new ArrayList<>();
  private final List<Master> masters = new ArrayList<>();
  private final AtomicLong granted = new AtomicLong();
  /** This counts the containers that the scheduler could have granted by now. */
  private long due;
  /** This is the number of the present heartbeat, counted from 0. */
  private long beat;
  private List<Seen> observations = new ArrayList<>();

  Cluster(Plan.Variant variant, Overrides overrides, Plan plan, Plan.Cell cell) throws IOException, Refusal {
    load = cell.load;
    async = plan.async;
    Map<String, String> settings = Settings.of(plan, cell);
    CapacityScheduler scheduler = Schedulers.create(variant);
    try {
      rig = new Rig(scheduler, cell.generated.isEmpty() ? settings : Settings.withoutQueues(settings), overrides::applyTo);
    } catch (ServiceStateException | YarnRuntimeException | IllegalArgumentException e) {
      throw new Refusal("the scheduler refuses the queues: " + ExceptionUtils.getRootCause(e).getMessage());
    }
    Schedulers.requireOn(scheduler, variant);
    pause();
    for (int i = 0; i < cell.nodes; i++) {
      Resource size = Resources.multiply(Master.CONTAINER, CONTAINERS_ON_A_NODE);
      nodes.add(rig.addNode(i + 1, "/rack" + i / NODES_IN_A_RACK, size));
      running.add(new ArrayDeque<>());
    }
    if (!cell.generated.isEmpty()) {
      rig.refresh(settings);
    }
    for (int i = 0; i < cell.apps; i++) {
      for (Plan.Submitter user : cell.users) {
        submit(user);
      }
    }
    fill(settings, cell);
    rig.onAllocation(this::allocated);
    masters.forEach(Master::call);
  }

  private void submit(Plan.Submitter user) throws Refusal {
    CSQueue queue = rig.scheduler.getQueue(user.queue);
    if (queue == null || queue.getChildQueues() != null) {
      throw new Refusal(user.queue + " is not a leaf queue in Hadoop's scheduler");
    }
    Leaves.admitWithoutLimit(queue);
    ApplicationSubmissionContext submission = RigApplication.submission(masters.size() + 1, user.queue);
    RigApplication application = new RigApplication(rig, user.name, submission, Master.request(1));
    Optional<String> rejection = rig.submit(application, null);
    if (rejection.isPresent()) {
      throw new Refusal("the scheduler rejects an application: " + rejection.get());
    }
    application.startWithMaster();
    masters.add(new Master(application, load.isEndless()));
  }

  /**
   * Puts the load's resting state in place as recovered containers, because stock would take minutes to allocate that
   * many.
   */
  private void fill(Map<String, String> settings, Plan.Cell cell) throws IOException {
    boolean fair = cell.ordering.equals("fair");
    Map<String, Map<String, List<RigApplication>>> byQueueAndUser = new TreeMap<>();
    for (Master master : masters) {
      byQueueAndUser.computeIfAbsent(master.application.getQueue(), unused -> new LinkedHashMap<>())
          .computeIfAbsent(master.application.getUser(), unused -> new ArrayList<>())
          .add(master.application);
    }
    List<ContainerId> containers = new ArrayList<>();
    byQueueAndUser.forEach((queue, byUser) -> {
      long guaranteedMemory = rig.scheduler.getQueue(queue).getEffectiveCapacity("").getMemorySize();
      int guarantee = (int) (guaranteedMemory / Master.CONTAINER.getMemorySize());
      if (load == Load.FULL && !cell.generated.isEmpty()) {
        // The busy leaves also use the idle ones' capacity.
        guarantee = cell.nodes * CONTAINERS_ON_A_NODE / byQueueAndUser.size();
      }
      PrimitiveIterator.OfInt holdings = IntStream.of(load.holdings(guarantee, byUser.size(), fair)).iterator();
      byUser.values().forEach(applications -> containers.addAll(deal(holdings.nextInt(), applications)));
      if (load == Load.LIMIT) {
        String factor = String.valueOf(Load.cappingFactor(guarantee, byUser.size()));
        settings.put(Rig.PREFIX + queue + ".user-limit-factor", factor);
      }
    });
    Collections.shuffle(containers, new Random(1));
    for (int i = 0; i < Math.min(containers.size(), nodes.size() * CONTAINERS_ON_A_NODE); i++) {
      nodes.get(i % nodes.size()).recover(containers.get(i), Master.CONTAINER, Master.PRIORITY);
      running.get(i % nodes.size()).add(containers.get(i));
    }
    rig.refresh(settings);
    // Recovery does not tell the fair policy what an application holds.
    byQueueAndUser.keySet().forEach(queue -> Leaves.rankAfresh(rig.scheduler.getQueue(queue)));
  }

  /** Divides a user's containers evenly among its applications. */
  private static List<ContainerId> deal(int containers, List<RigApplication> applications) {
    return IntStream.range(0, containers)
        .mapToObj(i -> applications.get(i % applications.size()).containerId(1 + i / applications.size()))
        .toList();
  }

  private void allocated(ContainerId container, NodeId node) {
    masterOf(container).granted();
    granted.incrementAndGet();
    if (!async) {
      observations.add(new Granted(beat, container, node));
    }
  }

  private Master masterOf(ContainerId container) {
    return masters.get(container.getApplicationAttemptId().getApplicationId().getId() - 1);
  }

  @Override
  public int nodeCount() {
    return nodes.size();
  }

  @Override
  public long granted() {
    return granted.get();
  }

  @Override
  public void run(int heartbeats) {
    observations = new ArrayList<>();
    rig.resume();
    for (int i = 0; i < heartbeats; i++) {
      int turn = (int) (beat % nodes.size());
      heartbeat(turn);
      int first = masters.size() * turn / nodes.size();
      int end = masters.size() * (turn + 1) / nodes.size();
      masters.subList(first, end).forEach(this::call);
      beat++;
      if (async && beat % nodes.size() == 0) {
        awaitScheduler();
      }
    }
    pause();
  }

  @Override
  public List<Observation> observations() {
    return observations.stream().map(Seen::inWords).toList();
  }

  private void heartbeat(int turn) {
    ContainerId oldest = running.get(turn).poll();
    if (oldest != null) {
      nodes.get(turn).finish(oldest);
      masterOf(oldest).finished();
      due += load.isEndless() ? 1 : 0;
    }
    nodes.get(turn).heartbeat();
  }

  private void call(Master master) {
    due += load.isEndless() ? 0 : master.shortfall();
    Allocation answer = master.call();
    for (Container container : answer.getContainers()) {
      int turn = container.getNodeId().getPort() - 1;
      nodes.get(turn).launch(container.getId());
      running.get(turn).add(container.getId());
    }
    observations.add(new Told(
        beat, master.application.getApplicationId(), answer.getContainers().size(), answer.getResourceLimit()));
  }

  /**
   * Waits until the scheduling threads have refilled what the last heartbeat of each node freed, or have stopped making
   * progress.
   */
  private void awaitScheduler() {
    long seen = granted.get();
    long lastProgress = System.nanoTime();
    while (granted.get() < due && System.nanoTime() - lastProgress < PATIENCE) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      if (granted.get() > seen) {
        seen = granted.get();
        lastProgress = System.nanoTime();
      }
    }
    due = granted.get();
  }

  /** Pauses this variant's scheduling threads, to leave the processors to the other variants. */
  private void pause() {
    if (async) {
      rig.pause();
      while (rig.scheduler.getAsyncSchedulingPendingBacklogs() > 0) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      }
    }
  }

  @Override
  public void close() {
    rig.close();
  }
}
