package io.github.headroom.headroom.sdk;

/**
 * A component that is shown the arguments of its coming calls before any clock starts, and while no call runs. An
 * adapter builds its library's own objects here, so that a benchmark does not charge them to the library. The calls
 * then pass the very objects that were shown.
 */
public interface Preparer {
  default void prepare(Resource amount) {}

  default void prepare(Application application) {}

  default void prepare(Queue settings) {}

  default void prepare(NodeState node) {}

  /** Says that {@link Admitter#tryAllocate} is among the coming calls. */
  default void prepareForAdmission() {}

  /** A preparer whose memory can be judged. With any other, the plugin lacks no-leak and clean-close. */
  interface Forgetting extends Preparer {
    /**
     * Drops what was kept for calls that have been made. It comes before the heap is weighed, while no call runs. The
     * arguments of later calls are prepared again.
     */
    void forget();
  }
}
