package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * Hears of whatever can make a skipped application worth a visit. Each such call comes after the change that it reports.
 * Weights are not among them, because they change only in a refresh, which makes a new listener.
 */
interface UsersListener {
  UsersListener NONE = new UsersListener() {};

  /** The application has a new request, one that came back to it, or a reservation. */
  default void asked(ApplicationId application) {}

  default void usageChanged(String user) {}

  /** Hadoop has removed the user, though some of its applications may still be in the queue's order. */
  default void forgotten(String user) {}

  /** The queue is about to add or remove an application, or a refresh is replacing this listener. */
  default void orderWillChange() {}
}
