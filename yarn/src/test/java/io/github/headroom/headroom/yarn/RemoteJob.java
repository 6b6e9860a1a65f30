package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * A RemoteJob is a client and its application master, which speak the real protocols. The master asks for all its tasks
 * at once.
 */
final class RemoteJob {
  private final String user;
  private final int tasks;
  private final Function<NodeId, RemoteNode> nodes;
  private final List<Container> running = new ArrayList<>();
  private LoopbackResourceManager manager;
  private ApplicationClientProtocol client;
  private ApplicationAttemptId attempt;
  private Token<AMRMTokenIdentifier> token;
  private Container ownContainer;
  private ApplicationMasterProtocol scheduler;
  private int responseId;
  private int received;
  private boolean unregistered;

  RemoteJob(String user, int tasks, Function<NodeId, RemoteNode> nodes) {
    this.user = user;
    this.tasks = tasks;
    this.nodes = nodes;
  }

  void turnTo(LoopbackResourceManager newManager) throws IOException {
    manager = newManager;
    client = manager.connectClient(user);
    scheduler = null;
  }

  void submit(String queue) throws IOException, YarnException {
    ApplicationId id = client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    ContainerLaunchContext nothing = ContainerLaunchContext.newInstance(null, null, null, null, null, null);
    client.submitApplication(SubmitApplicationRequest.newInstance(
        ApplicationSubmissionContext.newInstance(id, "job", queue, Priority.newInstance(0), nothing, false, true, 1, SmallCluster.containers(1))));
    attempt = ApplicationAttemptId.newInstance(id, 1);
  }

  int runningTasks() {
    return running.size();
  }

  /** Does what a master does next: waits to be launched, registers, or calls. */
  void heartbeat() throws IOException, YarnException {
    if (unregistered || token == null && !noticeLaunch()) {
      return;
    }
    List<ResourceRequest> asks = emptyList();
    if (scheduler == null) {
      scheduler = manager.connectMaster(token);
      scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance(LoopbackResourceManager.HOST, 0, ""));
      responseId = 0;
      asks = asList(SmallCluster.request(tasks - received));
    }
    AllocateResponse response = scheduler.allocate(AllocateRequest.newInstance(responseId, 0, asks, emptyList(), null));
    responseId = response.getResponseId();
    for (Container container : response.getAllocatedContainers()) {
      nodes.apply(container.getNodeId()).run(container);
      running.add(container);
      received++;
    }
  }

  private boolean noticeLaunch() {
    token = manager.tokenOf(attempt);
    if (token != null) {
      ownContainer = manager.getRMContext().getRMApps().get(attempt.getApplicationId()).getCurrentAppAttempt().getMasterContainer();
      nodes.apply(ownContainer.getNodeId()).run(ownContainer);
    }
    return token != null;
  }

  /** Finishes the running tasks, and after the last one the master. */
  void work() throws IOException, YarnException {
    running.forEach(task -> nodes.apply(task.getNodeId()).finish(task.getId()));
    running.clear();
    if (received == tasks && !unregistered) {
      FinishApplicationMasterRequest farewell = FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
      unregistered = scheduler.finishApplicationMaster(farewell).getIsUnregistered();
    }
    if (unregistered) {
      nodes.apply(ownContainer.getNodeId()).finish(ownContainer.getId());
    }
  }

  boolean hasSucceeded() throws IOException, YarnException {
    ApplicationReport report = client.getApplicationReport(GetApplicationReportRequest.newInstance(attempt.getApplicationId())).getApplicationReport();
    return report.getYarnApplicationState() == YarnApplicationState.FINISHED && report.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED;
  }
}
