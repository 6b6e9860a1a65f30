package io.github.headroom.headroom.hadoop.rig;

import static java.util.Arrays.asList;
import static java.util.Collections.emptySet;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.util.Records;

/** A RigApplication is an application as the scheduler sees it. Its state machine never runs. */
public final class RigApplication extends RMAppImpl {
  private final Rig rig;
  private volatile RMAppAttemptImpl attempt;

  public RigApplication(Rig rig, String user, ApplicationSubmissionContext submission, ResourceRequest master) {
    super(submission.getApplicationId(), rig.context, rig.context.getYarnConfiguration(), "", user,
        submission.getQueue(), submission,
        rig.scheduler, null, submission.getApplicationId().getId(), "", emptySet(), asList(master));
    this.rig = rig;
  }

  public static ApplicationSubmissionContext submission(int number, String queue) {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(ApplicationId.newInstance(1, number));
    submission.setQueue(queue);
    submission.setPriority(Priority.newInstance(0));
    submission.setMaxAppAttempts(1);
    return submission;
  }

  /** The attempt waits for its master until it is given a master container. */
  public RMAppAttemptImpl startAttempt(boolean inheritsContainers) {
    int number = attempt == null ? 1 : attempt.getAppAttemptId().getAttemptId() + 1;
    ApplicationAttemptId id = ApplicationAttemptId.newInstance(getApplicationId(), number);
    attempt = new RMAppAttemptImpl(id, rig.context, rig.scheduler, null, getApplicationSubmissionContext(),
        rig.context.getYarnConfiguration(), getAMResourceRequests(), this);
    rig.context.getNMTokenSecretManager().registerApplicationAttempt(id);
    rig.scheduler.handle(new AppAttemptAddedSchedulerEvent(id, inheritsContainers));
    return attempt;
  }

  /** Starts an attempt whose master is already running, and takes no room. */
  public void startWithMaster() {
    startAttempt(getApplicationSubmissionContext().getKeepContainersAcrossApplicationAttempts() && attempt != null)
        .setMasterContainer(Container.newInstance(containerId(0), RigNode.idOf(0), "", null, null, null));
  }

  public void endAttempt(boolean keepsContainers) {
    rig.scheduler.handle(new AppAttemptRemovedSchedulerEvent(attemptId(), RMAppAttemptState.FAILED, keepsContainers));
  }

  /** Ends the application. Call it after the last attempt has ended. */
  public void end() {
    rig.scheduler.handle(new AppRemovedSchedulerEvent(getApplicationId(), RMAppState.FINISHED));
  }

  /** Makes one of the master's regular calls to the scheduler. */
  public Allocation allocate(List<ResourceRequest> asks, List<ContainerId> releases) {
    return rig.scheduler.allocate(attemptId(), asks, null, releases, null, null, new ContainerUpdates());
  }

  public ApplicationAttemptId attemptId() {
    return attempt.getAppAttemptId();
  }

  public ContainerId containerId(long number) {
    return ContainerId.newContainerId(attemptId(), number);
  }

  public FiCaSchedulerApp scheduled() {
    return rig.scheduler.getApplicationAttempt(attemptId());
  }

  @Override
  public RMAppAttemptImpl getCurrentAppAttempt() {
    return attempt;
  }

  @Override
  public RMAppAttemptImpl getRMAppAttempt(ApplicationAttemptId id) {
    return attempt;
  }
}
