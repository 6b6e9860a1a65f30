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

/**
 * This class finds the private members of Hadoop that the jar uses. It finds them all before anything is changed, so a
 * Hadoop that lacks one is left stock.
 */
final class Internals {
  /** These methods of UsersManager use none of the state that RunningTotalsUsersManager takes over. */
  private static final List<String> SAFE_TO_INHERIT =
      Arrays.asList("getUserLimit", "setUserLimit", "getUserLimitFactor", "setUserLimitFactor");

  final PrivateField<CSQueue, Lock> writeLock = new PrivateField<>(AbstractCSQueue.class, "writeLock", Lock.class);
  final PrivateField<CSQueue, UsersManager> usersManager =
      new PrivateField<>(Release.LEAF, "usersManager", UsersManager.class);
  final PrivateField<CSQueue, QueueOrderingPolicy> queueOrdering =
      new PrivateField<>(Release.PARENT, "queueOrderingPolicy", QueueOrderingPolicy.class);
  final LimitCache limitCache = new LimitCache();
  final QueueWatch.Factory watches = new QueueWatch.Factory();

  private final PrivateField<FiCaSchedulerApp, CapacityHeadroomProvider> headroomProvider =
      new PrivateField<>(FiCaSchedulerApp.class, "headroomProvider", CapacityHeadroomProvider.class);
  private final PrivateField<CapacityHeadroomProvider, User> headroomUser =
      new PrivateField<>(CapacityHeadroomProvider.class, "user", User.class);
  private final PrivateField<CapacityHeadroomProvider, FiCaSchedulerApp> headroomAttempt =
      new PrivateField<>(CapacityHeadroomProvider.class, "application", FiCaSchedulerApp.class);
  private final Method setOrderingPolicy = Release.LEAF.getDeclaredMethod("setOrderingPolicy", OrderingPolicy.class);

  Internals() throws ReflectiveOperationException {
    setOrderingPolicy.setAccessible(true);
    activeFlag();
    requireOverridden(UsersManager.class, RunningTotalsUsersManager.class, ReleaseUsersManager.class);
  }

  /**
   * Throws unless the replacements override every public and protected method of the stock class, apart from those that
   * are safe to inherit. A method that a patch has added to Hadoop's class would run on totals that nothing updates.
   */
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

  /** Gives a leaf queue a new ordering policy. The queue copies its applications into it. */
  void setOrderingPolicy(CSQueue leaf, OrderingPolicy<FiCaSchedulerApp> policy) {
    try {
      setOrderingPolicy.invoke(leaf, policy);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Reports whether an attempt computes its headroom from this very User object, as it does once its queue has visited
   * it. Until then the attempt has no source of headroom, or has one that belongs to its previous attempt, to its
   * previous queue, or to a user that Hadoop has since forgotten.
   */
  boolean hasHeadroomOf(User user, FiCaSchedulerApp attempt) {
    CapacityHeadroomProvider provider = headroomProvider.of(attempt);
    return provider != null && headroomUser.of(provider) == user && headroomAttempt.of(provider) == attempt;
  }

  @SuppressWarnings("unchecked") // Hadoop declares the field with these type arguments.
  Recordings recordingsOf(ActivitiesManager activities) {
    String field = "recordingAppActivitiesUntilSpecifiedTime";
    Map<ApplicationId, Long> deadlines = new PrivateField<>(ActivitiesManager.class, field, Map.class).of(activities);
    return new Recordings(activities, deadlines);
  }

  static PrivateField<UserInfo, Boolean> activeFlag() {
    return new PrivateField<>(UserInfo.class, "isActive", Boolean.class);
  }
}
