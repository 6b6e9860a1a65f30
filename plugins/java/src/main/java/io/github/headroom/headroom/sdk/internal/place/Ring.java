package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.sdk.internal.wire.Wire;
import java.util.stream.IntStream;

/**
 * A Ring holds one worker's containers. A step first ends the container in the next slot, if there is one, and then
 * tries to place a new one there. So a container lives for one turn of the ring, and a worker releases only what it was
 * granted.
 */
public final class Ring {
  private final Placing placing;
  private final Request[] granted; // An empty slot is null.
  private final String[] nodes;
  private int next;

  private long placed;
  private long overUserLimit;
  private long overQueueMaximum;
  private long nodeFull;

  Ring(Placing placing, int slots) {
    this.placing = placing;
    granted = new Request[slots];
    nodes = new String[slots];
  }

  public void place(Request request) {
    int slot = next;
    next = slot + 1 == granted.length ? 0 : slot + 1;
    end(slot);

    QueueHalf queue = placing.queues.get(request.queue());
    switch (queue.tryAllocate(request.user(), request.amount())) {
      case OVER_USER_LIMIT -> overUserLimit++;
      case OVER_QUEUE_MAXIMUM -> overQueueMaximum++;
      case GRANTED -> {
        String node = placing.chooseNode(request);
        if (placing.nodes.tryPlace(node, request.amount())) {
          placed++;
          granted[slot] = request;
          nodes[slot] = node;
        } else {
          nodeFull++;
          queue.release(request.user(), request.amount());
        }
      }
    }
  }

  private void end(int slot) {
    Request request = granted[slot];
    if (request != null) {
      granted[slot] = null;
      placing.nodes.vacate(nodes[slot], request.amount());
      placing.queues.get(request.queue()).release(request.user(), request.amount());
    }
  }

  public void endAll() {
    IntStream.range(0, granted.length).forEach(this::end);
  }

  public void resetCounts() {
    placed = 0;
    overUserLimit = 0;
    overQueueMaximum = 0;
    nodeFull = 0;
  }

  /** Adds its counts to the measurement, and lists the containers that the worker still holds. */
  public void report(Measurement.Builder measurement, Measurement.Worker.Builder worker) {
    measurement
        .setPlaced(measurement.getPlaced() + placed)
        .setOverUserLimit(measurement.getOverUserLimit() + overUserLimit)
        .setOverQueueMaximum(measurement.getOverQueueMaximum() + overQueueMaximum)
        .setNodeFull(measurement.getNodeFull() + nodeFull);
    for (int slot = 0; slot < granted.length; slot++) {
      Request request = granted[slot];
      if (request != null) {
        worker.addHeldBuilder()
            .setQueue(request.queue())
            .setUser(request.user())
            .setNode(nodes[slot])
            .setAmount(Wire.write(request.amount()));
      }
    }
  }
}
