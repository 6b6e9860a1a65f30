package io.github.headroom.headroom.sdk;

/**
 * An Admitter is a users manager that can decide on an allocation and record it atomically. With any other manager, the
 * SDK calls {@code mayAssign} and then {@code allocate}, and other threads can come between the two.
 */
public interface Admitter extends UsersManager {
  /**
   * Does what {@code allocate} does, if the user is within its limit and the queue's usage plus the amount fits {@link
   * Queue#maximum}. Otherwise it changes nothing and says which of the two refused. If both would, it names the user's
   * limit.
   *
   * <p>The amount must pass {@link Resource#checked} before any decision, and the user's new usage must pass it before
   * a grant. A grant never takes the queue past its maximum. The user's limit is as fresh as the {@link Promise} says.
   */
  Decision tryAllocate(String user, String partition, Resource amount, Mode mode);
}
