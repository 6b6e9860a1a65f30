package io.github.headroom.headroom.hadoop.replay;

import io.github.headroom.headroom.hadoop.adapter.Components;
import io.github.headroom.headroom.protocol.History;
import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.protocol.Program;
import io.github.headroom.headroom.protocol.Trial;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Plays programs on the components of one Open, a thread for each tape. */
public final class Host {
  private final Components components;
  private final Supervisor supervisor;

  public Host(Components components, long patience) {
    this.components = components;
    supervisor = new Supervisor(patience);
  }

  public void apply(Program program) throws FaultException, InterruptedException {
    List<Tape> tapes = Decoder.decode(components, program, false);
    supervisor.run(tapes.size(), (worker, progress) -> {
      Outcome outcome = new Outcome();
      for (Tape.Operation operation : tapes.get(worker).operations()) {
        operation.perform(outcome);
        progress.run();
      }
    });
  }

  public History record(Program program) throws FaultException, InterruptedException {
    List<Tape> tapes = Decoder.decode(components, program, program.getTapesCount() > 1);
    List<History.Tape.Builder> results = tapes.stream().map(tape -> History.Tape.newBuilder()).toList();
    AtomicLong ticks = new AtomicLong();
    supervisor.run(tapes.size(), (worker, progress) -> {
      for (Tape.Operation operation : tapes.get(worker).operations()) {
        Outcome outcome = new Outcome();
        long call = ticks.incrementAndGet();
        operation.perform(outcome);
        // Hadoop's nodes are live, so reading them is part of the operation.
        results.get(worker).addResults(outcome.describe().setCall(call).setReturn(ticks.incrementAndGet()));
        progress.run();
      }
    });
    History.Builder history = History.newBuilder();
    results.forEach(history::addTapes);
    return history.build();
  }

  public Measurement measure(Trial trial) throws FaultException, InterruptedException {
    List<Tape> tapes = Decoder.decode(components, trial.getProgram(), false);
    if (tapes.isEmpty() || tapes.stream().anyMatch(tape -> tape.length() == 0)) {
      throw new IllegalArgumentException("every worker needs a tape");
    }
    Crew crew = new Crew(supervisor, tapes, trial);
    System.gc(); // of the request, so that no window pays for it
    WarmUp.untilCompiled(crew);
    crew.run(trial.getWarmup(), trial.getRate());
    return crew.run(trial.getDuration(), trial.getRate()).addAllLatencies(crew.latencies()).build();
  }
}
