package io.github.headroom.headroom.hadoop.replay;

import com.google.protobuf.ByteString;
import io.github.headroom.headroom.hadoop.adapter.Amounts;
import io.github.headroom.headroom.hadoop.adapter.Components;
import io.github.headroom.headroom.hadoop.adapter.Nodes;
import io.github.headroom.headroom.hadoop.adapter.QueueSettings;
import io.github.headroom.headroom.hadoop.adapter.StandInQueue;
import io.github.headroom.headroom.hadoop.adapter.TrackedNode;
import io.github.headroom.headroom.hadoop.replay.Tape.Operation;
import io.github.headroom.headroom.protocol.Program;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Turns a program into calls of Hadoop. Every argument is built here, before any clock starts: Hadoop makes its ids
 * by reflection, and a real scheduler has them at hand.
 */
final class Decoder {
  private static final int PACKED_SIZE = 16;
  private static final List<Code> CODES = List.of(Code.values());
  private static final List<SchedulingMode> MODES =
      List.of(SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY, SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY);
  // The last two leave ties, as does the comparator of sortedNodeSet's one caller in Hadoop.
  private static final List<Comparator<TrackedNode>> SORTS = List.of(
      least(TrackedNode::getAllocatedResource),
      least(TrackedNode::getUtilized),
      Comparator.comparingLong(node -> -node.getUnallocatedResource().getMemorySize()),
      Comparator.comparing(TrackedNode::getRackName));

  private record Packed(Code code, int variant, int queue, String partition, String name, int arg) {}

  private final Components components;
  private final Program program;
  private final boolean dawdle;
  private final List<Resource> amounts;
  private final List<QueueSettings> settings;
  private final Map<Packed, Operation> operations = new HashMap<>();

  /** With dawdle, predicates and comparators yield the processor, so that other workers get in between. */
  static List<Tape> decode(Components components, Program program, boolean dawdle) {
    try {
      return program.getTapesList().stream().map(new Decoder(components, program, dawdle)::tape).toList();
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("an operation has an argument out of range: " + e.getMessage(), e);
    }
  }

  private Decoder(Components components, Program program, boolean dawdle) {
    this.components = components;
    this.program = program;
    this.dawdle = dawdle;
    amounts = program.getAmountsList().stream().map(Amounts::read).toList();
    settings = program.getSettingsList().stream().map(QueueSettings::new).toList();
  }

  private Tape tape(ByteString packed) {
    ByteBuffer bytes = packed.asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    int length = bytes.remaining() / PACKED_SIZE;
    Tape tape = new Tape(new Operation[length], new byte[length], new char[length]);
    for (int i = 0; i < length; i++) {
      Code code = CODES.get(bytes.get());
      tape.ends()[i] = bytes.get();
      int variant = bytes.getChar();
      int queue = tape.queues()[i] = bytes.getChar();
      String partition = program.getPartitions(bytes.getChar());
      String name = program.getNames(bytes.getInt()).intern();
      tape.operations()[i] = operations.computeIfAbsent(new Packed(code, variant, queue, partition, name, bytes.getInt()),
          o -> code.compareTo(Code.RECONFIGURE) <= 0 ? onUsers(o) : onNodes(o));
    }
    if (length > 0 && tape.kind(length - 1) == 0) {
      throw new IllegalArgumentException("a tape ends within a step");
    }
    return tape;
  }

  private Operation onUsers(Packed o) {
    StandInQueue queue = components.queues().get(o.queue);
    return switch (o.code) {
      case SUBMIT -> bind(queue.application(o.name, o.arg), application -> out -> queue.submit(application));
      case START -> bind(queue.application(o.name, o.arg), application -> out -> queue.start(application));
      case ASK -> bind(queue.application(o.name, o.arg), application -> out -> queue.ask(application));
      case SATISFIED -> bind(queue.application(o.name, o.arg), application -> out -> queue.satisfied(application));
      case FINISH -> bind(queue.application(o.name, o.arg), application -> out -> queue.finish(application));
      case ALLOCATE -> bind(amounts.get(o.arg), amount -> out -> queue.changeUsage(o.name, o.partition, amount, true));
      case RELEASE -> bind(amounts.get(o.arg), amount -> out -> queue.changeUsage(o.name, o.partition, amount, false));
      case ACTIVE_LIMIT -> bind(MODES.get(o.variant), mode -> out -> out.amount = queue.activeLimit(o.name, o.partition, mode));
      case ALL_LIMIT -> bind(MODES.get(o.variant), mode -> out -> out.amount = queue.allLimit(o.name, o.partition, mode));
      case ACTIVE_USERS -> out -> out.count = queue.activeUsers();
      case USERS -> out -> out.users = queue.users();
      case RECONFIGURE -> {
        QueueSettings next = settings.get(o.arg);
        queue.checkReconfigurable(next);
        yield out -> queue.reconfigure(next);
      }
      default -> throw lacking(o.code);
    };
  }

  private Operation onNodes(Packed o) {
    Nodes nodes = components.nodes();
    ClusterNodeTracker<TrackedNode> tracker = nodes.tracker();
    NodeId id = nodes.id(o.name);
    return switch (o.code) {
      case ADD_NODE -> {
        var node = program.getNodes(o.arg);
        yield bind(new TrackedNode.Registration(nodes.id(node.getId()), node), registration -> out -> nodes.add(registration));
      }
      case REMOVE_NODE -> out -> nodes.remove(id);
      case RESIZE -> bind(amounts.get(o.arg), total -> out -> nodes.resize(id, total));
      case RELABEL -> out -> nodes.relabel(id, o.partition);
      case SET_ALLOCATED -> bind(amounts.get(o.arg), amount -> out -> nodes.forHeartbeat(id).setAllocated(amount));
      case SET_UTILIZED -> bind(amounts.get(o.arg), amount -> out -> nodes.forHeartbeat(id).setUtilized(amount));
      case GET_NODE -> out -> {
        TrackedNode node = tracker.getNode(id);
        out.nodes = node == null ? List.of() : List.of(node);
      };
      case COUNT_NODES -> out -> out.count = tracker.nodeCount();
      case COUNT_RACK -> out -> out.count = tracker.nodeCount(o.name);
      case CLUSTER_CAPACITY -> out -> out.amount = tracker.getClusterCapacity();
      case PARTITION_CAPACITY -> out -> out.amount = nodes.partitionCapacity(o.partition);
      case MAX_ALLOCATION -> out -> out.amount = tracker.getMaxAllowedAllocation();
      case LOOKUP -> out -> out.nodes = tracker.getNodesByResourceName(o.name);
      case ITERATE -> out -> {
        out.nodes = tracker.getAllNodes();
        out.amount = Resource.newInstance(0, 0);
        for (TrackedNode node : out.nodes) {
          Resources.addTo(out.amount, node.getAllocatedResource());
        }
      };
      case FILTER -> bind(amounts.get(o.arg), room -> out -> out.nodes = tracker.getNodes(node -> {
        boolean fits = node.getPartition().equals(o.partition) && Resources.fitsIn(room, node.getUnallocatedResource());
        if (dawdle) {
          LockSupport.parkNanos(1); // the system may ignore a mere yield
        }
        return fits;
      }));
      case SORTED -> bind(sort(o.variant), sort -> out -> out.nodes = tracker.sortedNodeSet(sort));
      case BEST -> bind(sort(o.variant), sort -> out ->
          out.nodes = tracker.sortedNodeSet(sort).stream().limit(Integer.toUnsignedLong(o.arg)).toList());
      case ADVANCE -> out -> TimeUnit.MICROSECONDS.sleep(Integer.toUnsignedLong(o.arg));
      default -> throw lacking(o.code);
    };
  }

  /** Computes an argument now, for an operation to use later. */
  private static <T> Operation bind(T argument, Function<T, Operation> operation) {
    return operation.apply(argument);
  }

  private static IllegalArgumentException lacking(Code code) {
    return new IllegalArgumentException("hadoop lacks " + code.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  private static Comparator<TrackedNode> least(Function<TrackedNode, Resource> key) {
    return (a, b) -> {
      Resource x = key.apply(a);
      Resource y = key.apply(b);
      int order = Long.compare(x.getMemorySize(), y.getMemorySize());
      if (order == 0) {
        order = Integer.compare(x.getVirtualCores(), y.getVirtualCores());
      }
      return order != 0 ? order : a.getNodeID().compareTo(b.getNodeID());
    };
  }

  private Comparator<TrackedNode> sort(int variant) {
    Comparator<TrackedNode> sort = SORTS.get(variant);
    return !dawdle ? sort : (a, b) -> {
      Thread.yield();
      return sort.compare(a, b);
    };
  }
}
