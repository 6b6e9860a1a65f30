package io.github.headroom.headroom.yarn;

import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock.WriteLock;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;

/**
 * Reports that a queue's pending resources, usage or capacities have changed.
 *
 * <p>Hadoop has no listener for those, but writes each under a lock of its own. So this stands in for the three locks, and
 * reports when one is released. The reader rearms it and then reads, so it sees a change or else hears of it.
 */
final class QueueWatch {
  private volatile Runnable listener = () -> {};
  /** A container changes a queue a dozen times, and only the first change is reported. */
  private volatile boolean armed;

  /** Puts watches on queues. */
  static final class Fitter {
    private final Hidden<AbstractResourceUsage, WriteLock> lockOfAmounts =
        new Hidden<>(AbstractResourceUsage.class, "writeLock", WriteLock.class);
    private final Hidden<QueueCapacities, WriteLock> lockOfCapacities =
        new Hidden<>(QueueCapacities.class, "writeLock", WriteLock.class);

    /** Returns a queue's watch. The first call must come before the queue's first attempt. */
    QueueWatch on(CSQueue queue) {
      WriteLock present = lockOfAmounts.of(queue.getQueueResourceUsage());
      if (present instanceof ReportingLock) {
        return ((ReportingLock) present).watch;
      }
      QueueWatch watch = new QueueWatch();
      watch.standIn(lockOfAmounts, queue.getQueueResourceUsage());
      watch.standIn(lockOfAmounts, queue.getQueueResourceQuotas());
      watch.standIn(lockOfCapacities, queue.getQueueCapacities());
      return watch;
    }
  }

  private <O> void standIn(Hidden<O, WriteLock> lock, O owner) {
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

  /** Hadoop calls only these two methods. */
  @SuppressWarnings("serial") // it is never stored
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
