package io.github.headroom.headroom.yarn;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This class gives access to a leaf queue's private cache of user limits. For each user name that a walk has met, the
 * queue caches the limit and whether it refused the user, until the version of the users manager changes.
 */
final class LimitCache {
  private final Method getEntries =
      Release.LEAF.getDeclaredMethod("getUserLimitCache", String.class, SchedulingMode.class);
  private final Class<?> entry =
      Class.forName(Release.LEAF.getName() + "$CachedUserLimit", false, Release.LEAF.getClassLoader());
  private final Constructor<?> newEntry = entry.getDeclaredConstructor(Resource.class);
  // Hadoop's class of an entry is not public, so Object stands for it.
  private final PrivateField<Object, Boolean> canAssign = new PrivateField<>(entry, "canAssign", Boolean.class);
  private final PrivateField<Object, Resource> refusedReservation =
      new PrivateField<>(entry, "reservation", Resource.class);

  LimitCache() throws ReflectiveOperationException {
    getEntries.setAccessible(true);
    newEntry.setAccessible(true);
  }

  /**
   * Returns the cache of the users manager's present version. Once the version changes, the queue no longer reads it.
   */
  @SuppressWarnings("unchecked") // Hadoop declares the method with these type arguments.
  Entries of(CSQueue leaf, String partition, SchedulingMode mode) {
    try {
      return new Entries((Map<String, Object>) getEntries.invoke(leaf, partition, mode));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  final class Entries {
    private final Map<String, Object> byUser;

    private Entries(Map<String, Object> byUser) {
      this.byUser = byUser;
    }

    /**
     * Writes what the queue would cache on a visit to one of the user's applications. Among the visits that refuse the
     * user, the entry keeps the largest reservation.
     */
    void noteVisit(String user, Resource limit, Resource reservation, boolean refused) {
      Object known = byUser.computeIfAbsent(user, unused -> entryOf(limit));
      if (refused && Resources.fitsIn(refusedReservation.of(known), reservation)) {
        canAssign.set(known, false);
        refusedReservation.set(known, reservation);
      }
    }

    private Object entryOf(Resource limit) {
      try {
        return newEntry.newInstance(limit);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
