package io.github.headroom.headroom.yarn;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityHeadroomProvider;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;

/** The private members of Hadoop that the jar reaches. They are found before anything is changed. */
final class Internals {
  /** The methods of UsersManager that work without the state that RunningTotalsUsersManager takes over. */
  private static final List<String> SAFE_TO_INHERIT =
      Arrays.asList("getUserLimit", "setUserLimit", "getUserLimitFactor", "setUserLimitFactor");

  final Hidden<CSQueue, Lock> writeLock = new Hidden<>(AbstractCSQueue.class, "writeLock", Lock.class);
  final Hidden<CSQueue, UsersManager> usersManager = new Hidden<>(Release.LEAF, "usersManager", UsersManager.class);
  final Hidden<CSQueue, QueueOrderingPolicy> queueOrdering =
      new Hidden<>(Release.PARENT, "queueOrderingPolicy", QueueOrderingPolicy.class);
  final LimitCache limitCache = new LimitCache();
  final QueueWatch.Fitter watches = new QueueWatch.Fitter();

  private final Hidden<FiCaSchedulerApp, CapacityHeadroomProvider> headroomProvider =
      new Hidden<>(FiCaSchedulerApp.class, "headroomProvider", CapacityHeadroomProvider.class);
  private final Hidden<CapacityHeadroomProvider, User> headroomUser =
      new Hidden<>(CapacityHeadroomProvider.class, "user", User.class);
  private final Hidden<CapacityHeadroomProvider, FiCaSchedulerApp> headroomAttempt =
      new Hidden<>(CapacityHeadroomProvider.class, "application", FiCaSchedulerApp.class);
  private final Method setOrderingPolicy = Release.LEAF.getDeclaredMethod("setOrderingPolicy", OrderingPolicy.class);

  Internals() throws ReflectiveOperationException {
    setOrderingPolicy.setAccessible(true);
    activeFlag();
    requireOverridden(UsersManager.class, RunningTotalsUsersManager.class, ReleaseUsersManager.class);
  }

  /** A method that a patch has added to Hadoop's class would run on totals that nothing updates. */
  static void requireOverridden(Class<?> stock, Class<?>... replacements) {
    List<Method> ours = new ArrayList<>();
    for (Class<?> replacement : replacements) {
      Collections.addAll(ours, replacement.getDeclaredMethods());
    }
    for (Method method : stock.getDeclaredMethods()) {
      boolean visible = Modifier.isPublic(method.getModifiers()) || Modifier.isProtected(method.getModifiers());
      boolean overridden = ours.stream().anyMatch(our -> haveOneSignature(our, method));
      if (visible && !overridden && !SAFE_TO_INHERIT.contains(method.getName())) {
        throw new UnsupportedOperationException("it does not know the method " + method);
      }
    }
  }

  private static boolean haveOneSignature(Method a, Method b) {
    return a.getName().equals(b.getName()) && Arrays.equals(a.getParameterTypes(), b.getParameterTypes());
  }

  /** The queue copies its applications into the new policy. */
  void setOrderingPolicy(CSQueue leaf, OrderingPolicy<FiCaSchedulerApp> policy) {
    try {
      setOrderingPolicy.invoke(leaf, policy);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Reports whether an attempt takes its headroom from this very user, as it does once its queue has visited it. Until
   * then it has none, or that of its last attempt, of its last queue, or of a user that Hadoop has since forgotten.
   */
  boolean hasHeadroomOf(User user, FiCaSchedulerApp attempt) {
    CapacityHeadroomProvider provider = headroomProvider.of(attempt);
    return provider != null && headroomUser.of(provider) == user && headroomAttempt.of(provider) == attempt;
  }

  @SuppressWarnings("unchecked") // the field is declared so
  Recordings recordingsOf(ActivitiesManager activities) {
    Map<ApplicationId, Long> deadlines =
        new Hidden<>(ActivitiesManager.class, "recordingAppActivitiesUntilSpecifiedTime", Map.class).of(activities);
    return new Recordings(activities, deadlines);
  }

  static Hidden<UserInfo, Boolean> activeFlag() {
    return new Hidden<>(UserInfo.class, "isActive", Boolean.class);
  }
}
