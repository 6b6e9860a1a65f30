package io.github.headroom.headroom.sdk.internal.replay;

import com.sun.management.ThreadMXBean;
import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.protocol.Trial;
import io.github.headroom.headroom.sdk.internal.place.Placing;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** A Crew is the workers of one call of Measure. They keep their places on their tapes from one window to the next. */
final class Crew {
  private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final ScheduledExecutorService TIMER = Executors.newSingleThreadScheduledExecutor();
  private static final int PROCS = Runtime.getRuntime().availableProcessors();
  // Beyond this many histograms, each keeps one significant digit and not two.
  private static final int MAX_FINE_HISTOGRAMS = 4096;

  final boolean crowded;
  final long sampleEvery;
  final long turn; // A crowded worker yields once in this many steps, as in the Go runner.
  final Lock[] callerLocks; // There is one for each queue. The array is null unless the trial asks for them.
  final int kinds;
  final int digits;
  final Placing placing; // It is null if the tapes place nothing.
  private final Supervisor supervisor;
  private final Timers clock;
  private final List<Worker> workers = new ArrayList<>();

  Crew(Supervisor supervisor, Timers clock, List<Tape> tapes, Trial trial, Placing placing) {
    this.supervisor = supervisor;
    this.clock = clock;
    this.placing = placing;
    int lastKind = 0;
    int lastQueue = 0;
    for (Tape tape : tapes) {
      for (int i = 0; i < tape.length(); i++) {
        lastKind = Math.max(lastKind, tape.kind(i));
        lastQueue = Math.max(lastQueue, tape.queue(i));
      }
    }
    crowded = tapes.size() > PROCS;
    sampleEvery = Math.max(trial.getSampleEvery(), 1);
    turn = Math.max(Math.min(Math.min(4 * trial.getSampleEvery(), 256), 16384 / tapes.size()), 16);
    Stream<Lock> locks = Stream.generate(ReentrantLock::new);
    callerLocks = trial.getCallerLock() ? locks.limit(lastQueue + 1).toArray(Lock[]::new) : null;
    kinds = lastKind;
    digits = kinds * tapes.size() > MAX_FINE_HISTOGRAMS ? 1 : 2;
    for (Tape tape : tapes) {
      workers.add(new Worker(this, workers.size(), tape));
    }
  }

  /**
   * A Window is one run of the workers. It lasts until the last worker has stopped, so every step that it counts lies
   * within it.
   */
  static final class Window {
    final double rate;
    final int workers;
    volatile long began;
    volatile boolean stop;
    private final AtomicInteger running;
    private volatile boolean begun;
    private long elapsed;
    private long cpu;

    private Window(double rate, int workers) {
      this.rate = rate;
      this.workers = workers;
      running = new AtomicInteger(workers);
    }

    private void enter(long duration) {
      if (!begun) {
        beginOnce(duration);
      }
    }

    private synchronized void beginOnce(long duration) {
      if (!begun) {
        cpu = -CpuMeter.coarse();
        began = System.nanoTime();
        TIMER.schedule(() -> stop = true, duration, TimeUnit.NANOSECONDS);
        begun = true;
      }
    }

    private void leave() {
      if (running.decrementAndGet() == 0) {
        elapsed = System.nanoTime() - began;
        cpu += CpuMeter.coarse();
      }
    }
  }

  /** Runs one window at a rate in steps a second. A rate of 0 means as fast as possible. */
  Measurement.Builder run(long duration, double rate) throws FaultException, InterruptedException {
    workers.forEach(Worker::reset);
    Window window = new Window(rate, workers.size());
    LongAdder allocated = new LongAdder();
    CpuMeter meter = new CpuMeter();
    try {
      supervisor.run(clock, workers.size(), (worker, progress) -> {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        window.enter(duration);
        meter.enter();
        workers.get(worker).run(window, progress);
        window.leave();
        allocated.add(THREADS.getCurrentThreadAllocatedBytes() - before);
        meter.leave();
      });
    } finally {
      window.stop = true;
    }
    return Measurement.newBuilder()
        .setElapsed(window.elapsed)
        .setCpu(meter.refine(window.cpu))
        .setAllocations(-1)
        .setAllocatedBytes(allocated.sum())
        .setProcs(PROCS);
  }

  /** Adds what the workers counted in the last window. */
  Measurement.Builder complete(Measurement.Builder measurement) {
    workers.forEach(worker -> worker.report(measurement));
    if (placing != null) {
      placing.reportExcess(measurement);
    }
    return measurement.addAllLatencies(latencies());
  }

  /** Returns the last window's histograms, by kind of step, as the protocol wants them. */
  private List<String> latencies() {
    List<String> encoded = new ArrayList<>();
    for (int kind = 0; kind < kinds; kind++) {
      Histogram sum = new Histogram(workers.get(0).latencies[kind]); // This makes an empty one of the same range.
      for (Worker worker : workers) {
        sum.add(worker.latencies[kind]);
      }
      ByteBuffer buffer = ByteBuffer.allocate(sum.getNeededByteBufferCapacity());
      int length = sum.encodeIntoCompressedByteBuffer(buffer);
      encoded.add(Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length)));
    }
    return encoded;
  }
}
