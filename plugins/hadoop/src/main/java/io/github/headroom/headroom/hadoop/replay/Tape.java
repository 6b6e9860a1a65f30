package io.github.headroom.headroom.hadoop.replay;

/**
 * What one worker performs, in order.
 *
 * @param ends 0 within a step, and on a step's last operation its kind, counted from 1
 * @param queues the queue that each operation names
 */
record Tape(Operation[] operations, byte[] ends, char[] queues) {
  /** An operation with its arguments looked up. */
  interface Operation {
    void perform(Outcome outcome) throws InterruptedException;
  }

  int length() {
    return operations.length;
  }

  int kind(int position) {
    return Byte.toUnsignedInt(ends[position]);
  }
}
