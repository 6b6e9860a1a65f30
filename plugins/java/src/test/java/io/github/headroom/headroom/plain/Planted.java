package io.github.headroom.headroom.plain;

import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.NodeState;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Plugin;
import io.github.headroom.headroom.sdk.Promise;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.UsersManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** Serves the plain counterparts with a planted fault, for the tests of the SDK. */
public final class Planted {
  private static final Duration NAP = Duration.ofSeconds(3);

  private Planted() {}

  public static void main(String[] arguments) {
    Plugin.serve(options -> {
      String fault = options.text("fault", "none", "what is wrong");
      Plugin plugin = new Plugin("planted", Promise.exact())
          .withNodeTracker((cluster, clock) -> tracker(fault, new PlainNodeTracker(cluster, clock)));
      if (!fault.equals("no-manager")) {
        plugin.withUsersManager((queue, clock) -> manager(fault, new PlainUsersManager(queue), clock));
      }
      return plugin;
    });
  }

  private static NodeTracker tracker(String fault, Placer plain) {
    return switch (fault) {
      case "no-admission" -> replacing(NodeTracker.class, plain, "", null);
      case "unbounded" -> replacing(NodeTracker.class, plain, "node", call -> {
        NodeState node = (NodeState) call.call();
        return node.withAllocated(Resource.ZERO);
      });
      default -> plain;
    };
  }

  private static UsersManager manager(String fault, Admitter plain, Clock clock) {
    return switch (fault) {
      case "no-admission" -> replacing(UsersManager.class, plain, "", null);
      case "unbounded" -> replacing(UsersManager.class, plain, "mayAssign", call -> true);
      case "throws" -> replacing(Admitter.class, plain, "submit", call -> List.of().get(0));
      case "refuses" -> replacing(Admitter.class, plain, "submit", call -> Resource.of(-1, 0).checked());
      case "deadlocks" -> replacing(Admitter.class, plain, "submit", call -> new CompletableFuture<>().get());
      case "hoards" -> {
        List<long[]> kept = new ArrayList<>();
        yield replacing(Admitter.class, plain, "finish", call -> {
          kept.add(new long[2]);
          return call.call();
        });
      }
      case "leaves-thread" -> {
        FutureTask<Object> endless = new FutureTask<>(() -> new CompletableFuture<>().get());
        new Thread(endless, "refresher").start();
        yield plain;
      }
      case "waits-for-timer" -> replacing(Admitter.class, plain, "submit", call -> {
        CountDownLatch rung = new CountDownLatch(1);
        clock.after(NAP, rung::countDown);
        rung.await();
        return call.call();
      });
      default -> plain;
    };
  }

  private interface Replacement {
    Object answer(Callable<Object> original) throws Exception;
  }

  /** Shows only one interface of a component, with one of its methods replaced. */
  private static <T> T replacing(Class<T> type, T plain, String name, Replacement replacement) {
    InvocationHandler handler = (proxy, method, arguments) -> {
      Callable<Object> original = () -> method.invoke(plain, arguments);
      try {
        return method.getName().equals(name) ? replacement.answer(original) : original.call();
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
