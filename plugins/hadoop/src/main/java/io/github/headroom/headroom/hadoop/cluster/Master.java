package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.util.resource.Resources;

/** An application master that keeps its containers up to a number, or else asks without end. */
final class Master {
  static final Resource CONTAINER = Resource.newInstance(1024, 1);
  static final Priority PRIORITY = Priority.newInstance(1);
  /** No more than this, because Hadoop adds up a queue's pending vcores in 32 bits. */
  private static final int ENDLESS = 5_000;

  final RigApplication application;
  private final boolean endless;
  /** Asked for and not yet allocated. The committing thread lowers it. */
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

  /** Like Hadoop's client, it sends a request only if that has changed. */
  Allocation call() {
    int more = shortfall();
    finishedSinceLastCall = 0;
    List<ResourceRequest> asks = more == 0 ? List.of() : List.of(request(Math.max(0, outstanding.addAndGet(more))));
    return application.allocate(asks, List.of());
  }
}
