package io.github.headroom.headroom.sdk.internal.replay;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** This class measures the heap that is left after a full collection. */
final class Heap {
  private Heap() {}

  /**
   * Reports whether this JVM's live heap can be measured. The concurrent collectors count whole pages, and two options
   * keep System.gc from collecting everything.
   */
  static boolean canBeWeighed() {
    boolean compacts = isOn("UseSerialGC") || isOn("UseParallelGC") || isOn("UseG1GC");
    return compacts && !isOn("DisableExplicitGC") && !isOn("ExplicitGCInvokesConcurrent");
  }

  static long liveBytes() {
    // The serial collector leaves some garbage in place, except in every fourth collection.
    int collections = isOn("UseSerialGC") ? 4 : 2;
    long least = Long.MAX_VALUE;
    for (int i = 0; i < collections; i++) {
      System.gc();
      least = Math.min(least, leftByLastCollection());
    }
    return least;
  }

  /**
   * Returns the heap's size just after the last collection. Its present size would also count the allocation buffers
   * that threads have taken since.
   */
  private static long leftByLastCollection() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  private static boolean isOn(String flag) {
    HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    try {
      return jvm != null && Boolean.parseBoolean(jvm.getVMOption(flag).getValue());
    } catch (IllegalArgumentException unknownToThisJvm) {
      return false;
    }
  }
}
