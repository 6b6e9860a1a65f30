package io.github.headroom.headroom.sdk;

import java.util.List;

/**
 * Keeps the users of one leaf queue and computes their limits. It must be safe for concurrent use.
 *
 * <p>A user exists while it has an application or holds a resource, and is active while one of its applications asks.
 * Limits depend on the present state only, and {@link Rule} computes them. A name in capitals is a {@link Refusal}.
 *
 * <p>Implement each default method, other than {@code close}, or declare that you {@link Lack} it.
 */
public interface UsersManager {
  /** Adds a pending application, or refuses with {@code DUPLICATE_APPLICATION}. */
  void submit(Application application);

  /**
   * Makes an application run. Like the next three methods, it refuses with {@code UNKNOWN_APPLICATION} if the user has
   * no such application. Repeating {@code start}, {@code ask} or {@code satisfied} does nothing.
   */
  void start(Application application);

  /** Gives an application outstanding requests, or refuses with {@code NOT_STARTED}. */
  void ask(Application application);

  /** Ends an application's outstanding requests. */
  void satisfied(Application application);

  /** Removes an application and withdraws its ask. It releases nothing. */
  void finish(Application application);

  /**
   * Adds to a user's usage, whatever the limit, and creates the user if need be. The amount and the sum must pass
   * {@link Resource#checked}.
   */
  void allocate(String user, String partition, Resource amount);

  /** Takes a checked amount from a user's usage, or refuses with {@code OVER_RELEASE}. */
  void release(String user, String partition, Resource amount);

  /** Returns a user's limit. A user that does not exist has weight 1, and an unknown partition has no usage. */
  Resource limit(String user, String partition, Scope scope, Mode mode);

  /** Returns every user, in any order. */
  List<User> users();

  /**
   * Reports whether a user is within its limit among the active users. Acting on the answer is a race, which an {@link
   * Admitter} avoids.
   */
  default boolean mayAssign(String user, String partition, Mode mode) {
    throw Lack.MAY_ASSIGN.undeclared();
  }

  /** Returns what a user can still get where exclusivity is respected. */
  default Resource headroom(String user, String partition, Resource queueLimit, Resource free) {
    throw Lack.HEADROOM.undeclared();
  }

  /** Counts the active users, and those with only pending applications. */
  default int activeUsers() {
    throw Lack.ACTIVE_USERS.undeclared();
  }

  /** Replaces the queue's settings, which must pass {@link Queue#checked}. */
  default void reconfigure(Queue queue) {
    throw Lack.RECONFIGURE.undeclared();
  }

  /** Stops background work. No call follows it. */
  default void close() {}
}
