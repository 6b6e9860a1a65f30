package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.sdk.Resource;

/**
 * A Request is a container that a step tries to place.
 *
 * @param choice picks one of the least allocated nodes in place of the named one, unless it is {@link #NO_CHOICE}
 */
public record Request(int queue, String user, Resource amount, String node, int choice) {
  public static final int NO_CHOICE = -1;
}
