package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** One attempt in a {@link Roster}, whose lock guards it. */
final class Seat {
  enum State {
    /** Every walk considers it. */
    READY,
    /** Its user was over the limit in the default partition. Walks there consider it only as its user's scout. */
    CAPPED,
    /** It asks for nothing, so no walk considers it. */
    IDLE,
    /** It is not in the roster. */
    GONE;

    boolean mayAsk() {
      return this == READY || this == CAPPED;
    }
  }

  final FiCaSchedulerApp application;
  final Member member;
  final Rank rank;
  /** Hadoop puts an attempt that has ended back into a fair queue's order when a container that it kept is released. */
  final boolean lingers;
  State state = State.GONE;

  Seat(FiCaSchedulerApp application, Member member, Rank rank) {
    this.application = application;
    this.member = member;
    this.rank = rank;
    lingers = application.isStopped();
  }

  /** Hadoop 3.5 passes over an attempt that does not, and earlier releases visit it. So it is always offered. */
  boolean belongsTo(CSQueue leaf) {
    return !lingers && application.getQueue() == leaf;
  }
}
