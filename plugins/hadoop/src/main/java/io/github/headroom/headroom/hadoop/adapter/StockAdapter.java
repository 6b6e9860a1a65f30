package io.github.headroom.headroom.hadoop.adapter;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Calls Hadoop's UsersManager, or a subclass, as the real leaf queue does. */
public class StockAdapter implements ManagerAdapter {
  private final UsersManager manager;

  /** Uses the manager that the queue has made itself. */
  public StockAdapter(Context context) {
    manager = context.queue().getUsersManager();
  }

  /** Gives the queue another manager first. Hadoop has no hook for that, so it sets the queue's field. */
  static ManagerAdapter make(Constructor<?> constructor, Context context) throws ReflectiveOperationException {
    if (constructor.getDeclaringClass() != UsersManager.class) {
      Field field = AbstractLeafQueue.class.getDeclaredField("usersManager");
      field.setAccessible(true);
      field.set(context.queue(),
          constructor.newInstance(context.metrics(), context.queue(), context.labels(), context.calculator()));
    }
    return new StockAdapter(context);
  }

  @Override
  public void configure(float mulp, float factor) {
    manager.setUserLimit(mulp);
    manager.setUserLimitFactor(factor);
    manager.updateUserWeights();
  }

  @Override
  public void refresh(Set<String> partitions, Resource cluster) {
    for (String partition : partitions) {
      manager.updateUsageRatio(partition, cluster);
    }
    manager.userLimitNeedsRecompute();
  }

  @Override
  public void submit(String user) {
    manager.getUserAndAddIfAbsent(user).submitApplication();
  }

  @Override
  public void start(String user) {
    manager.getUserAndAddIfAbsent(user).activateApplication();
  }

  @Override
  public void finish(String name, boolean wasRunning) {
    UsersManager.User user = manager.getUserAndAddIfAbsent(name);
    user.finishApplication(wasRunning);
    if (user.getTotalApplications() == 0) {
      manager.removeUser(name);
    }
  }

  @Override
  public void activate(String user, ApplicationId application) {
    manager.activateApplication(user, application);
  }

  @Override
  public void deactivate(String user, ApplicationId application) {
    manager.deactivateApplication(user, application);
  }

  @Override
  public void changeUsage(String user, Resource amount, Resource cluster, String partition, boolean allocate) {
    manager.updateUserResourceUsage(user, amount, cluster, partition, allocate);
  }

  @Override
  public Resource activeLimit(String user, Resource cluster, String partition, SchedulingMode mode) {
    return manager.getComputedResourceLimitForActiveUsers(user, cluster, partition, mode);
  }

  @Override
  public Resource allLimit(String user, Resource cluster, String partition, SchedulingMode mode) {
    return manager.getComputedResourceLimitForAllUsers(user, cluster, partition, mode);
  }

  @Override
  public Resource used(String name, String partition) {
    UsersManager.User user = manager.getUser(name);
    return user == null ? Resources.none() : user.getUsed(partition);
  }

  @Override
  public int activeUsers() {
    return manager.getNumActiveUsers();
  }

  @Override
  public List<UserInfo> users() {
    return manager.getUsersInfo();
  }

  /**
   * Closes the manager if it is Closeable. One that starts a thread should be, or a check would leave thousands
   * running.
   */
  @Override
  public void close() {
    if (manager instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
