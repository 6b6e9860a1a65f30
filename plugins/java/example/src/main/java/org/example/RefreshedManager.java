package org.example;

import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Application;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Decision;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Refusal;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.Rule;
import io.github.headroom.headroom.sdk.Scope;
import io.github.headroom.headroom.sdk.Usage;
import io.github.headroom.headroom.sdk.User;
import io.github.headroom.headroom.sdk.Weights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * This manager keeps accounts under one lock, and adds them up a little after each write. Limits come from the last
 * totals, so they are stale until then. The queue never passes its maximum, because its usage is always up to date.
 */
final class RefreshedManager implements Admitter {
  private enum State { PENDING, RUNNING, ASKING }

  private static final class Account {
    final Map<Integer, State> applications = new HashMap<>();
    final Map<String, Resource> used = new HashMap<>(); // It is keyed by partition, and has no zeros.

    int count(State state) {
      return Collections.frequency(applications.values(), state);
    }
  }

  /** These are the totals that the last refresh found in a partition. */
  private record Totals(Rule rule, Usage usage, Weights weights) {}

  private final Clock clock;
  private final Duration delay;
  private final Map<String, Account> accounts = new HashMap<>();
  private final Map<String, Resource> queueUsed = new HashMap<>();
  private final Map<String, Totals> totals = new HashMap<>();
  private Weights weights = Weights.NONE;
  private Queue queue;
  private Clock.Timer refresh; // It is null unless a refresh is due.

  RefreshedManager(Queue queue, Clock clock, Duration delay) {
    this.queue = queue.checked();
    this.clock = clock;
    this.delay = delay;
    refresh();
  }

  private synchronized void refresh() {
    refresh = null;
    weights = Weights.NONE;
    accounts.forEach((user, account) -> weights = weights.plus(queue.weight(user), account.count(State.ASKING) > 0));
    totals.clear();
    for (String partition : queue.partitions().keySet()) {
      Rule rule = queue.rule(partition);
      Usage usage = Usage.NONE;
      for (Account account : accounts.values()) {
        usage = usage.plus(rule, account.used.getOrDefault(partition, Resource.ZERO), account.count(State.ASKING) > 0);
      }
      totals.put(partition, new Totals(rule, usage, weights));
    }
  }

  private void scheduleRefresh() {
    if (refresh == null) {
      refresh = clock.after(delay, this::refresh);
    }
  }

  /** Every write to a user goes through here, once it is sure to succeed. */
  private void change(String user, Consumer<Account> change) {
    Account account = accounts.computeIfAbsent(user, name -> new Account());
    change.accept(account);
    if (account.applications.isEmpty() && account.used.isEmpty()) {
      accounts.remove(user);
    }
    scheduleRefresh();
  }

  /** Returns null for an application that is not there. */
  private State find(Application application) {
    Account account = accounts.get(application.user());
    return account == null ? null : account.applications.get(application.id());
  }

  /** Moves an application to the state {@code to} if it is in the state {@code from}, and otherwise leaves it. */
  private void move(Application application, State from, State to) {
    if (find(application) == null) {
      throw Refusal.Reason.UNKNOWN_APPLICATION.refusal();
    }
    change(application.user(), account -> account.applications.replace(application.id(), from, to));
  }

  @Override
  public synchronized void submit(Application application) {
    if (find(application) != null) {
      throw Refusal.Reason.DUPLICATE_APPLICATION.refusal();
    }
    change(application.user(), account -> account.applications.put(application.id(), State.PENDING));
  }

  @Override
  public synchronized void start(Application application) {
    move(application, State.PENDING, State.RUNNING);
  }

  @Override
  public synchronized void ask(Application application) {
    if (find(application) == State.PENDING) {
      throw Refusal.Reason.NOT_STARTED.refusal();
    }
    move(application, State.RUNNING, State.ASKING);
  }

  @Override
  public synchronized void satisfied(Application application) {
    move(application, State.ASKING, State.RUNNING);
  }

  @Override
  public synchronized void finish(Application application) {
    if (find(application) == null) {
      throw Refusal.Reason.UNKNOWN_APPLICATION.refusal();
    }
    change(application.user(), account -> account.applications.remove(application.id()));
  }

  private Resource used(String user, String partition) {
    Account account = accounts.get(user);
    return account == null ? Resource.ZERO : account.used.getOrDefault(partition, Resource.ZERO);
  }

  private void addUsage(String user, String partition, Resource difference) {
    Resource used = used(user, partition).plus(difference).checked();
    change(user, account -> account.used.compute(partition, (name, old) -> used.isZero() ? null : used));
    queueUsed.merge(partition, difference, Resource::plus);
  }

  @Override
  public synchronized void allocate(String user, String partition, Resource amount) {
    addUsage(user, partition, amount.checked());
  }

  @Override
  public synchronized void release(String user, String partition, Resource amount) {
    if (!amount.checked().fits(used(user, partition))) {
      throw Refusal.Reason.OVER_RELEASE.refusal();
    }
    addUsage(user, partition, Resource.ZERO.minus(amount));
  }

  @Override
  public synchronized Decision tryAllocate(String user, String partition, Resource amount, Mode mode) {
    amount.checked();
    if (!mayAssign(user, partition, mode)) {
      return Decision.OVER_USER_LIMIT;
    }
    boolean known = queue.partitions().containsKey(partition);
    Resource held = known ? queueUsed.getOrDefault(partition, Resource.ZERO) : Resource.ZERO;
    if (!held.plus(amount).fits(queue.maximum(partition, mode))) {
      return Decision.OVER_QUEUE_MAXIMUM;
    }
    addUsage(user, partition, amount);
    return Decision.GRANTED;
  }

  private Totals totals(String partition) {
    Totals known = totals.get(partition);
    return known != null ? known : new Totals(queue.rule(partition), Usage.NONE, weights);
  }

  @Override
  public synchronized Resource limit(String user, String partition, Scope scope, Mode mode) {
    Totals last = totals(partition);
    Resource base = last.rule().base(last.usage(), last.weights(), scope, mode);
    return last.rule().limit(base, accounts.containsKey(user) ? queue.weight(user) : 1);
  }

  @Override
  public synchronized boolean mayAssign(String user, String partition, Mode mode) {
    return totals(partition).rule().admits(used(user, partition), limit(user, partition, Scope.ACTIVE_USERS, mode));
  }

  @Override
  public synchronized List<User> users() {
    List<User> users = new ArrayList<>();
    accounts.forEach((user, account) -> {
      int pending = account.count(State.PENDING);
      int running = account.applications.size() - pending;
      int asking = account.count(State.ASKING);
      users.add(new User(user, queue.weight(user), pending, running, asking, Map.copyOf(account.used)));
    });
    return users;
  }

  @Override
  public synchronized void reconfigure(Queue next) {
    queue = next.checked();
    scheduleRefresh();
  }

  @Override
  public synchronized void close() {
    if (refresh != null) {
      refresh.cancel();
    }
  }
}
