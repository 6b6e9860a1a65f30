package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptySet;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonMap;

import io.github.headroom.headroom.hadoop.rig.Rig;
import io.github.headroom.headroom.hadoop.rig.RigNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;

/** This class makes the nodes of a {@link History}, and decides what they report. */
final class GeneratedNodes {
  private final Dice dice;
  private final GeneratedQueues queues;
  private final Rig rig;
  private final Trace trace;
  private final List<RigNode> nodes = new ArrayList<>();
  private int ports;

  GeneratedNodes(Dice dice, GeneratedQueues queues, Rig rig, Trace trace) {
    this.dice = dice;
    this.queues = queues;
    this.rig = rig;
    this.trace = trace;
  }

  RigNode any() {
    return dice.among(nodes);
  }

  RigNode of(NodeId id) {
    return (RigNode) rig.context.getRMNodes().get(id);
  }

  void heartbeat() {
    RigNode node = any();
    trace.add("heartbeat of " + node.getNodeID());
    node.heartbeat();
  }

  /** It may be a master's container, since that can end before its attempt does. */
  void finish(RMContainer container) {
    trace.add("finish " + container.getContainerId());
    of(container.getNodeId()).finish(container.getContainerId());
  }

  /** The request of a container that its master never took comes back. */
  void expire(RMContainer container) {
    if (container.getState() != RMContainerState.RUNNING) {
      trace.add("expire " + container.getContainerId());
      trace.reach("expiry in the state " + container.getState());
      rig.scheduler.handle(new ContainerExpiredSchedulerEvent(container.getContainerId()));
    }
  }

  void change() throws IOException {
    RigNode node = any();
    switch (dice.oneOf("add", "add", "lose", "lose", "relabel", "resize")) {
      case "add":
        add();
        break;
      case "lose":
        lose(node);
        break;
      case "relabel":
        relabel(node.getNodeID());
        break;
      default:
        trace.add("resize " + node.getNodeID());
        rig.scheduler.handle(new NodeResourceUpdateSchedulerEvent(node, ResourceOption.newInstance(size(), -1)));
    }
  }

  void add() throws IOException {
    relabel(RigNode.idOf(++ports));
    rig.takePosted(); // The node is not there yet.
    nodes.add(rig.addNode(ports, "/rack" + dice.between(0, 2), size()));
  }

  private Resource size() {
    return dice.size(dice.among(asList(8, 12, 20, 50)), dice.among(asList(8, 16, 40)));
  }

  private void relabel(NodeId node) throws IOException {
    String label = dice.chance(50) ? "" : queues.label();
    trace.add("label " + node + " as " + label);
    rig.labels.replaceLabelsOnNode(singletonMap(node, label.isEmpty() ? emptySet() : singleton(label)));
  }

  private void lose(RigNode node) {
    if (nodes.size() > 1) {
      trace.add("lose " + node.getNodeID());
      trace.reach("lost node");
      nodes.remove(node);
      rig.scheduler.handle(new NodeRemovedSchedulerEvent(node));
    }
  }
}
