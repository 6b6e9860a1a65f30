package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** A RosterEntry is one application attempt in a {@link Roster}. The roster's lock guards it. */
final class RosterEntry {
  enum State {
    /** Every walk considers the attempt. */
    READY,
    /**
     * The attempt's user was over its limit in the default partition. A walk in that partition considers the attempt
     * only while it is its user's representative. Walks in other partitions always consider it.
     */
    CAPPED,
    /** The attempt asks for nothing, so no walk considers it. */
    IDLE,
    /** The attempt is not in the roster. */
    GONE;

    boolean mayAsk() {
      return this == READY || this == CAPPED;
    }
  }

  final FiCaSchedulerApp application;
  final RosterUser owner;
  final Rank rank;
  /**
   * This is true if the attempt had already ended when it was added. Hadoop puts such an attempt back into a fair
   * queue's order when a container that it kept is released.
   */
  final boolean hadEnded;
  State state = State.GONE;

  RosterEntry(FiCaSchedulerApp application, RosterUser owner, Rank rank) {
    this.application = application;
    this.owner = owner;
    this.rank = rank;
    hadEnded = application.isStopped();
  }

  /**
   * Reports whether the attempt is a live one of this queue. If it is not, Hadoop 3.5 passes over it but earlier
   * releases visit it. So such an attempt is never skipped, and Hadoop decides.
   */
  boolean belongsTo(CSQueue leaf) {
    return !hadEnded && application.getQueue() == leaf;
  }
}
