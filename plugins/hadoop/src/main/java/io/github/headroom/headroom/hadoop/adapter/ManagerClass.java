package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.hadoop.build.BuildLoader;
import io.github.headroom.headroom.sdk.Application;
import io.github.headroom.headroom.sdk.Calculator;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** This is the class that the option {@code manager} names, after a check that it can serve as a users manager. */
final class ManagerClass {
  static final String STOCK = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager";

  private final Class<?> type;
  private final Constructor<?> constructor;

  /** Refuses, with a message that names it, a class that is missing or does not fit. */
  static ManagerClass find(String given, BuildLoader loader) {
    String stock = loader.nameOf(STOCK);
    String name = loader.nameOf(given);
    boolean patchesTracker = name.equals(stock) && loader.isInPatch(ClusterNodeTracker.class.getName());
    if (loader.isPatched() && !loader.isInPatch(name) && !patchesTracker) {
      throw new IllegalArgumentException("the class " + name + " is not in the classpath: name yours with manager=");
    }
    try {
      return new ManagerClass(Class.forName(name), stock);
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException("the class " + name + " is not found: give its jar with classpath=", e);
    } catch (LinkageError e) {
      throw misfit(name, e.toString());
    }
  }

  private static IllegalArgumentException misfit(String name, String why) {
    return new IllegalArgumentException("the class " + name + " does not fit: " + why);
  }

  private ManagerClass(Class<?> type, String stock) {
    this.type = type;
    List<Class<?>> parameters = List.of(ManagerAdapter.Context.class);
    if (!isAdapter()) {
      if (!descends(type, stock)) {
        throw misfit(type.getName(), "it neither extends UsersManager nor implements ManagerAdapter");
      }
      parameters =
          List.of(QueueMetrics.class, AbstractLeafQueue.class, RMNodeLabelsManager.class, ResourceCalculator.class);
    }
    if (Modifier.isAbstract(type.getModifiers())) {
      throw misfit(type.getName(), "it is abstract");
    }
    constructor = constructorThatTakes(parameters);
    constructor.setAccessible(true);
  }

  /**
   * Finds a constructor that accepts these arguments. Its parameters may be more general, such as any AbstractCSQueue.
   */
  private Constructor<?> constructorThatTakes(List<Class<?>> arguments) {
    String wanted = arguments.stream().map(Class::getSimpleName).collect(Collectors.joining(", "));
    return Stream.of(type.getDeclaredConstructors())
        .filter(found -> ClassUtils.isAssignable(arguments.toArray(Class<?>[]::new), found.getParameterTypes()))
        .findFirst()
        .orElseThrow(() -> misfit(type.getName(), "it has no constructor that takes (" + wanted + ")"));
  }

  /** Compares classes by name, since a branch of Hadoop may not have the ancestor's class at all. */
  private static boolean descends(Class<?> type, String ancestor) {
    return type != null && (type.getName().equals(ancestor) || descends(type.getSuperclass(), ancestor));
  }

  boolean isAdapter() {
    return ManagerAdapter.class.isAssignableFrom(type);
  }

  ManagerAdapter make(ManagerAdapter.Context context) {
    try {
      if (isAdapter()) {
        return (ManagerAdapter) constructor.newInstance(context);
      }
      return StockAdapter.make(constructor, context);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof LinkageError error) {
        throw error;
      }
      throw new IllegalStateException("the constructor of " + type.getName() + " failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw misfit(type.getName(), e.toString());
    }
  }

  /**
   * Makes each call once. Java notices a missing method only when it is called, which would otherwise be during a
   * trial.
   */
  void rehearse() {
    try {
      makeEachCall();
    } catch (LinkageError e) {
      String advice = isAdapter() ? "" : ". If the build changes its methods, name a ManagerAdapter with manager=";
      throw misfit(type.getName(), e + advice);
    }
  }

  private void makeEachCall() {
    Resource size = Resource.of(1024, 1);
    String partition = Queue.DEFAULT_PARTITION;
    Queue queue = new Queue(Calculator.DEFAULT, false, size, 100, 1, Map.of(),
        Map.of(partition, new Queue.Partition(size, size, size)));
    Application application = new Application("user", 1);
    Amounts.declareTypes(2);
    HadoopUsersManager manager = new HadoopUsersManager(queue, new StoppedClock(), this, true);
    manager.prepare(application);
    manager.prepare(queue);
    manager.submit(application);
    manager.start(application);
    manager.ask(application);
    manager.allocate(application.user(), partition, size);
    manager.mayAssign(application.user(), partition, Mode.RESPECT_EXCLUSIVITY);
    manager.activeUsers();
    manager.users();
    manager.reconfigure(queue);
    manager.release(application.user(), partition, size);
    manager.finish(application);
    manager.close();
  }

  private static final class StoppedClock implements Clock {
    @Override
    public long nanoTime() {
      return 0;
    }

    @Override
    public Timer after(Duration delay, Runnable task) {
      return () -> true;
    }
  }
}
