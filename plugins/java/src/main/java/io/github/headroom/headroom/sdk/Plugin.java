package io.github.headroom.headroom.sdk;

import io.github.headroom.headroom.protocol.Declaration;
import io.github.headroom.headroom.sdk.internal.replay.Design;
import io.github.headroom.headroom.sdk.internal.server.Server;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * A Plugin describes what a program offers to the harness. This is a whole {@code main}:
 *
 * <pre>{@code
 * Plugin.serve(options -> new Plugin("mine", Promise.exact()).withUsersManager(MyManager::new));
 * }</pre>
 */
public final class Plugin {
  private final Declaration.Builder declaration;
  private BiFunction<Queue, Clock, ? extends UsersManager> usersManager;
  private BiFunction<Cluster, Clock, ? extends NodeTracker> nodeTracker;
  private IntConsumer declareResourceTypes;

  public Plugin(String name, Promise promise) {
    declaration = promise.declare().setName(name).setRuntime("Java " + Runtime.version());
  }

  /**
   * Serves the harness, and never returns. Nothing may be printed to standard output before it.
   *
   * @param configure is called once, with the options. The user sees the message of an IllegalArgumentException.
   */
  public static void serve(Function<Options, Plugin> configure) {
    Server.serve(given -> {
      Options options = new Options(given);
      return configure.apply(options).design(options);
    });
  }

  /** Offers a users manager. The factory is called for each queue, thousands of times in a check, so keep it cheap. */
  public Plugin withUsersManager(BiFunction<Queue, Clock, ? extends UsersManager> factory) {
    usersManager = factory;
    return this;
  }

  /** Offers a node tracker. */
  public Plugin withNodeTracker(BiFunction<Cluster, Clock, ? extends NodeTracker> factory) {
    nodeTracker = factory;
    return this;
  }

  public Plugin lacking(Lack... lacks) {
    for (Lack lack : lacks) {
      declaration.addLacks(lack.protocolName());
    }
    return this;
  }

  /** Names a library and its version, which is stored with every run. */
  public Plugin builtOn(String library) {
    declaration.setRuntime(library + ", " + declaration.getRuntime());
    return this;
  }

  /**
   * Supports a library that must know how many types of resource there are before it makes anything. The SDK passes
   * that number, from 2 to 4, to {@code declare} before it makes the components. If a further type appears later, the
   * SDK makes the components afresh and repeats the earlier calls.
   */
  public Plugin withFixedResourceTypes(IntConsumer declare) {
    declareResourceTypes = declare;
    return this;
  }

  private Design design(Options options) {
    declaration.addAllOptions(options.inForce());
    if (usersManager == null && nodeTracker == null) {
      throw new IllegalStateException("the plugin offers neither a users manager nor a node tracker");
    }
    return new Design(declaration.build(), usersManager, nodeTracker, declareResourceTypes);
  }
}
