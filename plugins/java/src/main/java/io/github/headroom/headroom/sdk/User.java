package io.github.headroom.headroom.sdk;

import java.util.Map;

/**
 * A User is a copy of one user's state.
 *
 * @param pending the number of applications that have not started
 * @param running the number of applications that have started
 * @param asking the number of running applications that are asking
 * @param used the usage by partition, without zero amounts
 */
public record User(String name, float weight, int pending, int running, int asking, Map<String, Resource> used) {}
