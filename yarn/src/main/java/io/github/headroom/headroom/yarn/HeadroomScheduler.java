package io.github.headroom.headroom.yarn;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This is the Capacity Scheduler, except that it skips the queues and applications that cannot be given a container. To
 * use it, name this class in {@code yarn.resourcemanager.scheduler.class}.
 *
 * <p>Throughout this package, "stock" means Hadoop's own behaviour without the jar. A "walk" is one pass over a queue's
 * children or applications in search of a container to allocate, and a "visit" is the work that the queue does for one
 * of them.
 *
 * <p>This class must load on any Hadoop, so that it can log that it does nothing on an unknown release. Any code that
 * names a class of one release therefore belongs in {@link Installer}.
 */
public class HeadroomScheduler extends CapacityScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(HeadroomScheduler.class);

  /** This is null while the scheduler is stock. */
  private volatile Installer installer;

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    super.serviceInit(conf);
    String version = hadoopVersion();
    if (!Arrays.asList(Release.VERSIONS.split(", ")).contains(version)) {
      LOG.warn("Headroom leaves the scheduler stock: this is Hadoop {}, and this jar is for {}",
          version, Release.VERSIONS);
      return;
    }
    try {
      installer = new Installer(this, conf);
    } catch (ReflectiveOperationException | UnsupportedOperationException | LinkageError e) {
      LOG.warn("Headroom leaves the scheduler stock: {}", e.toString());
      return;
    }
    LOG.info("Headroom is on");
    installer.installEverywhere();
  }

  String hadoopVersion() {
    return YarnVersionInfo.getVersion();
  }

  /**
   * A refresh gives each queue a new stock policy, even if the refresh fails, so the jar's policies must be installed
   * again.
   */
  @Override
  public void reinitialize(Configuration conf, RMContext context, boolean validation) throws IOException {
    writeLock.lock();
    try {
      super.reinitialize(conf, context, validation);
    } finally {
      try {
        if (installer != null) {
          installer.installEverywhere();
        }
      } finally {
        writeLock.unlock();
      }
    }
  }

  /**
   * Installs the jar's parts in an application's queue before an attempt is added to it. An attempt keeps the users
   * manager that it starts with, and its queue may have been created a moment ago.
   */
  @Override
  public void handle(SchedulerEvent event) {
    if (installer == null || !(event instanceof AppAttemptAddedSchedulerEvent)) {
      super.handle(event);
      return;
    }
    ApplicationId application = ((AppAttemptAddedSchedulerEvent) event).getApplicationAttemptId().getApplicationId();
    writeLock.lock();
    try {
      installer.installAround(installer.queueOf(application));
      super.handle(event);
    } finally {
      writeLock.unlock();
    }
  }

  @Override
  public String moveApplication(ApplicationId application, String queue) throws YarnException {
    if (installer == null) {
      return super.moveApplication(application, queue);
    }
    writeLock.lock();
    try {
      installer.installAround(getQueue(queue));
      CSQueue source = installer.queueOf(application);
      String destination = super.moveApplication(application, queue);
      installer.noteMove(application, source);
      return destination;
    } finally {
      writeLock.unlock();
    }
  }
}
