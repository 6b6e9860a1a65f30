package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.protocol.History;
import io.github.headroom.headroom.protocol.Inspection;
import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.protocol.Program;
import io.github.headroom.headroom.protocol.Result;
import io.github.headroom.headroom.protocol.Setup;
import io.github.headroom.headroom.protocol.Trial;
import io.github.headroom.headroom.sdk.Cluster;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Refusal;
import io.github.headroom.headroom.sdk.internal.place.Placing;
import io.github.headroom.headroom.sdk.internal.profile.Profiler;
import io.github.headroom.headroom.sdk.internal.wire.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A Host plays programs on the components that one call of Open made, with a thread for each tape. */
public final class Host {
  /** While several tapes are recorded, a worker pauses once in this many operations, on average. */
  private static final int PAUSE_EVERY = 16;

  private final Design design;
  private final Setup setup;
  private final Supervisor supervisor;
  private final Set<Thread> earlierThreads = OwnThreads.all().collect(Collectors.toSet());
  private int resourceTypes;
  private Components components;
  /** This has the programs that have been played. It is null if they cannot be repeated, or never need to be. */
  private Journal journal;
  /**
   * The heap after close is measured only once, since the harness inspects many times while it waits for threads to
   * end.
   */
  private Inspection closedWeight;

  public Host(Design design, Setup setup) throws FaultException, InterruptedException {
    this.design = setup.getPaired() ? design.paired() : design;
    this.setup = setup;
    supervisor = new Supervisor(setup.getPatience());
    resourceTypes = Wire.resourceTypesIn(setup);
    journal = design.declareResourceTypes() == null ? null : new Journal();
    open();
  }

  private void open() throws FaultException, InterruptedException {
    List<Queue> queues = setup.getQueuesList().stream().map(Wire::read).toList();
    Cluster cluster = new Cluster(Wire.read(setup.getMaxAllocation()), Duration.ofNanos(setup.getRegistrationWait()));
    Timers clock = setup.getVirtualClock() ? new VirtualClock() : new RealClock();
    supervisor.alone(clock, () -> components = new Components(design, queues, cluster, resourceTypes, clock));
  }

  public void close() throws FaultException, InterruptedException {
    Components closing = components;
    components = null;
    supervisor.alone(closing.clock(), closing::close);
  }

  public boolean isOpen() {
    return components != null;
  }

  /** Measures the heap and lists the implementation's threads. After {@link #close}, it shows what was left behind. */
  public Inspection inspect() throws FaultException, InterruptedException {
    if (isOpen()) {
      supervisor.alone(components.clock(), components::forgetArguments);
    } else if (closedWeight == null) {
      closedWeight = weigh();
    }
    Inspection weight = isOpen() ? weigh() : closedWeight;
    return weight.toBuilder().addAllGoroutines(OwnThreads.stacksSince(earlierThreads)).build();
  }

  /** Inspects a process in which nothing has been opened. */
  public static Inspection weigh() {
    return Inspection.newBuilder().setHeapBytes(Heap.liveBytes()).build();
  }

  /** Makes the components ready for a program. With fixed resource types, that can mean starting afresh. */
  private void admit(Program program) throws FaultException, InterruptedException {
    if (design.declareResourceTypes() == null) {
      return;
    }
    int needed = Wire.resourceTypesIn(program);
    if (needed > resourceTypes) {
      if (journal == null) {
        throw new IllegalArgumentException("it cannot take a further type of resource this late: list it in a queue");
      }
      resourceTypes = needed;
      close();
      open();
      for (Program earlier : journal.programs()) {
        repeat(earlier);
      }
    }
    if (journal != null && !journal.add(program)) {
      journal = null;
    }
  }

  private void repeat(Program program) throws FaultException, InterruptedException {
    if (program.getContainersCount() > 0) {
      play(program);
    } else {
      playAndRecord(program); // Unlike play, this continues after a refusal.
    }
  }

  /** Returns null for a program that places nothing. */
  private Placing placing(Program program, boolean watchExcess) throws FaultException, InterruptedException {
    if (program.getContainersCount() == 0) {
      return null;
    }
    AtomicReference<Placing> placing = new AtomicReference<>();
    supervisor.alone(components.clock(), () -> placing.set(new Placing(
        components.managers(), components.queues(), components.tracker(), (int) program.getSlots(), watchExcess)));
    return placing.get();
  }

  public void apply(Program program) throws FaultException, InterruptedException {
    admit(program);
    play(program);
  }

  private void play(Program program) throws FaultException, InterruptedException {
    List<Tape> tapes = Decoder.decode(components, program, false);
    Placing placing = placing(program, false);
    supervisor.run(components.clock(), tapes.size(), (worker, progress) -> {
      Outcome outcome = new Outcome(placing == null ? null : placing.newRing());
      Tape tape = tapes.get(worker);
      for (int i = 0; i < tape.length(); i++) {
        tape.perform(i, outcome);
        progress.run();
      }
      if (placing != null) {
        outcome.ring.endAll();
      }
    });
  }

  public History record(Program program) throws FaultException, InterruptedException {
    admit(program);
    return playAndRecord(program);
  }

  private History playAndRecord(Program program) throws FaultException, InterruptedException {
    List<Tape> tapes = Decoder.decode(components, program, true);
    List<History.Tape.Builder> results = tapes.stream().map(tape -> History.Tape.newBuilder()).toList();
    AtomicLong ticks = new AtomicLong();
    supervisor.run(components.clock(), tapes.size(), (worker, progress) -> {
      Tape tape = tapes.get(worker);
      for (int i = 0; i < tape.length(); i++) {
        long call = ticks.incrementAndGet();
        results.get(worker).addResults(result(tape, i).setCall(call).setReturn(ticks.incrementAndGet()));
        progress.run();
        if (tapes.size() > 1 && ThreadLocalRandom.current().nextInt(PAUSE_EVERY) == 0) {
          LockSupport.parkNanos(1); // Otherwise, on a busy machine, the tapes would run one after another.
        }
      }
    });
    History.Builder history = History.newBuilder();
    results.forEach(history::addTapes);
    return history.build();
  }

  /** A tracker's nodes may be live, so reading them is part of the operation. */
  private static Result.Builder result(Tape tape, int position) throws InterruptedException {
    Outcome outcome = new Outcome(null);
    try {
      tape.attempt(position, outcome);
      return outcome.describe();
    } catch (Refusal refusal) {
      return Result.newBuilder().setError(refusal.getMessage());
    }
  }

  public Measurement measure(Trial trial) throws FaultException, InterruptedException, IOException {
    admit(trial.getProgram());
    journal = null;
    List<Tape> tapes = Decoder.decode(components, trial.getProgram(), false);
    if (tapes.isEmpty() || tapes.stream().anyMatch(tape -> tape.length() == 0)) {
      throw new IllegalArgumentException("every worker needs a tape");
    }
    Crew crew = new Crew(supervisor, components.clock(), tapes, trial, placing(trial.getProgram(), trial.getExcess()));
    System.gc(); // This collects the request's garbage, so that no window pays for it.
    boolean settled = WarmUp.untilCompiled(crew);
    Measurement.Builder measurement;
    if (trial.getProfile()) {
      measurement = profile(crew, trial);
    } else {
      crew.run(trial.getWarmup(), trial.getRate());
      measurement = crew.run(trial.getDuration(), trial.getRate());
    }
    return crew.complete(measurement).setUnsettled(!settled).build();
  }

  /** The recorder starts before the warm-up, because starting it disturbs the process. */
  private static Measurement.Builder profile(Crew crew, Trial trial)
      throws FaultException, InterruptedException, IOException {
    try (Profiler profiler = new Profiler()) {
      crew.run(trial.getWarmup(), trial.getRate());
      profiler.beginWindow();
      Measurement.Builder measurement = crew.run(trial.getDuration(), trial.getRate());
      return measurement.putAllProfiles(profiler.endWindow(measurement.getCpu()));
    }
  }
}
