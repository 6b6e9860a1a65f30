package io.github.headroom.headroom.hadoop.replay;

import io.github.headroom.headroom.hadoop.adapter.Amounts;
import io.github.headroom.headroom.hadoop.adapter.TrackedNode;
import io.github.headroom.headroom.protocol.Node;
import io.github.headroom.headroom.protocol.Result;
import io.github.headroom.headroom.protocol.User;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;

/** Where an operation leaves what Hadoop returned. A benchmark never looks, but the JIT cannot know that. */
final class Outcome {
  Resource amount;
  int count;
  List<User> users = List.of();
  Collection<TrackedNode> nodes = List.of();

  Result.Builder describe() {
    Result.Builder result = Result.newBuilder().setCount(count).addAllUsers(users);
    if (amount != null) {
      result.setAmount(Amounts.write(amount));
    }
    for (TrackedNode node : nodes) {
      // A lookup takes no lock, and can return a null while a node leaves.
      result.addNodes(node == null ? Node.getDefaultInstance() : node.describe());
    }
    return result;
  }
}
