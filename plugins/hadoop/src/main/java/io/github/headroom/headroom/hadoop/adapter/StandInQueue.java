package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.protocol.User;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerQueueContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserWeights;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A leaf queue that does nothing but call its UsersManager, in the order in which the real one does.
 *
 * <p>It takes the queue's write lock only where the manager's own lock is not enough: a user's application counts
 * and its removal are check-then-act, and new settings arrive piece by piece.
 */
public final class StandInQueue extends AbstractLeafQueue {
  /** What the real queue and the application's attempt know of an application. */
  public static final class Application {
    private final String user;
    private final ApplicationId id;
    private final AtomicInteger askingOfUser;
    private boolean running; // guarded by the queue's write lock
    private volatile boolean asking;

    private Application(String user, int number, AtomicInteger askingOfUser) {
      this.user = user;
      this.id = ApplicationId.newInstance(0, number);
      this.askingOfUser = askingOfUser;
    }

    private void setAsking(boolean now) {
      if (asking != now) {
        asking = now;
        askingOfUser.addAndGet(now ? 1 : -1);
      }
    }
  }

  private record Key(String user, int number) {}

  private final StandInScheduler scheduler;
  private final UsersManager manager = getUsersManager();
  private final boolean forceRefresh;
  // These two change only while no tape runs.
  private final Map<Key, Application> applications = new HashMap<>();
  private final Map<String, AtomicInteger> askingByUser = new HashMap<>();

  StandInQueue(String name, QueueSettings settings, boolean forceRefresh) throws IOException {
    this(name, new StandInScheduler(settings), forceRefresh);
  }

  private StandInQueue(String name, StandInScheduler scheduler, boolean forceRefresh) throws IOException {
    super(new CapacitySchedulerQueueContext(scheduler), name, null, null);
    this.scheduler = scheduler;
    this.forceRefresh = forceRefresh;
    applyUserLimits(scheduler.settings);
  }

  /** Returns the one Application of that user and number. No tape may be running. */
  public Application application(String user, int number) {
    return applications.computeIfAbsent(new Key(user, number),
        key -> new Application(user, number, askingByUser.computeIfAbsent(user, name -> new AtomicInteger())));
  }

  public void submit(Application application) {
    writeLock.lock();
    try {
      manager.getUserAndAddIfAbsent(application.user).submitApplication();
    } finally {
      writeLock.unlock();
    }
  }

  public void start(Application application) {
    writeLock.lock();
    try {
      if (!application.running) {
        application.running = true;
        manager.getUserAndAddIfAbsent(application.user).activateApplication();
      }
    } finally {
      writeLock.unlock();
    }
  }

  public void ask(Application application) {
    manager.activateApplication(application.user, application.id);
    application.setAsking(true);
  }

  public void satisfied(Application application) {
    manager.deactivateApplication(application.user, application.id);
    application.setAsking(false);
  }

  /** Ends the attempt and then the application. In Hadoop these are two events, and others may come between. */
  public void finish(Application application) {
    writeLock.lock();
    try {
      UsersManager.User user = manager.getUserAndAddIfAbsent(application.user);
      user.finishApplication(application.running);
      application.running = false;
      if (user.getTotalApplications() == 0) {
        manager.removeUser(application.user);
      }
      satisfied(application);
    } finally {
      writeLock.unlock();
    }
  }

  public void changeUsage(String user, String partition, Resource amount, boolean allocate) {
    manager.updateUserResourceUsage(user, amount, cluster(), partition, allocate);
  }

  public Resource activeLimit(String user, String partition, SchedulingMode mode) {
    refreshIfForced(partition);
    return getResourceLimitForActiveUsers(user, cluster(), partition, mode);
  }

  public Resource allLimit(String user, String partition, SchedulingMode mode) {
    refreshIfForced(partition);
    return getResourceLimitForAllUsers(user, cluster(), partition, mode);
  }

  public int activeUsers() {
    if (forceRefresh) {
      // Only a recompute counts the users whose applications are all pending.
      allLimit("", "", SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    }
    return manager.getNumActiveUsers();
  }

  private void refreshIfForced(String partition) {
    if (forceRefresh) {
      manager.updateUsageRatio(partition, cluster());
      manager.userLimitNeedsRecompute();
    }
  }

  /** Returns what the ResourceManager's web page shows. */
  public List<User> users() {
    return manager.getUsersInfo().stream().map(this::describe).toList();
  }

  private User describe(UserInfo info) {
    User.Builder user = User.newBuilder()
        .setName(info.getUsername())
        .setWeight(info.getUserWeight())
        .setPending(info.getNumPendingApplications())
        .setRunning(info.getNumActiveApplications());
    // The manager tells whether a user asks, but not with how many applications.
    if (info.getIsActive()) {
      user.setAsking(Math.max(1, askingByUser.get(info.getUsername()).get()));
    }
    for (var usage : info.getResourceUsageInfo().getPartitionResourceUsages()) {
      Resource used = usage.getUsed().getResource();
      if (!used.equals(Resources.none())) {
        user.putUsed(usage.getPartitionName(), Amounts.write(used));
      }
    }
    return user.build();
  }

  /** Does what a refresh of the queues does, or, if only sizes change, what the arrival of a node does. */
  public void reconfigure(QueueSettings settings) {
    writeLock.lock();
    try {
      QueueSettings old = scheduler.settings;
      scheduler.settings = settings;
      if (!settings.hasSameUserLimits(old)) {
        applyUserLimits(settings);
      }
      Set<String> partitions = new HashSet<>(old.source.getPartitionsMap().keySet());
      partitions.addAll(settings.source.getPartitionsMap().keySet());
      for (String partition : partitions) {
        manager.updateUsageRatio(partition, settings.cluster);
      }
      manager.userLimitNeedsRecompute();
    } finally {
      writeLock.unlock();
    }
  }

  /** Refuses settings that a running Hadoop cannot take. */
  public void checkReconfigurable(QueueSettings settings) {
    if (settings.source.getDominant() != scheduler.settings.source.getDominant()) {
      throw new IllegalArgumentException("Hadoop cannot change its calculator while it runs");
    }
  }

  private void applyUserLimits(QueueSettings settings) {
    manager.setUserLimit(settings.source.getMulp());
    manager.setUserLimitFactor(settings.source.getFactor());
    manager.updateUserWeights();
  }

  private Resource cluster() {
    return scheduler.settings.cluster;
  }

  // What the manager asks of its queue.

  @Override
  public Resource getMinimumAllocation() {
    return scheduler.settings.minAllocation;
  }

  @Override
  public UserWeights getUserWeights() {
    return scheduler.settings.weights;
  }

  @Override
  public Resource getEffectiveCapacity(String partition) {
    return scheduler.settings.partition(partition).min();
  }

  @Override
  public Resource getEffectiveMaxCapacityDown(String partition, Resource step) {
    return Resources.normalizeDown(getQueueContext().getResourceCalculator(), scheduler.settings.partition(partition).max(), step);
  }
}
