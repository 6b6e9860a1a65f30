package io.github.headroom.headroom.hadoop;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.PlanQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Starts a real CapacityScheduler for each line of JSON on stdin, gives it a node in each partition, and prints a line
 * with its quotas or its refusal. The tests of capacity/config ask the questions.
 */
public final class QuotaOracle {
  private static final Gson JSON = new Gson();

  /** Hadoop reads the XML file itself, if there is one. */
  private static final class Question {
    Map<String, String> properties = Map.of();
    String xml;
    Map<String, Map<String, Long>> partitions = Map.of();
    List<String> users = List.of();
  }

  private QuotaOracle() {}

  public static void main(String[] arguments) throws IOException {
    LogManager.getLoggerRepository().setThreshold(Level.OFF); // A refusal is an ordinary answer here.
    DefaultMetricsSystem.setMiniClusterMode(true);
    Configuration defaults = new Configuration(false);
    // They are parsed only once.
    new YarnConfiguration().forEach(entry -> defaults.set(entry.getKey(), entry.getValue()));
    defaults.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);

    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null;) {
      JsonObject answer = new JsonObject();
      Question question = JSON.fromJson(line, Question.class);
      try (CapacityScheduler scheduler = start(new Configuration(defaults), question)) {
        JsonObject queues = new JsonObject();
        describe(scheduler.getRootQueue(), question, queues);
        answer.add("queues", queues);
      } catch (IOException | RuntimeException e) {
        Throwable cause = ExceptionUtils.getRootCause(e);
        if (isAccident(cause)) {
          e.printStackTrace();
          System.exit(1);
        }
        answer.addProperty("refusal", cause.getMessage());
      }
      System.out.println(answer);
    }
    System.exit(0);
  }

  /**
   * Reports whether a failure is a bug in this class, which must not pass for a refusal. One NullPointerException is
   * Hadoop's own.
   */
  private static boolean isAccident(Throwable cause) {
    return cause instanceof IndexOutOfBoundsException
        || cause instanceof NullPointerException && !String.valueOf(cause.getMessage()).contains("effectiveMinRatio");
  }

  private static CapacityScheduler start(Configuration settings, Question question) throws IOException {
    if (question.xml != null) {
      settings.addResource(new Path(question.xml));
    }
    question.properties.forEach(settings::set);
    // Whatever store the settings name, they are all here.
    settings.set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, YarnConfiguration.FILE_CONFIGURATION_STORE);
    QueueMetrics.clearQueueMetrics();
    ResourceUtils.resetResourceTypes(settings);
    Resources.none().getResources(); // This makes Hadoop's shared zero adopt the new types.

    RMNodeLabelsManager labels = new RMNodeLabelsManager() {
      @Override
      protected void initDispatcher(Configuration unused) {} // With no dispatcher, no label is stored.
    };
    labels.init(settings);
    CapacityScheduler scheduler = new CapacityScheduler();
    RMContextImpl context = new RMContextImpl();
    context.setNodeLabelManager(labels);
    context.setYarnConfiguration(settings);
    context.setConfigurationProvider(new LocalConfigurationProvider());
    context.setScheduler(scheduler);
    scheduler.setConf(settings);
    scheduler.setRMContext(context);
    scheduler.init(settings);

    int port = 0;
    for (var partition : new TreeMap<>(question.partitions).entrySet()) {
      NodeId id = NodeId.newInstance("node", ++port);
      if (!partition.getKey().isEmpty()) {
        labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance(partition.getKey())));
        labels.addLabelsToNode(Map.of(id, Set.of(partition.getKey())));
      }
      Resource total = Resource.newInstance(0, 0);
      partition.getValue().forEach((type, amount) -> total.setResourceValue(type.replace('_', '-'), amount));
      scheduler.handle(new NodeAddedSchedulerEvent(new RMNodeImpl(id, context, "node", port, 0, new NodeBase("node", "/rack"), total, "")));
    }
    return scheduler;
  }

  private static void describe(CSQueue queue, Question question, JsonObject queues) {
    JsonObject description = new JsonObject();
    Map<String, List<Map<String, Long>>> quotas = new TreeMap<>();
    for (String partition : question.partitions.keySet()) {
      quotas.put(partition, List.of(named(queue.getEffectiveCapacity(partition)), named(queue.getEffectiveMaxCapacity(partition))));
    }
    description.add("quotas", JSON.toJsonTree(quotas));
    queues.add(queue.getQueuePath(), description);
    // A reservable queue runs its ordinary applications in a hidden child.
    if ((queue instanceof PlanQueue ? queue.getChildQueues().get(0) : queue) instanceof AbstractLeafQueue leaf) {
      description.addProperty("mulp", leaf.getUserLimit());
      description.addProperty("factor", leaf.getUserLimitFactor());
      description.add("weights", JSON.toJsonTree(question.users.stream().map(leaf.getUserWeights()::getByUser).toList()));
    } else {
      queue.getChildQueues().forEach(child -> describe(child, question, queues));
    }
  }

  private static Map<String, Long> named(Resource resource) {
    Map<String, Long> named = new TreeMap<>();
    for (ResourceInformation component : resource.getResources()) {
      if (component.getValue() != 0) {
        named.put(component.getName().replace("memory-mb", "memory_mb"), component.getValue());
      }
    }
    return named;
  }
}
