package io.github.headroom.headroom.sdk;

/**
 * A Preparer is a component that is shown the arguments of its coming calls before any clock starts, and while no call
 * runs. An adapter builds its library's own objects here, so that a benchmark does not charge them to the library. The
 * calls then pass the very objects that were shown.
 */
public interface Preparer {
  default void prepare(Resource amount) {}

  default void prepare(Application application) {}

  default void prepare(Queue settings) {}

  default void prepare(NodeState node) {}

  /** Says that {@link Admitter#tryAllocate} is among the coming calls. */
  default void prepareForAdmission() {}

  /**
   * A Forgetting preparer can drop what it has prepared, so its use of memory can be judged. With any other preparer,
   * the checks no-leak and clean-close are unsupported.
   */
  interface Forgetting extends Preparer {
    /**
     * Drops what was kept for calls that have been made. The SDK calls this before it measures the heap, while no other
     * call runs. The arguments of later calls are prepared again.
     */
    void forget();
  }
}
