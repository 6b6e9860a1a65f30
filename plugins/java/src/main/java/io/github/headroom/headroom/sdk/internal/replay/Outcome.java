package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.protocol.Result;
import io.github.headroom.headroom.sdk.Capacity;
import io.github.headroom.headroom.sdk.Decision;
import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.Resource;
import io.github.headroom.headroom.sdk.User;
import io.github.headroom.headroom.sdk.internal.place.Ring;
import io.github.headroom.headroom.sdk.internal.wire.Wire;
import java.util.List;

/**
 * A worker's operations leave their results here. A benchmark never reads them, but the JIT compiler cannot know that,
 * and so cannot remove the calls.
 */
final class Outcome {
  /** This holds the worker's containers. It is null if the tapes place none. */
  final Ring ring;

  Resource amount;
  Capacity capacity;
  boolean granted;
  Decision decision;
  long count;
  List<User> users = List.of();
  Node node;
  Iterable<? extends Node> nodes = List.of();

  // These count the calls of may-assign, and those of them that said no.
  long asked;
  long refused;

  Outcome(Ring ring) {
    this.ring = ring;
  }

  void countAnswer(boolean mayAssign) {
    granted = mayAssign;
    asked++;
    refused += mayAssign ? 0 : 1;
  }

  /** Returns the result of the one operation that has been performed. */
  Result.Builder describe() {
    Result.Builder result = Result.newBuilder().setGranted(granted).setCount(count);
    if (amount != null) {
      result.setAmount(Wire.write(amount));
    }
    if (capacity != null) {
      result.setAmount(Wire.write(capacity.plain())).setInflated(Wire.write(capacity.inflated()));
    }
    if (decision != null) {
      result.setDecision(Wire.write(decision));
    }
    users.forEach(user -> result.addUsers(Wire.write(user)));
    if (node != null) {
      result.addNodes(Wire.write(node.snapshot()));
    }
    for (Node listed : nodes) {
      if (listed == null) {
        result.addNodesBuilder(); // The harness gets a node with no name, and judges that.
      } else {
        result.addNodes(Wire.write(listed.snapshot()));
      }
    }
    return result;
  }
}
