package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.plain.PlainNodeTracker;
import io.github.headroom.headroom.plain.PlainUsersManager;
import io.github.headroom.headroom.protocol.Declaration;
import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Calculator;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Cluster;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.UsersManager;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;

/**
 * A Design is what a plugin's author has declared.
 *
 * @param usersManager the factory of users managers, or null if there is none; nodeTracker may be null too
 * @param declareResourceTypes null unless the number of resource types is fixed while components are open
 */
public record Design(
    Declaration declaration,
    BiFunction<Queue, Clock, ? extends UsersManager> usersManager,
    BiFunction<Cluster, Clock, ? extends NodeTracker> nodeTracker,
    IntConsumer declareResourceTypes) {
  private static final Resource ONE = Resource.of(1024, 1);
  private static final Queue SAMPLE = new Queue(Calculator.DEFAULT, false, ONE, 100, 1, Map.of(),
      Map.of(Queue.DEFAULT_PARTITION, new Queue.Partition(ONE, ONE, ONE)));

  /** Completes the declaration. It makes one of each component, to see whether that offers admission. */
  public Declaration declare() throws FaultException, InterruptedException {
    Declaration.Builder complete = declaration.toBuilder()
        .addLacks("simulate")
        .setExtraWarmup(WarmUp.LONGEST);
    if (usersManager == null) {
      complete.addLacks("users-manager");
    }
    if (nodeTracker == null) {
      complete.addLacks("node-tracker");
    }
    Set<Code> offers = EnumSet.of(Code.PLACE, Code.PLACE_BEST);
    if (!declaration.getLacksList().contains("virtual-time")) {
      offers.add(Code.TICK);
    }
    Timers clock = new VirtualClock();
    new Supervisor(0).alone(clock, () -> {
      Components sample = new Components(this, List.of(SAMPLE), new Cluster(ONE, Duration.ZERO), 2, clock);
      if (sample.managers().stream().anyMatch(Admitter.class::isInstance)) {
        offers.add(Code.TRY_ALLOCATE);
      }
      if (sample.tracker() instanceof Placer) {
        offers.addAll(List.of(Code.TRY_PLACE, Code.VACATE));
      }
      if (!Heap.canBeWeighed() || !sample.canForgetArguments()) {
        complete.addLacks("inspect");
      }
      sample.close();
    });
    offers.forEach(code -> complete.addOffers(code.protocolName()));
    return complete.build();
  }

  /** Returns this design with a plain counterpart for a component that it does not have. */
  Design paired() {
    return new Design(
        declaration,
        usersManager != null ? usersManager : (queue, clock) -> new PlainUsersManager(queue),
        nodeTracker != null ? nodeTracker : PlainNodeTracker::new,
        declareResourceTypes);
  }
}
