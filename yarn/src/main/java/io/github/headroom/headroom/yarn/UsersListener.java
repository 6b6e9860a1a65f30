package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * A UsersListener is told of every event that can make a parked application worth a visit. Except for orderWillChange,
 * each call comes after the change that it reports. Changes of weight are not reported, because they happen only in a
 * refresh, and a refresh makes a new listener.
 */
interface UsersListener {
  UsersListener NONE = new UsersListener() {};

  /** The application has a new request or a reservation, or one of its requests has been put back. */
  default void asked(ApplicationId application) {}

  default void usageChanged(String user) {}

  /** Hadoop has removed the user, though some of its applications may still be in the queue's order. */
  default void forgotten(String user) {}

  /** The queue is about to add or remove an application, or a refresh is replacing this listener. */
  default void orderWillChange() {}
}
