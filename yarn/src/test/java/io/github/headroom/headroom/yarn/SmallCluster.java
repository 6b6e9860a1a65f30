package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;

/**
 * A SmallCluster has one queue with a minimum-user-limit-percent of 10, on one node of 100 GiB. Amounts are in
 * containers of 1 GiB.
 */
final class SmallCluster implements AutoCloseable {
  static final String QUEUE = "root.default";
  /** These settings give it a sibling, with two leaves of its own. */
  static final String[] THREE_QUEUES = {
    "root.queues", "default,p", QUEUE + ".capacity", "50", "root.p.capacity", "50",
    "root.p.queues", "idle,other", "root.p.idle.capacity", "50", "root.p.other.capacity", "50",
  };

  private static final Method UPDATE_USAGE =
      Stream.of(UsersManager.class.getMethods()).filter(method -> method.getName().equals("updateUserResourceUsage")).findFirst().get();

  final Rig rig;
  final RigNode node;
  final Map<String, String> settings = new HashMap<>();
  private int submitted;

  /** Each further setting is a key, without its prefix if it is the scheduler's, and then its value. */
  SmallCluster(CapacityScheduler scheduler, String... further) {
    set("root.queues", "default");
    set(QUEUE + ".capacity", "100");
    set(QUEUE + ".minimum-user-limit-percent", "10");
    set("maximum-am-resource-percent", "1000");
    set("maximum-applications", "100000000");
    set("per-node-heartbeat.maximum-offswitch-assignments", "1000");
    set("per-node-heartbeat.maximum-container-assignments", "-1");
    for (int i = 0; i < further.length; i += 2) {
      set(further[i], further[i + 1]);
    }
    rig = new Rig(scheduler, settings);
    node = rig.addNode(1, "/rack", containers(100));
  }

  void set(String key, String value) {
    settings.put(key.startsWith("yarn.") ? key : Rig.PREFIX + key, value);
  }

  static Resource containers(int count) {
    return Resource.newInstance(1024L * count, count);
  }

  static long count(Resource amount) {
    return amount.getMemorySize() / 1024;
  }

  LeafQueue queue() {
    return (LeafQueue) rig.scheduler.getQueue(QUEUE);
  }

  UsersManager users() {
    return queue().getUsersManager();
  }

  /** Tells the users manager alone. Hadoop 3.3 does not pass it the cluster's size. */
  void changeUsage(String user, Resource amount, String label, boolean allocates) {
    List<Object> arguments = new ArrayList<>(asList(user, amount, label, allocates));
    if (!GeneratedQueues.IS_HADOOP_33) {
      arguments.add(2, rig.scheduler.getClusterResource());
    }
    try {
      UPDATE_USAGE.invoke(users(), arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  RigApplication start(String user) {
    return start(user, false);
  }

  RigApplication start(String user, boolean keepsContainers) {
    return start(user, submission -> submission.setKeepContainersAcrossApplicationAttempts(keepsContainers));
  }

  RigApplication start(String user, Consumer<ApplicationSubmissionContext> amend) {
    ApplicationSubmissionContext submission = RigApplication.submission(++submitted, QUEUE);
    amend.accept(submission);
    RigApplication application = new RigApplication(rig, user, submission, request(1));
    assertEquals(Optional.empty(), rig.submit(application, null));
    application.startWithMaster();
    return application;
  }

  void move(RigApplication application, String queue) {
    try {
      application.setQueue(rig.scheduler.moveApplication(application.getApplicationId(), queue));
    } catch (YarnException e) {
      throw new IllegalStateException(e);
    }
  }

  static ResourceRequest request(int count) {
    return ResourceRequest.newInstance(Priority.newInstance(1), ResourceRequest.ANY, containers(1), count, true, "");
  }

  /** Asks, and returns the containers that one heartbeat gives, which are then running. */
  List<ContainerId> ask(RigApplication application, int count) {
    application.allocate(asList(request(count)), emptyList());
    node.heartbeat();
    List<ContainerId> given = application.allocate(emptyList(), emptyList()).getContainers().stream().map(Container::getId).collect(toList());
    given.forEach(node::launch);
    node.heartbeat();
    return given;
  }

  long allUsersLimit(String user) {
    return count(queue().getResourceLimitForAllUsers(user, rig.scheduler.getClusterResource(), "", SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY));
  }

  long activeLimit(String user) {
    return count(queue().getResourceLimitForActiveUsers(user, rig.scheduler.getClusterResource(), "", SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY));
  }

  /** Returns the users of the applications that a walk of the default partition offers. */
  List<String> offered() {
    activeLimit("anyone"); // The queue's first visit computes the limit too.
    IteratorSelector selector = new IteratorSelector();
    selector.setPartition("");
    List<String> users = new ArrayList<>();
    queue().getOrderingPolicy().getAssignmentIterator(selector)
        .forEachRemaining(application -> users.add(application.getUser()));
    return users;
  }

  /** Returns the children that the root offers to a walk of the default partition. */
  List<String> offeredQueues() {
    List<String> paths = new ArrayList<>();
    ((ParentQueue) rig.scheduler.getRootQueue()).getQueueOrderingPolicy().getAssignmentIterator("")
        .forEachRemaining(queue -> paths.add(queue.getQueuePath()));
    return paths;
  }

  @Override
  public void close() {
    rig.close();
  }
}
