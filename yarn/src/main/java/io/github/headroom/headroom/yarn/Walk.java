package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * The applications that a leaf queue is offered for one container, in Hadoop's order. One thread uses it.
 *
 * <p>It begins as stock does, because the first visits do work for the whole queue: they test its maximum, against
 * each application's reservation until one has none, and they compute the user limit. From then on it offers only what
 * the roster finds.
 */
final class Walk implements Iterator<FiCaSchedulerApp> {
  private final Roster roster;
  private final Iterator<FiCaSchedulerApp> stock;
  private final String partition;

  /** This is null until the first visits are over. */
  private Limits limits;
  /** This is the rank of the application last offered, or null if that could not end the first visits. */
  private Rank visited;
  private FiCaSchedulerApp next;

  Walk(Roster roster, Iterator<FiCaSchedulerApp> stock, String partition) {
    this.roster = roster;
    this.stock = stock;
    this.partition = partition;
  }

  /** The queue asks this only once it has finished its visit to the last application. */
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
    visited = roster.rankIfItTestsTheQueue(application);
    return application;
  }

  private FiCaSchedulerApp search(Rank from) {
    Seat seat = roster.search(from, visited, limits);
    visited = seat == null ? Rank.LAST : seat.rank;
    return seat == null ? null : seat.application;
  }
}
