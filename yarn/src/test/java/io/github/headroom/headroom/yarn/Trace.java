package io.github.headroom.headroom.yarn;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A Trace records all that a scheduler did in a history, and how often the history reached each kind of event. */
final class Trace {
  static final String BROKEN_ORDER = "broken order";
  /** A difference is shown with this many lines before it, since its cause is seldom further back. */
  private static final int CONTEXT = 25;

  final List<String> lines = new ArrayList<>();
  final Map<String, Integer> reached = new TreeMap<>();

  void add(String line) {
    lines.add(line);
  }

  void reach(String event) {
    reached.merge(event, 1, Integer::sum);
  }

  /** Returns the number of the first line at which another trace differs, or -1. */
  int mismatch(Trace other) {
    return mismatch(lines, other.lines);
  }

  static <T> int mismatch(List<T> a, List<T> b) {
    int shared = Math.min(a.size(), b.size());
    return IntStream.range(0, shared).filter(i -> !a.get(i).equals(b.get(i))).findFirst().orElse(a.size() == b.size() ? -1 : shared);
  }

  /** Describes the first line at which another trace differs. */
  Optional<String> differenceFrom(Trace stock) {
    int same = mismatch(stock);
    if (same < 0 || endsAt(same) || stock.endsAt(same)) {
      return Optional.empty();
    }
    String before = String.join("\n", lines.subList(Math.max(0, same - CONTEXT), same));
    return Optional.of("after\n" + before + "\nstock:    " + stock.line(same) + "\nheadroom: " + line(same));
  }

  /** Whether Hadoop breaks its order at an event can be luck, so one trace may be cut short where the other goes on. */
  private boolean endsAt(int line) {
    return reached.containsKey(BROKEN_ORDER) && lines.size() == line;
  }

  private String line(int number) {
    return number < lines.size() ? lines.get(number) : "(the end)";
  }
}
