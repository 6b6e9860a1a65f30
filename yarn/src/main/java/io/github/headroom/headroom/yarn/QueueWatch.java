package io.github.headroom.headroom.yarn;

import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock.WriteLock;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;

/**
 * A QueueWatch reports that a queue's pending resources, usage or capacities have changed.
 *
 * <p>Hadoop has no listener for those, but it writes each under a lock of its own. So the watch wraps those three
 * locks, and reports when one is released. A reader first rearms the watch and then reads the queue. Any change is
 * therefore either seen by that read or reported afterwards.
 */
final class QueueWatch {
  private volatile Runnable listener = () -> {};
  /**
   * A change is reported only while this is set, and clears it. One container changes a queue a dozen times, and one
   * report is enough.
   */
  private volatile boolean armed;

  /** A Factory attaches watches to queues. */
  static final class Factory {
    private final PrivateField<AbstractResourceUsage, WriteLock> lockOfAmounts =
        new PrivateField<>(AbstractResourceUsage.class, "writeLock", WriteLock.class);
    private final PrivateField<QueueCapacities, WriteLock> lockOfCapacities =
        new PrivateField<>(QueueCapacities.class, "writeLock", WriteLock.class);

    /** Returns a queue's watch. The first call must come before the queue's first attempt. */
    QueueWatch on(CSQueue queue) {
      WriteLock present = lockOfAmounts.of(queue.getQueueResourceUsage());
      if (present instanceof ReportingLock) {
        return ((ReportingLock) present).watch;
      }
      QueueWatch watch = new QueueWatch();
      watch.wrap(lockOfAmounts, queue.getQueueResourceUsage());
      watch.wrap(lockOfAmounts, queue.getQueueResourceQuotas());
      watch.wrap(lockOfCapacities, queue.getQueueCapacities());
      return watch;
    }
  }

  private <O> void wrap(PrivateField<O, WriteLock> lock, O owner) {
    lock.set(owner, new ReportingLock(lock.of(owner), this));
  }

  void reportTo(Runnable listener) {
    this.listener = listener;
    rearm();
  }

  void rearm() {
    armed = true;
  }

  private void changed() {
    if (armed) {
      armed = false;
      listener.run();
    }
  }

  /** This wrapper overrides only lock and unlock, because Hadoop calls nothing else on these locks. */
  @SuppressWarnings("serial") // The lock is never serialized.
  private static final class ReportingLock extends WriteLock {
    private final WriteLock stock;
    private final QueueWatch watch;

    ReportingLock(WriteLock stock, QueueWatch watch) {
      super(new ReentrantReadWriteLock());
      this.stock = stock;
      this.watch = watch;
    }

    @Override
    public void lock() {
      stock.lock();
    }

    @Override
    public void unlock() {
      stock.unlock();
      watch.changed();
    }
  }
}
