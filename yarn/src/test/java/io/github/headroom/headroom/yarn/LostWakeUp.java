package io.github.headroom.headroom.yarn;

import static java.util.Collections.emptyList;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Each constant is a planted fault, in which some event never reaches the part of the jar that needs it. */
enum LostWakeUp {
  OF_AN_APPLICATION_THAT_ASKS,
  OF_A_USER_THAT_RELEASES,
  OF_A_FORGOTTEN_USER,
  /** What the skipped visits would have left in the queue's cache is never written. */
  OF_THE_SKIPPED_VISITS,
  /** An idle leaf does not tell its parent when it begins to ask. */
  OF_A_QUEUE;

  private static final PrivateField<UsersManager, UsersListener> LISTENER =
      new PrivateField<>(RunningTotalsUsersManager.class, "listener", UsersListener.class);
  private static final PrivateField<Roster, SkippedVisits> SKIPPED =
      new PrivateField<>(Roster.class, "skipped", SkippedVisits.class);
  private static final PrivateField<QueueWatch, Boolean> ARMED =
      new PrivateField<>(QueueWatch.class, "armed", Boolean.class);
  private static final QueueWatch.Factory WATCHES = new QueueWatch.Factory();

  /** Plants it in every queue that does not have it yet. */
  void plant(CapacityScheduler scheduler) {
    for (CSQueue leaf : Observer.leaves(scheduler)) {
      if (this == OF_A_QUEUE && Resources.isNone(leaf.getQueueResourceUsage().getPending())) {
        ARMED.set(WATCHES.on(leaf), false);
      }
      UsersManager users = Observer.usersOf(leaf);
      if (users instanceof RunningTotalsUsersManager && LISTENER.of(users) instanceof Roster) {
        plantInLeaf(users, (Roster) LISTENER.of(users));
      }
    }
  }

  private void plantInLeaf(UsersManager users, Roster roster) {
    if (this == OF_THE_SKIPPED_VISITS) {
      SKIPPED.of(roster).writeCacheEntries(emptyList());
      return;
    }
    LISTENER.set(users, new UsersListener() {
      @Override
      public void asked(ApplicationId application) {
        unless(OF_AN_APPLICATION_THAT_ASKS, () -> roster.asked(application));
      }

      @Override
      public void usageChanged(String user) {
        unless(OF_A_USER_THAT_RELEASES, () -> roster.usageChanged(user));
      }

      @Override
      public void forgotten(String user) {
        unless(OF_A_FORGOTTEN_USER, () -> roster.forgotten(user));
      }

      @Override
      public void orderWillChange() {
        roster.orderWillChange();
      }
    });
  }

  private void unless(LostWakeUp lost, Runnable news) {
    if (this != lost) {
      news.run();
    }
  }
}
