package io.github.headroom.headroom.hadoop.rig;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.UpdatedContainerInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;

/**
 * A RigNode is a node that is always running. Its id is a port of the loopback address, but nothing listens on that
 * port or connects to it.
 */
public final class RigNode extends RMNodeImpl {
  private static final String HOST = "127.0.0.1";

  private final Rig rig;
  private List<ContainerStatus> launched = new ArrayList<>();
  private List<ContainerStatus> finished = new ArrayList<>();

  RigNode(Rig rig, int port, String rack, Resource total) {
    super(idOf(port), rig.context, HOST, port, 0, new NodeBase(HOST, rack), total, "");
    this.rig = rig;
  }

  public static NodeId idOf(int port) {
    return NodeId.newInstance(HOST, port);
  }

  /** Notes a launched container, which the next heartbeat reports. */
  public synchronized void launch(ContainerId container) {
    launched.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", 0));
  }

  /** Notes a finished container, which the next heartbeat reports. */
  public synchronized void finish(ContainerId container) {
    finished.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", 0));
  }

  public void heartbeat() {
    rig.scheduler.handle(new NodeUpdateSchedulerEvent(this));
  }

  /** Reports a container as already running, as a node does after a restart of the ResourceManager. */
  public void recover(ContainerId container, Resource size, Priority priority) {
    NMContainerStatus status =
        NMContainerStatus.newInstance(container, 0, ContainerState.RUNNING, size, "", 0, priority, 0);
    rig.scheduler.recoverContainersOnNode(asList(status), this);
  }

  @Override
  public NodeState getState() {
    return NodeState.RUNNING;
  }

  @Override
  public synchronized List<UpdatedContainerInfo> pullContainerUpdates() {
    UpdatedContainerInfo news = new UpdatedContainerInfo(launched, finished, emptyList());
    launched = new ArrayList<>();
    finished = new ArrayList<>();
    return asList(news);
  }
}
