package io.github.headroom.headroom.sdk;

import java.time.Duration;

/**
 * A Cluster holds the settings of a node tracker.
 *
 * @param registrationWait for how long after its start a tracker ignores the nodes' sizes in the maximum allocation
 */
public record Cluster(Resource maxAllocation, Duration registrationWait) {}
