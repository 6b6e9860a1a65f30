package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.protocol.Measurement;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** A Worker loops over one tape, and measures it in the same way as the Go runner. */
final class Worker {
  private static final long LONGEST_LATENCY = TimeUnit.MINUTES.toNanos(1);
  // Parking overshoots by about a tenth of a millisecond, so a paced worker spins
  // for the last stretch. It naps no longer than LONGEST_NAP, to notice the end.
  private static final long SPIN_FOR = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long LONGEST_NAP = TimeUnit.MILLISECONDS.toNanos(10);

  final Histogram[] latencies; // There is one for each kind of step.
  private final Crew crew;
  private final int number;
  private final Tape tape;
  private final SplittableRandom random;
  private final Outcome outcome;
  private long steps;
  private int position;
  private long untilSample;

  Worker(Crew crew, int number, Tape tape) {
    this.crew = crew;
    this.number = number;
    this.tape = tape;
    random = new SplittableRandom(number);
    outcome = new Outcome(crew.placing == null ? null : crew.placing.newRing());
    untilSample = gap();
    latencies = new Histogram[crew.kinds];
    Arrays.setAll(latencies, kind -> new Histogram(1, LONGEST_LATENCY, crew.digits));
  }

  /** Forgets the last window, but not the place on the tape. */
  void reset() {
    steps = 0;
    outcome.asked = 0;
    outcome.refused = 0;
    if (outcome.ring != null) {
      outcome.ring.resetCounts();
    }
    for (Histogram histogram : latencies) {
      histogram.reset();
    }
  }

  void report(Measurement.Builder measurement) {
    Measurement.Worker.Builder worker = Measurement.Worker.newBuilder().setSteps(steps).setPosition(position);
    if (outcome.ring != null) {
      outcome.ring.report(measurement, worker);
    }
    measurement.addWorkers(worker)
        .setAsked(measurement.getAsked() + outcome.asked)
        .setRefused(measurement.getRefused() + outcome.refused);
  }

  void run(Crew.Window window, Runnable progress) throws InterruptedException {
    // The loop's body is kept small, because the JVM throws away a compiled loop when it first exits. The first worker
    // always takes one step, however late it gets a core, so that no window is empty.
    while (!window.stop || number == 0 && steps == 0) {
      if (window.rate > 0) {
        stepIfDue(window);
      } else {
        stepAndSample();
      }
      progress.run();
    }
  }

  /** Times only a sample, as two clock reads cost as much as the cheapest steps. */
  private void stepAndSample() throws InterruptedException {
    if (untilSample-- > 0) {
      step();
    } else {
      long began = System.nanoTime();
      record(step(), began);
      untilSample = gap();
    }
    yieldIfCrowded();
  }

  /**
   * Returns how many steps to leave untimed. It is random, so that the samples do not keep hitting the same places on
   * the tape.
   */
  private long gap() {
    return random.nextLong(2 * crew.sampleEvery - 1);
  }

  /** Times a step from when it was due, which charges a stall to each step that it delayed. */
  private void stepIfDue(Crew.Window window) throws InterruptedException {
    double turn = number + (double) steps * window.workers;
    long due = window.began + (long) Math.min(turn / window.rate * 1e9, 1L << 62);
    long early = due - System.nanoTime();
    if (early > SPIN_FOR) {
      LockSupport.parkNanos(Math.min(early - SPIN_FOR, LONGEST_NAP));
    } else if (early > 0) {
      Thread.yield();
    } else {
      record(step(), due);
      yieldIfCrowded();
    }
  }

  private void yieldIfCrowded() {
    if (crew.crowded && steps % crew.turn == 0) {
      Thread.yield();
    }
  }

  private void record(int kind, long began) {
    latencies[kind - 1].recordValue(Math.min(Math.max(System.nanoTime() - began, 1), LONGEST_LATENCY));
  }

  private int step() throws InterruptedException {
    if (crew.callerLocks == null) {
      return perform();
    }
    Lock lock = crew.callerLocks[tape.queue(position)];
    lock.lock();
    try {
      return perform();
    } finally {
      lock.unlock();
    }
  }

  /** Performs the operations of one step, and returns its kind. */
  private int perform() throws InterruptedException {
    int at = position;
    int kind;
    do {
      tape.perform(at, outcome);
      kind = tape.kind(at++);
    } while (kind == 0);
    position = at == tape.length() ? 0 : at;
    steps++;
    return kind;
  }
}
