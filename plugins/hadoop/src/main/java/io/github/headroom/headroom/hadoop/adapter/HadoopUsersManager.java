package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Application;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Decision;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.Preparer;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.Scope;
import io.github.headroom.headroom.sdk.User;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This class plays the part of Hadoop's leaf queue: it calls the users manager in the order in which the real queue
 * does.
 *
 * <p>It takes the queue's write lock only where the manager's own lock is not enough. There are three such places.
 * Counting a user's applications and then removing the user must be atomic. New settings arrive in several calls. And
 * admission must decide and record atomically.
 */
final class HadoopUsersManager implements Admitter, Preparer.Forgetting {
  /** An Attempt holds what the real queue and the application's attempt would know of an application. */
  private static final class Attempt {
    final ApplicationId id;
    final AtomicInteger askingOfUser;
    boolean running; // The queue's lock guards it.
    volatile boolean asking;

    Attempt(int number, AtomicInteger askingOfUser) {
      id = ApplicationId.newInstance(0, number);
      this.askingOfUser = askingOfUser;
    }

    void setAsking(boolean now) {
      if (asking != now) {
        asking = now;
        askingOfUser.addAndGet(now ? 1 : -1);
      }
    }
  }

  /** Hadoop keeps a queue's metrics for ever, by its name, so a name is used again once its queue is closed. */
  private static final BitSet NUMBERS_IN_USE = new BitSet();
  private static final AtomicInteger NONE = new AtomicInteger();

  private final int number;
  private final StandInQueue queue;
  private final Lock lock;
  private final ManagerAdapter manager;
  private final boolean forceRefresh;
  private final QueueUsage queueUsage = new QueueUsage();

  // These fields change only while no call runs.
  private final Amounts amounts = new Amounts();
  private Map<Application, Attempt> attempts = new HashMap<>();
  private Map<String, AtomicInteger> askingByUser = new HashMap<>();
  private final Map<Queue, QueueSettings> preparedSettings = new IdentityHashMap<>();
  private boolean admitting;

  HadoopUsersManager(Queue settings, Clock clock, ManagerClass managerClass, boolean forceRefresh) {
    number = NUMBERS_IN_USE.nextClearBit(0);
    NUMBERS_IN_USE.set(number);
    queue = StandInQueue.of(new QueueSettings(settings), "queue" + number);
    lock = queue.lock();
    manager = managerClass.make(queue.context(clock));
    manager.configure(settings.mulp(), settings.factor());
    this.forceRefresh = forceRefresh;
  }

  @Override
  public void prepare(Resource amount) {
    amounts.prepare(amount);
  }

  @Override
  public void prepare(Application application) {
    AtomicInteger asking = askingByUser.computeIfAbsent(application.user(), user -> new AtomicInteger());
    attempts.computeIfAbsent(application, first -> new Attempt(first.id(), asking));
  }

  @Override
  public void prepare(Queue settings) {
    if (settings.calculator() != queue.settings().source.calculator()) {
      throw new IllegalArgumentException("Hadoop cannot change its calculator while it runs");
    }
    preparedSettings.computeIfAbsent(settings, QueueSettings::new);
  }

  @Override
  public void prepareForAdmission() {
    admitting = true;
  }

  /**
   * An attempt that neither runs nor asks can be dropped and prepared again. The maps are made afresh, because a
   * HashMap never shrinks.
   */
  @Override
  public void forget() {
    amounts.forget();
    preparedSettings.clear();
    attempts.values().removeIf(attempt -> !attempt.running && !attempt.asking);
    attempts = new HashMap<>(attempts);
    askingByUser = new HashMap<>();
    attempts.forEach((application, attempt) -> askingByUser.put(application.user(), attempt.askingOfUser));
  }

  @Override
  public void submit(Application application) {
    lock.lock();
    try {
      manager.submit(application.user());
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void start(Application application) {
    Attempt attempt = attempts.get(application);
    lock.lock();
    try {
      if (!attempt.running) {
        attempt.running = true;
        manager.start(application.user());
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void ask(Application application) {
    Attempt attempt = attempts.get(application);
    manager.activate(application.user(), attempt.id);
    attempt.setAsking(true);
  }

  @Override
  public void satisfied(Application application) {
    Attempt attempt = attempts.get(application);
    manager.deactivate(application.user(), attempt.id);
    attempt.setAsking(false);
  }

  /** Ends the attempt and then the application. In Hadoop these are two events, and others may come between. */
  @Override
  public void finish(Application application) {
    Attempt attempt = attempts.get(application);
    lock.lock();
    try {
      manager.finish(application.user(), attempt.running);
      attempt.running = false;
      satisfied(application);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void allocate(String user, String partition, Resource amount) {
    changeUsage(user, partition, amount, true);
  }

  @Override
  public void release(String user, String partition, Resource amount) {
    changeUsage(user, partition, amount, false);
  }

  /**
   * Hadoop always takes the queue's lock here. This takes it only once admission is in use, because nothing else needs
   * it, and it would hide the cost of the manager's own lock.
   */
  private void changeUsage(String user, String partition, Resource amount, boolean allocate) {
    boolean locked = admitting;
    if (locked) {
      lock.lock();
    }
    try {
      manager.changeUsage(user, amounts.get(amount), queue.settings().cluster, partition, allocate);
      queueUsage.add(partition, amount, allocate ? 1 : -1);
    } finally {
      if (locked) {
        lock.unlock();
      }
    }
  }

  /** Makes the two tests with which Hadoop commits a proposal, and then records the allocation. */
  @Override
  public Decision tryAllocate(String user, String partition, Resource amount, Mode mode) {
    lock.lock();
    try {
      if (!mayAssign(user, partition, mode)) {
        return Decision.OVER_USER_LIMIT;
      }
      if (!queueUsage.get(partition).plus(amount).fits(queue.settings().source.maximum(partition, mode))) {
        return Decision.OVER_QUEUE_MAXIMUM;
      }
      allocate(user, partition, amount);
      return Decision.GRANTED;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Resource limit(String user, String partition, Scope scope, Mode mode) {
    return Amounts.fromHadoop(hadoopLimit(user, partition, scope, mode));
  }

  private org.apache.hadoop.yarn.api.records.Resource hadoopLimit(
      String user, String partition, Scope scope, Mode mode) {
    var cluster = queue.settings().cluster;
    if (forceRefresh) {
      manager.refresh(Set.of(partition), cluster);
    }
    SchedulingMode scheduling = mode == Mode.RESPECT_EXCLUSIVITY
        ? SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
        : SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
    return scope == Scope.ACTIVE_USERS
        ? manager.activeLimit(user, cluster, partition, scheduling)
        : manager.allLimit(user, cluster, partition, scheduling);
  }

  /** As when Hadoop proposes a container, the limit and the usage are read at different instants. */
  @Override
  public boolean mayAssign(String user, String partition, Mode mode) {
    var limit = hadoopLimit(user, partition, Scope.ACTIVE_USERS, mode);
    return !Resources.greaterThan(queue.calculator(), queue.settings().cluster, manager.used(user, partition), limit);
  }

  /** Hadoop's own method is private, and takes its bounds from the scheduler. This uses the same arithmetic. */
  @Override
  public Resource headroom(String user, String partition, Resource queueLimit, Resource free) {
    QueueSettings settings = queue.settings();
    var limit = hadoopLimit(user, partition, Scope.ACTIVE_USERS, Mode.RESPECT_EXCLUSIVITY);
    var ofUser = Resources.subtractNonNegative(limit, manager.used(user, partition));
    var ofQueue = Resources.subtractNonNegative(amounts.get(queueLimit), Amounts.toHadoop(queueUsage.get(partition)));
    var least = Resources.componentwiseMin(ofUser, ofQueue);
    var room = Resources.roundDown(queue.calculator(), least, settings.minAllocation);
    var total = settings.partition(partition).total();
    return Amounts.fromHadoop(Resources.min(queue.calculator(), total, amounts.get(free), room));
  }

  @Override
  public int activeUsers() {
    if (forceRefresh) {
      // Only a recompute counts the users whose applications are all pending.
      limit("", Queue.DEFAULT_PARTITION, Scope.ALL_USERS, Mode.RESPECT_EXCLUSIVITY);
    }
    return manager.activeUsers();
  }

  @Override
  public List<User> users() {
    return manager.users().stream().map(UserInfo.class::cast).map(this::describe).toList();
  }

  private User describe(UserInfo info) {
    // The manager tells whether a user asks, but not with how many applications.
    int asking = info.getIsActive() ? Math.max(1, askingByUser.getOrDefault(info.getUsername(), NONE).get()) : 0;
    Map<String, Resource> used = new HashMap<>();
    for (var usage : info.getResourceUsageInfo().getPartitionResourceUsages()) {
      used.put(usage.getPartitionName(), Amounts.fromHadoop(usage.getUsed().getResource()));
    }
    used.values().removeIf(Resource::isZero);
    return new User(info.getUsername(), info.getUserWeight(),
        info.getNumPendingApplications(), info.getNumActiveApplications(), asking, used);
  }

  /** Does what a refresh of the queues does, or, if only sizes change, what the arrival of a node does. */
  @Override
  public void reconfigure(Queue next) {
    QueueSettings settings = preparedSettings.get(next);
    lock.lock();
    try {
      QueueSettings old = queue.settings();
      queue.setSettings(settings);
      if (!settings.hasSameUserLimits(old)) {
        manager.configure(next.mulp(), next.factor());
      }
      Set<String> partitions = new HashSet<>(old.source.partitions().keySet());
      partitions.addAll(next.partitions().keySet());
      manager.refresh(partitions, settings.cluster);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    manager.close();
    NUMBERS_IN_USE.clear(number);
  }
}
