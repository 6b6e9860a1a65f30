package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.AbstractDNSToSwitchMapping;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;

/**
 * This is a whole ResourceManager, with its RPC and web servers on free ports of 127.0.0.1. It only pretends to launch
 * masters.
 */
final class LoopbackResourceManager extends ResourceManager {
  static final String HOST = "127.0.0.1";

  private final Map<ApplicationAttemptId, Token<AMRMTokenIdentifier>> launched = new ConcurrentHashMap<>();

  /** Puts every node in one rack without looking it up. */
  public static final class OneRack extends AbstractDNSToSwitchMapping {
    @Override
    public List<String> resolve(List<String> names) {
      return Collections.nCopies(names.size(), "/rack");
    }

    @Override
    public void reloadCachedMappings() {}

    @Override
    public void reloadCachedMappings(List<String> names) {}
  }

  /** It recovers whatever an earlier one stored in the folder. */
  static LoopbackResourceManager start(Path folder, Map<String, String> settings) {
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
    YarnConfiguration conf = new YarnConfiguration();
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, true); // This makes the web server report its port.
    conf.set(YarnConfiguration.RM_HOSTNAME, HOST);
    conf.set(YarnConfiguration.RM_BIND_HOST, HOST);
    for (String address : asList(YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_ADMIN_ADDRESS, YarnConfiguration.RM_SCHEDULER_ADDRESS,
        YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS, YarnConfiguration.RM_WEBAPP_ADDRESS)) {
      conf.set(address, HOST + ":0");
    }
    conf.set(CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY, OneRack.class.getName());
    conf.set(CommonConfigurationKeysPublic.HADOOP_SECURITY_GROUP_MAPPING, NullGroupsMapping.class.getName());
    conf.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
    conf.setBoolean(YarnConfiguration.RECOVERY_ENABLED, true);
    conf.set(YarnConfiguration.RM_STORE, FileSystemRMStateStore.class.getName());
    conf.set(YarnConfiguration.FS_RM_STATE_STORE_URI, folder.resolve("state").toUri().toString());
    settings.forEach(conf::set);
    UserGroupInformation.setConfiguration(conf);
    LoopbackResourceManager manager = new LoopbackResourceManager();
    manager.init(conf);
    manager.start();
    return manager;
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(getRMContext()) {
      @Override
      public synchronized void handle(AMLauncherEvent event) {
        if (event.getType() == AMLauncherEventType.LAUNCH) {
          ApplicationAttemptId attempt = event.getAppAttempt().getAppAttemptId();
          context.getDispatcher().getEventHandler().handle(new RMAppAttemptEvent(attempt, RMAppAttemptEventType.LAUNCHED));
          launched.put(attempt, context.getAMRMTokenSecretManager().createAndGetAMRMToken(attempt));
        }
      }
    };
  }

  /** Returns the token with which an attempt's master was launched, or null before that. */
  Token<AMRMTokenIdentifier> tokenOf(ApplicationAttemptId attempt) {
    RMAppAttempt state = getRMContext().getRMApps().get(attempt.getApplicationId()).getCurrentAppAttempt();
    return state != null && state.getAppAttemptState() == RMAppAttemptState.LAUNCHED ? launched.get(attempt) : null;
  }

  ResourceTracker connectNode() throws IOException {
    return connect(ResourceTracker.class, YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS, UserGroupInformation.createRemoteUser("node"));
  }

  ApplicationClientProtocol connectClient(String user) throws IOException {
    return connect(ApplicationClientProtocol.class, YarnConfiguration.RM_ADDRESS, UserGroupInformation.createRemoteUser(user));
  }

  ApplicationMasterProtocol connectMaster(Token<AMRMTokenIdentifier> token) throws IOException {
    UserGroupInformation master = UserGroupInformation.createRemoteUser("master");
    SecurityUtil.setTokenService(token, address(YarnConfiguration.RM_SCHEDULER_ADDRESS));
    master.addToken(token);
    return connect(ApplicationMasterProtocol.class, YarnConfiguration.RM_SCHEDULER_ADDRESS, master);
  }

  private <P> P connect(Class<P> protocol, String addressKey, UserGroupInformation caller) throws IOException {
    PrivilegedExceptionAction<P> connecting = () -> protocol.cast(YarnRPC.create(getConfig()).getProxy(protocol, address(addressKey), getConfig()));
    try {
      return caller.doAs(connecting);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A server writes its port into the configuration once it has one. */
  private InetSocketAddress address(String key) {
    return new InetSocketAddress(HOST, getConfig().getSocketAddr(key, "", 0).getPort());
  }

  /** Returns the answer of /ws/v1/cluster/scheduler, less the times and places of the last events. */
  JsonObject schedulerPage() throws IOException {
    URI page = URI.create("http://" + HOST + ":" + address(YarnConfiguration.RM_WEBAPP_ADDRESS).getPort() + "/ws/v1/cluster/scheduler");
    URLConnection connection = page.toURL().openConnection();
    connection.setRequestProperty("Accept", "application/json");
    JsonObject answer;
    try (Reader body = new InputStreamReader(connection.getInputStream(), StandardCharsets.UTF_8)) {
      answer = new Gson().fromJson(body, JsonObject.class).getAsJsonObject("scheduler").getAsJsonObject("schedulerInfo");
    }
    assertNotNull(answer.remove("health"));
    return answer;
  }
}
