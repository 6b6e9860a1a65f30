package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A Master is an application master. It either replaces each container that finishes, or asks for containers without
 * end.
 */
final class Master {
  static final Resource CONTAINER = Resource.newInstance(1024, 1);
  static final Priority PRIORITY = Priority.newInstance(1);
  /**
   * An endless master asks for more once its request falls below this. The number is no larger because Hadoop adds up
   * a queue's pending vcores in 32 bits.
   */
  private static final int ENDLESS = 5_000;

  final RigApplication application;
  private final boolean endless;
  /**
   * This counts the containers that were asked for and not yet allocated. The scheduler's committing thread lowers it.
   */
  private final AtomicInteger outstanding = new AtomicInteger();
  private int finishedSinceLastCall;

  Master(RigApplication application, boolean endless) {
    this.application = application;
    this.endless = endless;
  }

  static ResourceRequest request(int containers) {
    return ResourceRequest.newInstance(PRIORITY, ResourceRequest.ANY, Resources.clone(CONTAINER), containers, true, "");
  }

  void granted() {
    outstanding.decrementAndGet();
  }

  void finished() {
    finishedSinceLastCall++;
  }

  /** Returns how many more containers the next call will ask for. */
  int shortfall() {
    if (endless) {
      return outstanding.get() < ENDLESS ? 2 * ENDLESS : 0;
    }
    return finishedSinceLastCall;
  }

  /** Calls the scheduler. Like Hadoop's client, it sends its request only if that has changed. */
  Allocation call() {
    int more = shortfall();
    finishedSinceLastCall = 0;
    List<ResourceRequest> asks = more == 0 ? List.of() : List.of(request(Math.max(0, outstanding.addAndGet(more))));
    return application.allocate(asks, List.of());
  }
}
