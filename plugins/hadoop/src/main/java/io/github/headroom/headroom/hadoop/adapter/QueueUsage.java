package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Resource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * This sums what all users of a queue hold. It is cheaper than the real queue's record, and so adds little to Hadoop's
 * time.
 */
final class QueueUsage {
  private final Map<String, AtomicLongArray> byPartition = new ConcurrentHashMap<>();

  void add(String partition, Resource amount, int sign) {
    AtomicLongArray used = of(partition);
    for (int i = 0; i < Resource.DIMENSIONS; i++) {
      if (amount.at(i) != 0) {
        used.addAndGet(i, sign * amount.at(i));
      }
    }
  }

  Resource get(String partition) {
    AtomicLongArray used = of(partition);
    return new Resource(used.get(0), used.get(1), used.get(2), used.get(3));
  }

  private AtomicLongArray of(String partition) {
    AtomicLongArray used = byPartition.get(partition);
    if (used != null) {
      return used;
    }
    return byPartition.computeIfAbsent(partition, name -> new AtomicLongArray(Resource.DIMENSIONS));
  }
}
