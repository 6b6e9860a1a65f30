package io.github.headroom.headroom.yarn;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.PriorityUtilizationQueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the jar's parts into queues. Once the scheduler runs, callers hold its write lock. */
final class Installer {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomScheduler.class);

  private final CapacityScheduler scheduler;
  private final Site site;
  private final boolean skipsQueues;
  /** The queues that were left stock, with the reason last logged. Their attempts may hold the stock users manager. */
  private final Map<CSQueue, String> declined = new WeakHashMap<>();

  /** Fails, having changed nothing, on a scheduler that is not as expected. */
  Installer(CapacityScheduler scheduler, Configuration conf) throws ReflectiveOperationException {
    this.scheduler = scheduler;
    site = new Site(scheduler);
    // The processor allocates without a walk, and then uses the limit that the last visit to the idle leaf has noted.
    skipsQueues = !YarnConfiguration.PROCESSOR_RM_PLACEMENT_CONSTRAINTS_HANDLER
        .equals(conf.get(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER));
    if (!skipsQueues) {
      LOG.warn("Headroom leaves the order of queues stock: the placement processor needs idle queues to be visited");
    }
  }

  void installEverywhere() {
    installBelow(scheduler.getRootQueue());
  }

  private void installBelow(CSQueue queue) {
    install(queue);
    if (Release.PARENT.isInstance(queue)) {
      queue.getChildQueues().forEach(this::installBelow);
    }
  }

  /**
   * Covers a queue, what is below it and its ancestors, any of which may just have been created. Null stands for an
   * unknown queue.
   */
  void installAround(CSQueue queue) {
    if (queue == null) {
      return;
    }
    installBelow(queue);
    for (CSQueue ancestor = queue.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
      install(ancestor);
    }
  }

  /** Returns null for an unknown application. */
  CSQueue queueOf(ApplicationId id) {
    SchedulerApplication<FiCaSchedulerApp> application = scheduler.getSchedulerApplications().get(id);
    return application == null ? null : (CSQueue) application.getQueue();
  }

  /** Notes that an application has been moved out of a queue. */
  void left(ApplicationId id, CSQueue source) {
    FiCaSchedulerApp attempt = scheduler.getSchedulerApplications().get(id).getCurrentAppAttempt();
    boolean hasMoved = attempt != null && attempt.getQueue() != source;
    if (hasMoved && Release.LEAF.cast(source).getAllApplications().contains(attempt)) {
      site.strays.add(attempt);
    }
  }

  private void install(CSQueue queue) {
    Lock lock = site.internals.writeLock.of(queue);
    lock.lock();
    try {
      if (Release.LEAF.isInstance(queue)) {
        installInLeaf(Release.LEAF.cast(queue));
      } else if (skipsQueues) {
        installInParent(queue);
      }
    } finally {
      lock.unlock();
    }
  }

  private void installInParent(CSQueue parent) {
    QueueOrderingPolicy policy = site.internals.queueOrdering.of(parent);
    if (policy.getClass() == PriorityUtilizationQueueOrderingPolicy.class) {
      SkippingQueuePolicy skipping = new SkippingQueuePolicy(site, (PriorityUtilizationQueueOrderingPolicy) policy);
      skipping.adoptChildren();
      site.internals.queueOrdering.set(parent, skipping);
      declined.remove(parent);
    } else if (policy instanceof SkippingQueuePolicy) {
      ((SkippingQueuePolicy) policy).adoptChildren();
    } else {
      decline(parent, "it does not know the ordering policy " + policy.getClass().getName());
    }
  }

  private void installInLeaf(AbstractCSQueue leaf) {
    OrderingPolicy<FiCaSchedulerApp> policy = Release.LEAF.cast(leaf).getOrderingPolicy();
    if (policy instanceof SkippingFifoPolicy || policy instanceof SkippingFairPolicy) {
      return;
    }
    if (policy.getClass() != FifoOrderingPolicy.class && policy.getClass() != FairOrderingPolicy.class) {
      decline(leaf, "it does not know the ordering policy " + policy.getClass().getName());
    } else if (declined.containsKey(leaf) && runningTotalsOf(leaf) == null) {
      decline(leaf, "it began with another ordering policy, so only a restart can change it");
    } else {
      declined.remove(leaf);
      replaceOrdering(leaf, policy, replaceUsersManager(leaf));
    }
  }

  private void decline(CSQueue queue, String reason) {
    if (!reason.equals(declined.put(queue, reason))) {
      LOG.warn("Headroom leaves the queue {} stock: {}", queue.getQueuePath(), reason);
    }
    if (runningTotalsOf(queue) != null) {
      runningTotalsOf(queue).setListener(UsersListener.NONE);
    }
  }

  /** Returns null if the queue has another users manager, or none. */
  private static RunningTotalsUsersManager runningTotalsOf(CSQueue queue) {
    AbstractUsersManager users = queue.getAbstractUsersManager();
    return users instanceof RunningTotalsUsersManager ? (RunningTotalsUsersManager) users : null;
  }

  private RunningTotalsUsersManager replaceUsersManager(AbstractCSQueue leaf) {
    if (runningTotalsOf(leaf) == null) {
      RMNodeLabelsManager labels = scheduler.getRMContext().getNodeLabelManager();
      ResourceCalculator calculator = scheduler.getResourceCalculator();
      site.internals.usersManager.set(leaf, RunningTotalsUsersManager.replacing(leaf, labels, calculator));
      LOG.info("Headroom is on in the queue {}", leaf.getQueuePath());
    }
    return runningTotalsOf(leaf);
  }

  private void replaceOrdering(
      AbstractCSQueue leaf, OrderingPolicy<FiCaSchedulerApp> stock, RunningTotalsUsersManager users) {
    Roster roster = new Roster(site, leaf, users);
    users.setListener(roster);
    if (stock instanceof FairOrderingPolicy) {
      boolean sizeBasedWeight = ((FairOrderingPolicy<FiCaSchedulerApp>) stock).getSizeBasedWeight();
      site.internals.setOrderingPolicy(leaf, new SkippingFairPolicy(roster, sizeBasedWeight));
    } else {
      site.internals.setOrderingPolicy(leaf, new SkippingFifoPolicy(roster));
    }
  }
}
