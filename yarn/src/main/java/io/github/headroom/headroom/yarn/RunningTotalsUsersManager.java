package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This users manager gives the answers of Hadoop's UsersManager without visiting every user.
 *
 * <p>In places Hadoop's answers depend on the order of past events, and not only on the present state. This class
 * copies each such quirk, because any of them can change an allocation. Comments that begin "As in Hadoop" mark them.
 *
 * <p>One lock guards every write. A limit that is current is read without it.
 */
public class RunningTotalsUsersManager extends ReleaseUsersManager {
  private final Object lock = new Object();
  private final QueueMetrics metrics;
  private final AbstractCSQueue queue;
  private final RMNodeLabelsManager labels;
  private final ResourceCalculator calculator;

  // A float32 sum of weights depends on the order in which these two maps are iterated. So each map is of the class
  // that Hadoop uses, and gets the same insertions and removals as Hadoop's.
  private final Map<String, User> users;
  private final Map<String, User> activeUsers = new HashMap<>();
  private final WeightSum allWeights;
  private final WeightSum activeWeights = new WeightSum(activeUsers.values());

  /**
   * This has each user's applications that are asking for containers. As in Hadoop, a user that is removed and created
   * again can be in this map and yet not be active.
   */
  private final Map<String, Set<ApplicationId>> askingApplications = new ConcurrentHashMap<>();
  private final Map<String, Partition> partitions = new ConcurrentHashMap<>();

  /**
   * A computed limit is reused until this number changes. As in Hadoop, adding or removing a user does not change it.
   */
  private volatile long version;
  private int pendingOnlyUsers;
  /**
   * As in Hadoop, the limit on application masters sees pendingOnlyUsers as it was when a user limit was last computed.
   */
  private volatile int reportedPendingOnlyUsers;
  private volatile UsersListener listener = UsersListener.NONE;

  /** Takes the arguments of Hadoop's class, so that it can stand in for it anywhere. */
  public RunningTotalsUsersManager(
      QueueMetrics metrics, AbstractCSQueue queue, RMNodeLabelsManager labels, ResourceCalculator calculator) {
    this(metrics, queue, labels, calculator, new ConcurrentHashMap<>());
  }

  private RunningTotalsUsersManager(
      QueueMetrics metrics, AbstractCSQueue queue, RMNodeLabelsManager labels, ResourceCalculator calculator,
      Map<String, User> users) {
    super(metrics, queue, labels, calculator);
    this.metrics = metrics;
    this.queue = queue;
    this.labels = labels;
    this.calculator = calculator;
    this.users = users;
    allWeights = new WeightSum(users.values());
  }

  /**
   * Returns a manager that takes over from a queue's stock one. The queue must not have had an attempt yet. Its only
   * users are then the empty ones that Hadoop made while it checked submissions.
   */
  static RunningTotalsUsersManager replacing(
      AbstractCSQueue queue, RMNodeLabelsManager labels, ResourceCalculator calculator) {
    UsersManager stock = Release.LEAF.cast(queue).getUsersManager();
    RunningTotalsUsersManager manager =
        new RunningTotalsUsersManager(queue.getMetrics(), queue, labels, calculator, stock.getUsers());
    manager.setUserLimit(stock.getUserLimit());
    manager.setUserLimitFactor(stock.getUserLimitFactor());
    manager.users.replaceAll((name, empty) -> manager.new Account(name));
    manager.updateUserWeights();
    return manager;
  }

  void setListener(UsersListener listener) {
    this.listener.orderWillChange();
    this.listener = listener;
  }

  @Override
  public Map<String, User> getUsers() {
    return users;
  }

  @Override
  public User getUser(String name) {
    return users.get(name);
  }

  @Override
  public User getUserAndAddIfAbsent(String name) {
    synchronized (lock) {
      User user = users.get(name);
      if (user == null) {
        user = new Account(name);
        user.setWeight(Release.weightOf(name, queue));
        users.put(name, user);
        allWeights.add(user.getWeight());
      }
      return user;
    }
  }

  /**
   * As in Hadoop, a removed user's usage stays in the usage ratio and in the active users' usage, and its applications
   * still count as asking.
   */
  @Override
  public void removeUser(String name) {
    synchronized (lock) {
      Account account = (Account) users.remove(name);
      if (account == null) {
        return;
      }
      account.recount();
      allWeights.remove(account.getWeight());
      if (activeUsers.remove(name) != null) {
        activeWeights.remove(account.getWeight());
      }
    }
    listener.forgotten(name);
  }

  @Override
  public void updateUserWeights() {
    synchronized (lock) {
      users.forEach((name, user) -> user.setWeight(Release.weightOf(name, queue)));
      allWeights.recount();
      activeWeights.recount();
      version++;
    }
  }

  @Override
  public ArrayList<UserInfo> getUsersInfo() {
    synchronized (lock) {
      ArrayList<UserInfo> descriptions = super.getUsersInfo();
      PrivateField<UserInfo, Boolean> isActive = Internals.activeFlag();
      descriptions.forEach(user -> isActive.set(user, activeUsers.containsKey(user.getUsername())));
      return descriptions;
    }
  }

  @Override
  public void activateApplication(String name, ApplicationId application) {
    noteAsking(name, application);
    listener.asked(application);
  }

  private void noteAsking(String name, ApplicationId application) {
    synchronized (lock) {
      User known = users.get(name);
      if (known != null && known.getActiveApplications() <= 0) {
        return;
      }
      if (!askingApplications.containsKey(name)) {
        askingApplications.put(name, new HashSet<>());
        metrics.incrActiveUsers();
        version++;
        join(getUserAndAddIfAbsent(name));
      }
      if (askingApplications.get(name).add(application)) {
        metrics.activateApp(name);
      }
    }
  }

  @Override
  public void deactivateApplication(String name, ApplicationId application) {
    synchronized (lock) {
      Set<ApplicationId> asking = askingApplications.get(name);
      if (asking == null || !asking.remove(application)) {
        return;
      }
      metrics.deactivateApp(name);
      if (asking.isEmpty()) {
        askingApplications.remove(name);
        metrics.decrActiveUsers();
        version++;
        leave(name);
      }
    }
  }

  private void join(User user) {
    activeUsers.put(user.getUserName(), user);
    activeWeights.add(user.getWeight());
    partitions.forEach((label, partition) -> Resources.addTo(partition.activeUsage, user.getUsed(label)));
  }

  private void leave(String name) {
    User user = activeUsers.remove(name);
    if (user == null) {
      return;
    }
    activeWeights.remove(user.getWeight());
    partitions.forEach((label, partition) -> Resources.subtractFrom(partition.activeUsage, user.getUsed(label)));
  }

  @Override
  public int getNumActiveUsers() {
    return askingApplications.size() + reportedPendingOnlyUsers;
  }

  @Override
  public int getNumActiveUsersWithOnlyPendingApps() {
    return reportedPendingOnlyUsers;
  }

  /** As in Hadoop, a late release creates its user again, with a usage below zero. */
  @Override
  User changeUsage(String name, Resource amount, Resource cluster, String label, boolean allocated) {
    User user;
    synchronized (lock) {
      user = getUserAndAddIfAbsent(name);
      Partition partition = partition(label);
      boolean active = activeUsers.containsKey(name);
      if (allocated) {
        user.getResourceUsage().incUsed(label, amount);
        Resources.addTo(partition.activeUsage, active ? amount : Resources.none());
      } else {
        user.getResourceUsage().decUsed(label, amount);
        Resources.subtractFrom(partition.activeUsage, active ? amount : Resources.none());
      }
      // As in Hadoop, this float32 sum drifts, and it becomes NaN after a change in an empty partition.
      partition.usageRatio += user.updateUsageRatio(calculator, labels.getResourceByLabel(label, cluster), label);
      version++;
    }
    listener.usageChanged(name);
    return user;
  }

  @Override
  public void updateUsageRatio(String label, Resource cluster) {
    synchronized (lock) {
      Resource total = labels.getResourceByLabel(label, cluster);
      float ratio = 0;
      for (User user : users.values()) {
        ratio += user.setAndUpdateUsageRatio(calculator, total, label);
      }
      partition(label).usageRatio = ratio;
    }
  }

  @Override
  public float getUsageRatio(String label) {
    synchronized (lock) {
      return partition(label).usageRatio;
    }
  }

  @Override
  public void userLimitNeedsRecompute() {
    synchronized (lock) {
      version++;
    }
  }

  @Override
  protected long getLatestVersionOfUsersState() {
    return version;
  }

  @Override
  public Resource getComputedResourceLimitForActiveUsers(
      String name, Resource cluster, String label, SchedulingMode mode) {
    User user = users.get(name);
    Resource limit = base(Scope.ACTIVE_USERS, label, mode, cluster).ofWeight(weightOf(user));
    if (user != null) {
      user.setUserResourceLimit(limit);
    }
    return limit;
  }

  @Override
  public Resource getComputedResourceLimitForAllUsers(
      String name, Resource cluster, String label, SchedulingMode mode) {
    return Resources.clone(base(Scope.ALL_USERS, label, mode, cluster).ofWeight(weightOf(users.get(name))));
  }

  private static float weightOf(User user) {
    return user == null ? 1 : user.getWeight();
  }

  /**
   * Returns the active users' base limit if it is current, and otherwise null. It never computes a limit. The value
   * depends on the moment at which it is computed, so that must happen just when it would in stock.
   */
  BaseLimit currentBase(String label, SchedulingMode mode) {
    return ifCurrent(partition(label).bases(Scope.ACTIVE_USERS).get(mode));
  }

  private BaseLimit ifCurrent(BaseLimit base) {
    return base != null && isCurrent(base) ? base : null;
  }

  boolean isCurrent(BaseLimit base) {
    return base.version == version;
  }

  boolean existedBeforeThisVersion(String name) {
    Account account = (Account) users.get(name);
    return account != null && account.firstVersion != version;
  }

  private BaseLimit base(Scope scope, String label, SchedulingMode mode, Resource cluster) {
    Map<SchedulingMode, BaseLimit> bases = partition(label).bases(scope);
    BaseLimit limit = ifCurrent(bases.get(mode));
    if (limit != null) {
      return limit;
    }
    synchronized (lock) {
      limit = ifCurrent(bases.get(mode));
      if (limit == null) {
        Resource base = compute(scope, label, mode, cluster);
        limit = new BaseLimit(version, base, calculator, queue.getMinimumAllocation(), bases.get(mode));
        reportedPendingOnlyUsers = pendingOnlyUsers;
        bases.put(mode, limit);
      }
      return limit;
    }
  }

  private Resource compute(Scope scope, String label, SchedulingMode mode, Resource cluster) {
    Partition partition = partition(label);
    Resource total = labels.getResourceByLabel(label, cluster);
    if (partition.formula == null || !partition.formula.stillHolds(total, this)) {
      partition.formula = new LimitFormula(queue, calculator, label, total, this);
    }
    Resource capacity = partition.formula.capacity(partition.usageRatio);
    if (scope == Scope.ALL_USERS) {
      return partition.formula.base(capacity, allWeights.get(), capacity, mode);
    }
    Resource pool = Resources.add(partition.activeUsage, queue.getMinimumAllocation());
    return partition.formula.base(pool, activeWeights.get(), capacity, mode);
  }

  private Partition partition(String label) {
    Partition partition = partitions.get(label);
    return partition != null ? partition : partitions.computeIfAbsent(label, unused -> new Partition());
  }

  private enum Scope {
    ACTIVE_USERS,
    ALL_USERS
  }

  private static final class Partition {
    final Resource activeUsage = Resource.newInstance(0, 0);
    float usageRatio;
    LimitFormula formula;
    private final Map<SchedulingMode, BaseLimit> activeBases = new ConcurrentHashMap<>();
    private final Map<SchedulingMode, BaseLimit> allBases = new ConcurrentHashMap<>();

    Map<SchedulingMode, BaseLimit> bases(Scope scope) {
      return scope == Scope.ACTIVE_USERS ? activeBases : allBases;
    }
  }

  /** An Account is a User that keeps pendingOnlyUsers up to date. Hadoop finds that number by scanning every user. */
  private final class Account extends User {
    private final Map<String, Float> shares = new HashMap<>(2);
    private final long firstVersion = version;
    private boolean counted;

    Account(String name) {
      super(name);
    }

    @Override
    public void submitApplication() {
      super.submitApplication();
      recount();
    }

    @Override
    public void activateApplication() {
      super.activateApplication();
      recount();
    }

    @Override
    public void finishApplication(boolean wasActive) {
      super.finishApplication(wasActive);
      recount();
    }

    /**
     * Returns the change in the user's share of the partition. Hadoop's method takes three locks. This one needs none
     * of its own, because its callers hold the manager's lock.
     */
    @Override
    public float updateUsageRatio(ResourceCalculator calculator, Resource total, String label) {
      float share = calculator.ratio(getUsed(label), total);
      Float before = shares.put(label, share);
      return share - (before == null ? 0 : before);
    }

    @Override
    public float setAndUpdateUsageRatio(ResourceCalculator calculator, Resource total, String label) {
      shares.remove(label);
      return updateUsageRatio(calculator, total, label);
    }

    void recount() {
      synchronized (lock) {
        boolean counts = users.get(getUserName()) == this
            && getPendingApplications() > 0
            && getActiveApplications() <= 0;
        if (counts != counted) {
          pendingOnlyUsers += counts ? 1 : -1;
          counted = counts;
        }
      }
    }
  }
}
