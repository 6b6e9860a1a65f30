package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Decision;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.UsersManager;
import java.util.concurrent.atomic.AtomicLongArray;

/** A QueueHalf is the part of a placement that admits the container to a queue, in the default partition. */
interface QueueHalf {
  Decision tryAllocate(String user, Resource amount);

  void release(String user, Resource amount);

  static QueueHalf of(UsersManager manager, Queue queue) {
    return manager instanceof Admitter admitter ? new Atomic(admitter) : new CheckThenAllocate(manager, queue);
  }

  record Atomic(Admitter manager) implements QueueHalf {
    @Override
    public Decision tryAllocate(String user, Resource amount) {
      return manager.tryAllocate(user, Queue.DEFAULT_PARTITION, amount, Mode.RESPECT_EXCLUSIVITY);
    }

    @Override
    public void release(String user, Resource amount) {
      manager.release(user, Queue.DEFAULT_PARTITION, amount);
    }
  }

  /**
   * This serves a manager that is no Admitter, as a scheduler would have to: it checks and then allocates. Other
   * workers can come between the two, so a cap or the maximum can be passed, but no container is lost. It keeps the
   * queue's usage itself.
   */
  final class CheckThenAllocate implements QueueHalf {
    private final UsersManager manager;
    private final Resource maximum;
    private final AtomicLongArray used = new AtomicLongArray(Resource.DIMENSIONS);

    CheckThenAllocate(UsersManager manager, Queue queue) {
      this.manager = manager;
      maximum = queue.maximum(Queue.DEFAULT_PARTITION, Mode.RESPECT_EXCLUSIVITY);
      manager.users().forEach(user -> add(user.used().getOrDefault(Queue.DEFAULT_PARTITION, Resource.ZERO), 1));
    }

    private void add(Resource amount, int sign) {
      for (int i = 0; i < Resource.DIMENSIONS; i++) {
        if (amount.at(i) != 0) {
          used.addAndGet(i, sign * amount.at(i));
        }
      }
    }

    @Override
    public Decision tryAllocate(String user, Resource amount) {
      if (!manager.mayAssign(user, Queue.DEFAULT_PARTITION, Mode.RESPECT_EXCLUSIVITY)) {
        return Decision.OVER_USER_LIMIT;
      }
      for (int i = 0; i < Resource.DIMENSIONS; i++) {
        if (used.get(i) + amount.at(i) > maximum.at(i)) {
          return Decision.OVER_QUEUE_MAXIMUM;
        }
      }
      manager.allocate(user, Queue.DEFAULT_PARTITION, amount);
      add(amount, 1);
      return Decision.GRANTED;
    }

    @Override
    public void release(String user, Resource amount) {
      manager.release(user, Queue.DEFAULT_PARTITION, amount);
      add(amount, -1);
    }
  }
}
