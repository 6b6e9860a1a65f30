package io.github.headroom.headroom.yarn;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** A RemoteNode is a NodeManager that speaks the real protocol and runs nothing. */
final class RemoteNode {
  final NodeId id;
  private final Map<ContainerId, Container> running = new TreeMap<>();
  private final List<ContainerStatus> finished = new ArrayList<>();
  private ResourceTracker tracker;
  private int responseId;
  private MasterKey containerKey;
  private MasterKey nodeKey;

  RemoteNode(int port) {
    id = NodeId.newInstance(LoopbackResourceManager.HOST, port);
  }

  /** After a restart of the ResourceManager, it reports the containers that it has. */
  void register(LoopbackResourceManager manager) throws IOException, YarnException {
    tracker = manager.connectNode();
    List<NMContainerStatus> reports = running.values().stream()
        .map(c -> NMContainerStatus.newInstance(c.getId(), 0, ContainerState.RUNNING, c.getResource(), "", 0, c.getPriority(), 0)).collect(toList());
    List<ApplicationId> applications = running.keySet().stream().map(c -> c.getApplicationAttemptId().getApplicationId()).distinct().collect(toList());
    RegisterNodeManagerResponse response = tracker.registerNodeManager(
        RegisterNodeManagerRequest.newInstance(id, 0, SmallCluster.containers(32), YarnVersionInfo.getVersion(), reports, applications));
    assertEquals(NodeAction.NORMAL, response.getNodeAction(), response.getDiagnosticsMessage());
    containerKey = response.getContainerTokenMasterKey();
    nodeKey = response.getNMTokenMasterKey();
    responseId = 0;
  }

  void run(Container container) {
    running.put(container.getId(), container);
  }

  void finish(ContainerId container) {
    if (running.remove(container) != null) {
      finished.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", 0));
    }
  }

  void heartbeat() throws IOException, YarnException {
    List<ContainerStatus> statuses = new ArrayList<>(finished);
    finished.clear();
    running.keySet().forEach(container -> statuses.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", 0)));
    ResourceUtilization idle = ResourceUtilization.newInstance(0, 0, 0);
    NodeStatus status = NodeStatus.newInstance(id, responseId, statuses, emptyList(), NodeHealthStatus.newInstance(true, "", 0), idle, idle, emptyList());
    NodeHeartbeatResponse response = tracker.nodeHeartbeat(NodeHeartbeatRequest.newInstance(status, containerKey, nodeKey, null));
    assertEquals(NodeAction.NORMAL, response.getNodeAction(), response.getDiagnosticsMessage());
    responseId = response.getResponseId();
  }
}
