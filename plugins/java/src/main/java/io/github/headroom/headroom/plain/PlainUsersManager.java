package io.github.headroom.headroom.plain;

import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Application;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * This manager is paired with a plugin that has only a node tracker, so that it can place containers. It is exact, and
 * keeps running totals under one lock.
 *
 * <p>Between calls the totals count every account once. A change takes its account out of them, and then puts it back.
 */
public final class PlainUsersManager implements Admitter {
  private enum State { PENDING, RUNNING, ASKING }

  private static final class Account {
    final String name;
    final int[] applications = new int[State.values().length];
    final Map<String, Resource> used = new HashMap<>(); // It has no zero amounts.

    Account(String name) {
      this.name = name;
    }

    int count(State state) {
      return applications[state.ordinal()];
    }

    int started() {
      return count(State.RUNNING) + count(State.ASKING);
    }

    boolean isActive() {
      return count(State.ASKING) > 0;
    }

    boolean exists() {
      return count(State.PENDING) + started() > 0 || !used.isEmpty();
    }

    boolean countsAsActive() {
      return isActive() || count(State.PENDING) > 0 && started() == 0;
    }
  }

  private static final class Ledger {
    final Rule rule;
    Usage usage = Usage.NONE;

    Ledger(Rule rule) {
      this.rule = rule;
    }
  }

  private final Map<String, Account> accounts = new HashMap<>();
  private final Map<Application, State> states = new HashMap<>();
  private final Map<String, Ledger> ledgers = new HashMap<>(); // It has only the known partitions.
  private Queue queue;
  private Weights weights;
  private int activeUsers;

  public PlainUsersManager(Queue queue) {
    reconfigure(queue);
  }

  @Override
  public synchronized void reconfigure(Queue next) {
    queue = next.checked();
    weights = Weights.NONE;
    activeUsers = 0;
    ledgers.clear();
    queue.partitions().keySet().forEach(name -> ledgers.put(name, new Ledger(queue.rule(name))));
    accounts.values().forEach(this::count);
  }

  private void count(Account account) {
    weights = weights.plus(queue.weight(account.name), account.isActive());
    activeUsers += account.countsAsActive() ? 1 : 0;
    account.used.forEach((partition, used) -> {
      Ledger ledger = ledger(partition);
      ledger.usage = ledger.usage.plus(ledger.rule, used, account.isActive());
    });
  }

  private void uncount(Account account) {
    weights = weights.minus(queue.weight(account.name), account.isActive());
    activeUsers -= account.countsAsActive() ? 1 : 0;
    account.used.forEach((partition, used) -> {
      Ledger ledger = ledger(partition);
      ledger.usage = ledger.usage.minus(ledger.rule, used, account.isActive());
    });
  }

  /** An unknown partition gets a ledger that is thrown away, so it never has any usage. */
  private Ledger ledger(String partition) {
    Ledger ledger = ledgers.get(partition);
    return ledger != null ? ledger : new Ledger(queue.rule(partition));
  }

  private void change(String user, Consumer<Account> change) {
    Account account = accounts.computeIfAbsent(user, Account::new);
    if (account.exists()) {
      uncount(account);
    }
    change.accept(account);
    if (account.exists()) {
      count(account);
    } else {
      accounts.remove(user);
    }
  }

  /** Sets an application's state. A state of null removes the application. */
  private void setState(Application application, State next) {
    State old = next == null ? states.remove(application) : states.put(application, next);
    change(application.user(), account -> {
      if (old != null) {
        account.applications[old.ordinal()]--;
      }
      if (next != null) {
        account.applications[next.ordinal()]++;
      }
    });
  }

  private State state(Application application) {
    State state = states.get(application);
    if (state == null) {
      throw Refusal.Reason.UNKNOWN_APPLICATION.refusal();
    }
    return state;
  }

  @Override
  public synchronized void submit(Application application) {
    if (states.containsKey(application)) {
      throw Refusal.Reason.DUPLICATE_APPLICATION.refusal();
    }
    setState(application, State.PENDING);
  }

  @Override
  public synchronized void start(Application application) {
    if (state(application) == State.PENDING) {
      setState(application, State.RUNNING);
    }
  }

  @Override
  public synchronized void ask(Application application) {
    if (state(application) == State.PENDING) {
      throw Refusal.Reason.NOT_STARTED.refusal();
    }
    setState(application, State.ASKING);
  }

  @Override
  public synchronized void satisfied(Application application) {
    if (state(application) == State.ASKING) {
      setState(application, State.RUNNING);
    }
  }

  @Override
  public synchronized void finish(Application application) {
    state(application);
    setState(application, null);
  }

  private Resource used(String user, String partition) {
    Account account = accounts.get(user);
    return account == null ? Resource.ZERO : account.used.getOrDefault(partition, Resource.ZERO);
  }

  private void setUsed(String user, String partition, Resource used) {
    change(user, account -> account.used.compute(partition, (name, old) -> used.isZero() ? null : used));
  }

  @Override
  public synchronized void allocate(String user, String partition, Resource amount) {
    setUsed(user, partition, used(user, partition).plus(amount.checked()).checked());
  }

  @Override
  public synchronized void release(String user, String partition, Resource amount) {
    Resource used = used(user, partition);
    if (!amount.checked().fits(used)) {
      throw Refusal.Reason.OVER_RELEASE.refusal();
    }
    setUsed(user, partition, used.minus(amount));
  }

  @Override
  public synchronized Decision tryAllocate(String user, String partition, Resource amount, Mode mode) {
    amount.checked();
    if (!mayAssign(user, partition, mode)) {
      return Decision.OVER_USER_LIMIT;
    }
    if (!ledger(partition).usage.total().plus(amount).fits(queue.maximum(partition, mode))) {
      return Decision.OVER_QUEUE_MAXIMUM;
    }
    allocate(user, partition, amount);
    return Decision.GRANTED;
  }

  @Override
  public synchronized Resource limit(String user, String partition, Scope scope, Mode mode) {
    Ledger ledger = ledger(partition);
    float weight = accounts.containsKey(user) ? queue.weight(user) : 1;
    return ledger.rule.limit(ledger.rule.base(ledger.usage, weights, scope, mode), weight);
  }

  @Override
  public synchronized boolean mayAssign(String user, String partition, Mode mode) {
    return ledger(partition).rule.admits(used(user, partition), limit(user, partition, Scope.ACTIVE_USERS, mode));
  }

  @Override
  public synchronized Resource headroom(String user, String partition, Resource queueLimit, Resource free) {
    Ledger ledger = ledger(partition);
    Resource limit = limit(user, partition, Scope.ACTIVE_USERS, Mode.RESPECT_EXCLUSIVITY);
    return ledger.rule.headroom(limit, used(user, partition), queueLimit, ledger.usage.total(), free);
  }

  @Override
  public synchronized int activeUsers() {
    return activeUsers;
  }

  @Override
  public synchronized List<User> users() {
    return accounts.values().stream().map(this::describe).toList();
  }

  private User describe(Account account) {
    return new User(account.name, queue.weight(account.name),
        account.count(State.PENDING), account.started(), account.count(State.ASKING), Map.copyOf(account.used));
  }
}
