package io.github.headroom.headroom.hadoop.stuck;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Runs a real ResourceManager, and does to it what each line of JSON on stdin says. It answers each with a line. The
 * tests of cluster/explain plant stuck applications in this way, and read the state from the web server. The same classes run
 * on every release from 2.10 on.
 */
public final class StuckOracle {
  private static final Gson JSON = new Gson();

  private final Path folder;
  private Manager manager;
  private Stage stage;

  private static final class Command {
    String action;
    Map<String, String> settings;
    String application;
    String user;
    String queue;
    String label = "";
    long memory;
    int vcores;
    int count;
    /** The request takes only the nodes that it names, and names none. */
    boolean strict;

    Resource size() {
      return Resource.newInstance(memory, vcores);
    }
  }

  private StuckOracle(Path folder) {
    this.folder = folder;
  }

  /** The argument is a folder for Hadoop's files. */
  public static void main(String[] arguments) {
    DefaultMetricsSystem.setMiniClusterMode(true);
    StuckOracle oracle = new StuckOracle(Path.of(arguments[0]));
    try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      for (String line; (line = in.readLine()) != null;) {
        System.out.println(oracle.answer(JSON.fromJson(line, Command.class)));
      }
    } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0); // Hadoop's threads would keep the JVM alive.
  }

  private JsonObject answer(Command command) throws InterruptedException {
    try {
      return obey(command);
    } catch (IOException | YarnException | UndeclaredThrowableException refusal) {
      JsonObject answer = new JsonObject();
      answer.addProperty("port", manager.webPort());
      answer.addProperty("refusal", refusal + " " + refusal.getCause());
      return answer;
    }
  }

  private JsonObject obey(Command command) throws IOException, YarnException, InterruptedException {
    RMApp application = command.application == null
        ? null
        : manager.getRMContext().getRMApps().get(ApplicationId.fromString(command.application));
    switch (command.action) {
      case "start" -> start(command.settings);
      case "clear" -> stage.clear();
      case "refresh" -> manager.refresh(command.settings);
      case "node" -> stage.addNode(command.label, command.size());
      case "submit" -> application = stage.submit(command.user, command.queue, command.label, command.size());
      case "ask" -> stage.ask(application, ResourceRequest.newInstance(
          Priority.newInstance(1), ResourceRequest.ANY, command.size(), command.count, !command.strict,
              command.label));
      case "settle" -> stage.settle();
      default -> throw new IllegalArgumentException(command.action);
    }
    JsonObject answer = new JsonObject();
    answer.addProperty("port", manager.webPort());
    if (application != null) {
      answer.addProperty("application", application.getApplicationId().toString());
      answer.addProperty("state", application.getState().toString());
      answer.addProperty("containers", stage.containers(application));
    }
    return answer;
  }

  private void start(Map<String, String> settings) throws IOException {
    if (manager != null) {
      manager.stop();
    }
    Configuration types = new Configuration(false);
    settings.forEach(types::set);
    ResourceUtils.resetResourceTypes(types); // The types are static, and hold the minimum allocation.
    manager = Manager.start(Files.createTempDirectory(folder, "manager"), settings);
    stage = new Stage(manager);
  }
}
