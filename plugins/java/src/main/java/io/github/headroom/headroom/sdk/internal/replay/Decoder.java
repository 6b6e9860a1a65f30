package io.github.headroom.headroom.sdk.internal.replay;

import com.google.protobuf.ByteString;
import io.github.headroom.headroom.protocol.Program;
import io.github.headroom.headroom.sdk.Admitter;
import io.github.headroom.headroom.sdk.Application;
import io.github.headroom.headroom.sdk.Mode;
import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeState;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Order;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Preparer;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.Scope;
import io.github.headroom.headroom.sdk.UsersManager;
import io.github.headroom.headroom.sdk.internal.place.Request;
import io.github.headroom.headroom.sdk.internal.replay.Tape.Call;
import io.github.headroom.headroom.sdk.internal.replay.Tape.Operation;
import io.github.headroom.headroom.sdk.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;

/** Turns a program into calls of the components. Every argument is built here, before any clock starts. */
final class Decoder {
  private static final int PACKED_SIZE = 16;
  private static final List<Code> CODES = List.of(Code.values());
  private static final List<Mode> MODES = List.of(Mode.values());
  private static final List<Order> ORDERS = List.of(Order.values());
  /** The last two orders leave ties, which the tracker must break. */
  private static final List<Comparator<Node>> SORTS = List.of(
      Order.LEAST_ALLOCATED,
      Order.LEAST_UTILIZED,
      Comparator.comparingLong(node -> node.allocated().memoryMb() - node.total().memoryMb()),
      Comparator.comparing(Node::rack));
  private static final Preparer NEEDS_NOTHING = new Preparer() {};

  private record Decoded(Call call, Operation operation) {}

  private final Components components;
  private final Program program;
  private final boolean recorded;
  private final List<Resource> amounts;
  private final List<Queue> settings;
  private final Map<Call, Decoded> decoded = new HashMap<>();

  /** Decodes every tape. The lists that operations return are kept only if the program is recorded. */
  static List<Tape> decode(Components components, Program program, boolean recorded) {
    Decoder decoder = new Decoder(components, program, recorded);
    return program.getTapesList().stream().map(decoder::tape).toList();
  }

  private Decoder(Components components, Program program, boolean recorded) {
    this.components = components;
    this.program = program;
    this.recorded = recorded;
    amounts = program.getAmountsList().stream().map(Wire::read).toList();
    settings = program.getSettingsList().stream().map(Wire::read).toList();
  }

  private Tape tape(ByteString packed) {
    ByteBuffer bytes = packed.asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    Tape tape = new Tape(bytes.remaining() / PACKED_SIZE);
    for (int i = 0; i < tape.length(); i++) {
      Code code = code(Byte.toUnsignedInt(bytes.get()));
      byte end = bytes.get();
      int variant = bytes.getChar();
      int queue = bytes.getChar();
      String partition = program.getPartitions(bytes.getChar()).intern();
      String name = program.getNames(bytes.getInt()).intern();
      Call call = new Call(code, variant, queue, partition, name, bytes.getInt());
      Decoded shared = decoded.computeIfAbsent(call, first -> new Decoded(first, operation(first)));
      tape.set(i, shared.call(), shared.operation(), end);
    }
    if (tape.length() > 0 && tape.kind(tape.length() - 1) == 0) {
      throw new IllegalArgumentException("a tape ends within a step");
    }
    return tape;
  }

  private static Code code(int number) {
    if (number >= CODES.size()) {
      throw new IllegalArgumentException("unknown operation " + number);
    }
    return CODES.get(number);
  }

  private Operation operation(Call call) {
    return switch (call.code()) {
      case SUBMIT, START, ASK, SATISFIED, FINISH -> onApplication(call);
      case ALLOCATE, RELEASE, TRY_ALLOCATE, ACTIVE_LIMIT, ALL_LIMIT, MAY_ASSIGN, HEADROOM, ACTIVE_USERS, USERS,
          RECONFIGURE -> onUsers(call);
      case ADD_NODE, REMOVE_NODE, RESIZE, RELABEL, SET_ALLOCATED, SET_UTILIZED, TRY_PLACE, VACATE -> onNode(call);
      case GET_NODE, COUNT_NODES, COUNT_RACK, CLUSTER_CAPACITY, PARTITION_CAPACITY, MAX_ALLOCATION, LOOKUP, ITERATE,
          FILTER, SORTED, BEST -> readingNodes(call);
      case PLACE, PLACE_BEST -> placement(call);
      case ADVANCE, TICK -> onClock(call);
    };
  }

  private UsersManager manager(Call call) {
    return components.managers().get(call.queue());
  }

  private Preparer managersPreparer(Call call) {
    return manager(call) instanceof Preparer preparer ? preparer : NEEDS_NOTHING;
  }

  private Preparer trackersPreparer() {
    return components.tracker() instanceof Preparer preparer ? preparer : NEEDS_NOTHING;
  }

  private Resource amount(int index, Preparer preparer) {
    Resource amount = amounts.get(index);
    preparer.prepare(amount);
    return amount;
  }

  /** Computes an argument now, for an operation to use later. */
  private static <T> Operation bind(T argument, Function<T, Operation> operation) {
    return operation.apply(argument);
  }

  private Operation onApplication(Call call) {
    UsersManager manager = manager(call);
    Application application = new Application(call.name(), call.arg());
    managersPreparer(call).prepare(application);
    return switch (call.code()) {
      case SUBMIT -> out -> manager.submit(application);
      case START -> out -> manager.start(application);
      case ASK -> out -> manager.ask(application);
      case SATISFIED -> out -> manager.satisfied(application);
      case FINISH -> out -> manager.finish(application);
      default -> throw new AssertionError(call);
    };
  }

  private Operation onUsers(Call call) {
    UsersManager manager = manager(call);
    Preparer preparer = managersPreparer(call);
    String user = call.name();
    String partition = call.partition();
    Mode mode = MODES.get(call.variant());
    return switch (call.code()) {
      case ALLOCATE -> bind(amount(call.arg(), preparer), amount -> out -> manager.allocate(user, partition, amount));
      case RELEASE -> bind(amount(call.arg(), preparer), amount -> out -> manager.release(user, partition, amount));
      case TRY_ALLOCATE -> {
        Admitter admitter = (Admitter) manager;
        Resource amount = amount(call.arg(), preparer);
        preparer.prepareForAdmission();
        yield out -> out.decision = admitter.tryAllocate(user, partition, amount, mode);
      }
      case ACTIVE_LIMIT -> out -> out.amount = manager.limit(user, partition, Scope.ACTIVE_USERS, mode);
      case ALL_LIMIT -> out -> out.amount = manager.limit(user, partition, Scope.ALL_USERS, mode);
      case MAY_ASSIGN -> out -> out.countAnswer(manager.mayAssign(user, partition, mode));
      case HEADROOM -> {
        Resource queueLimit = amount(call.arg(), preparer);
        Resource free = amount(call.arg() + 1, preparer);
        yield out -> out.amount = manager.headroom(user, partition, queueLimit, free);
      }
      case ACTIVE_USERS -> out -> out.count = manager.activeUsers();
      case USERS -> out -> out.users = manager.users();
      case RECONFIGURE -> {
        Queue next = settings.get(call.arg());
        preparer.prepare(next);
        yield out -> manager.reconfigure(next);
      }
      default -> throw new AssertionError(call);
    };
  }

  private Operation onNode(Call call) {
    NodeTracker tracker = components.tracker();
    Preparer preparer = trackersPreparer();
    String id = call.name();
    return switch (call.code()) {
      case ADD_NODE -> {
        NodeState node = Wire.read(program.getNodes(call.arg()));
        preparer.prepare(node);
        yield out -> tracker.add(node);
      }
      case REMOVE_NODE -> out -> tracker.remove(id);
      case RESIZE -> bind(amount(call.arg(), preparer), total -> out -> tracker.resize(id, total));
      case RELABEL -> bind(call.partition(), partition -> out -> tracker.relabel(id, partition));
      case SET_ALLOCATED -> bind(amount(call.arg(), preparer), amount -> out -> tracker.setAllocated(id, amount));
      case SET_UTILIZED -> bind(amount(call.arg(), preparer), amount -> out -> tracker.setUtilized(id, amount));
      case TRY_PLACE ->
          bind(amount(call.arg(), preparer), amount -> out -> out.granted = ((Placer) tracker).tryPlace(id, amount));
      case VACATE -> bind(amount(call.arg(), preparer), amount -> out -> ((Placer) tracker).vacate(id, amount));
      default -> throw new AssertionError(call);
    };
  }

  private Operation readingNodes(Call call) {
    NodeTracker tracker = components.tracker();
    String name = call.name();
    String partition = call.partition();
    return switch (call.code()) {
      case GET_NODE -> out -> out.node = tracker.node(name);
      case COUNT_NODES -> out -> out.count = tracker.count();
      case COUNT_RACK -> out -> out.count = tracker.rackCount(name);
      case CLUSTER_CAPACITY -> out -> out.capacity = tracker.capacity();
      case PARTITION_CAPACITY -> out -> out.capacity = tracker.partitionCapacity(partition);
      case MAX_ALLOCATION -> out -> out.amount = tracker.maxAllocation();
      case LOOKUP -> out -> out.nodes = tracker.lookup(name);
      case ITERATE -> recorded ? out -> list(tracker, out) : out -> out.amount = allocated(tracker.all());
      case FILTER -> bind(hasRoom(partition, amounts.get(call.arg())), keep -> out -> out.nodes = tracker.filter(keep));
      case SORTED -> bind(sort(call.variant()), sort -> out -> out.nodes = tracker.sorted(sort));
      case BEST -> bind(ORDERS.get(call.variant()), order -> out -> out.nodes = tracker.best(order, call.arg()));
      default -> throw new AssertionError(call);
    };
  }

  /** Sums the nodes' allocations, which makes a benchmark read every node. */
  private static Resource allocated(Iterable<? extends Node> nodes) {
    long[] sum = new long[Resource.DIMENSIONS];
    for (Node node : nodes) {
      Resource allocated = node.allocated();
      for (int i = 0; i < sum.length; i++) {
        sum[i] += allocated.at(i);
      }
    }
    return new Resource(sum[0], sum[1], sum[2], sum[3]);
  }

  private void list(NodeTracker tracker, Outcome out) {
    List<Node> nodes = new ArrayList<>();
    for (Node node : tracker.all()) {
      nodes.add(node.snapshot());
      if (races()) {
        Thread.yield();
      }
    }
    out.nodes = nodes;
    out.amount = allocated(nodes);
  }

  /**
   * Reports whether several tapes are recorded together. A worker then yields inside loops and callbacks, so that the
   * others can run in between.
   */
  private boolean races() {
    return recorded && program.getTapesCount() > 1;
  }

  private Predicate<Node> hasRoom(String partition, Resource room) {
    Predicate<Node> keep = node -> node.partition().equals(partition) && node.allocated().plus(room).fits(node.total());
    if (!races()) {
      return keep;
    }
    return node -> {
      boolean kept = keep.test(node);
      LockSupport.parkNanos(1); // The system may ignore a mere yield.
      return kept;
    };
  }

  private Comparator<Node> sort(int variant) {
    Comparator<Node> sort = SORTS.get(variant);
    if (!races()) {
      return sort;
    }
    return (a, b) -> {
      Thread.yield();
      return sort.compare(a, b);
    };
  }

  private Operation placement(Call call) {
    Program.Container container = program.getContainers(call.arg());
    Resource amount = amount(container.getAmount(), managersPreparer(call));
    managersPreparer(call).prepareForAdmission();
    trackersPreparer().prepare(amount);
    String node = program.getNames(container.getNode()).intern();
    int choice = call.code() == Code.PLACE_BEST ? call.arg() : Request.NO_CHOICE;
    Request request = new Request(call.queue(), call.name(), amount, node, choice);
    return out -> out.ring.place(request);
  }

  private Operation onClock(Call call) {
    Timers clock = components.clock();
    long time = Integer.toUnsignedLong(call.arg());
    if (call.code() == Code.ADVANCE) {
      return out -> clock.advance(TimeUnit.MICROSECONDS.toNanos(time));
    }
    return out -> {
      clock.advance(time);
      out.count = clock.untilNext();
    };
  }
}
