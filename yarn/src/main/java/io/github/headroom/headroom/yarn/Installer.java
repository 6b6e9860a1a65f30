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

/**
 * The Installer puts the jar's users manager and ordering policies into queues. Once the scheduler is running, callers
 * must hold the scheduler's write lock.
 */
final class Installer {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomScheduler.class);

  private final CapacityScheduler scheduler;
  private final Installation installation;
  private final boolean skipsQueues;
  /**
   * This maps each queue that was left stock to the reason that was last logged. The attempts of such a queue may refer
   * to the stock users manager, which then cannot be replaced.
   */
  private final Map<CSQueue, String> declined = new WeakHashMap<>();

  /** Throws, having changed nothing, if the scheduler's classes are not as the jar expects. */
  Installer(CapacityScheduler scheduler, Configuration conf) throws ReflectiveOperationException {
    this.scheduler = scheduler;
    installation = new Installation(scheduler);
    // The placement processor allocates without a walk, and uses the limit that the last visit to the leaf noted. So
    // idle leaves must still be visited when it is on.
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
   * Installs in a queue, its descendants and its ancestors, any of which may just have been created. It does nothing
   * for null, which stands for an unknown queue.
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

  /** Notes that an application has been moved out of a queue, and whether Hadoop has left its attempt there as well. */
  void noteMove(ApplicationId id, CSQueue source) {
    FiCaSchedulerApp attempt = scheduler.getSchedulerApplications().get(id).getCurrentAppAttempt();
    boolean hasMoved = attempt != null && attempt.getQueue() != source;
    if (hasMoved && Release.LEAF.cast(source).getAllApplications().contains(attempt)) {
      installation.attemptsInTwoQueues.add(attempt);
    }
  }

  private void install(CSQueue queue) {
    Lock lock = installation.internals.writeLock.of(queue);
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
    QueueOrderingPolicy policy = installation.internals.queueOrdering.of(parent);
    if (policy.getClass() == PriorityUtilizationQueueOrderingPolicy.class) {
      SkippingQueuePolicy skipping =
          new SkippingQueuePolicy(installation, (PriorityUtilizationQueueOrderingPolicy) policy);
      skipping.adoptChildren();
      installation.internals.queueOrdering.set(parent, skipping);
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
      installation.internals.usersManager.set(leaf, RunningTotalsUsersManager.replacing(leaf, labels, calculator));
      LOG.info("Headroom is on in the queue {}", leaf.getQueuePath());
    }
    return runningTotalsOf(leaf);
  }

  private void replaceOrdering(
      AbstractCSQueue leaf, OrderingPolicy<FiCaSchedulerApp> stock, RunningTotalsUsersManager users) {
    Roster roster = new Roster(installation, leaf, users);
    users.setListener(roster);
    if (stock instanceof FairOrderingPolicy) {
      boolean sizeBasedWeight = ((FairOrderingPolicy<FiCaSchedulerApp>) stock).getSizeBasedWeight();
      installation.internals.setOrderingPolicy(leaf, new SkippingFairPolicy(roster, sizeBasedWeight));
    } else {
      installation.internals.setOrderingPolicy(leaf, new SkippingFifoPolicy(roster));
    }
  }
}
