package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * A Walk yields the applications that a leaf queue visits in search of one container, in Hadoop's order. Only one
 * thread uses it.
 *
 * <p>It begins with the same applications as stock, because these opening visits do work for the whole queue. They test
 * the queue's maximum, against each application's reservation until an application has none, and they compute the user
 * limit. From then on it yields only the applications that the roster finds worth a visit.
 */
final class Walk implements Iterator<FiCaSchedulerApp> {
  private final Roster roster;
  private final Iterator<FiCaSchedulerApp> stock;
  private final String partition;

  /** This is null until the opening visits are over. */
  private Limits limits;
  /** This is the rank of the application last yielded, or null if the visit to it could not end the opening visits. */
  private Rank visited;
  private FiCaSchedulerApp next;

  Walk(Roster roster, Iterator<FiCaSchedulerApp> stock, String partition) {
    this.roster = roster;
    this.stock = stock;
    this.partition = partition;
  }

  /**
   * The queue calls this only after it has finished visiting the previous application, so the search sees that visit's
   * effects.
   */
  @Override
  public boolean hasNext() {
    if (next == null) {
      next = advance();
    }
    return next != null;
  }

  @Override
  public FiCaSchedulerApp next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    FiCaSchedulerApp application = next;
    next = null;
    return application;
  }

  private FiCaSchedulerApp advance() {
    if (limits != null) {
      return search(visited);
    }
    if (!stock.hasNext()) {
      return null;
    }
    limits = visited == null ? null : roster.beginSearch(partition);
    if (limits != null) {
      return search(Rank.FIRST);
    }
    FiCaSchedulerApp application = stock.next();
    visited = roster.rankIfSkippingMayFollow(application);
    return application;
  }

  private FiCaSchedulerApp search(Rank from) {
    RosterEntry entry = roster.search(from, visited, limits);
    visited = entry == null ? Rank.LAST : entry.rank;
    return entry == null ? null : entry.application;
  }
}
