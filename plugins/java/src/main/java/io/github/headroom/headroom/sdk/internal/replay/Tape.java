package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.sdk.Refusal;

/** A Tape is the operations that one worker performs, in order. */
final class Tape {
  /** An Operation is ready to run: its arguments have been looked up. */
  interface Operation {
    void perform(Outcome outcome) throws InterruptedException;
  }

  /** A Call is an operation as the protocol gives it. */
  record Call(Code code, int variant, int queue, String partition, String name, int arg) {}

  private final Operation[] operations;
  private final Call[] calls;
  private final byte[] ends;

  Tape(int length) {
    operations = new Operation[length];
    calls = new Call[length];
    ends = new byte[length];
  }

  void set(int position, Call call, Operation operation, byte end) {
    calls[position] = call;
    operations[position] = operation;
    ends[position] = end;
  }

  int length() {
    return operations.length;
  }

  /** Returns the kind of the step that ends at this position, counted from 1, or 0 if no step ends here. */
  int kind(int position) {
    return Byte.toUnsignedInt(ends[position]);
  }

  int queue(int position) {
    return calls[position].queue();
  }

  /** Performs an operation that may be refused. */
  void attempt(int position, Outcome outcome) throws InterruptedException {
    operations[position].perform(outcome);
  }

  /** Performs an operation that the contract accepts. */
  void perform(int position, Outcome outcome) throws InterruptedException {
    try {
      attempt(position, outcome);
    } catch (Refusal refusal) {
      Call call = calls[position];
      throw new RefusedException(call.code().protocolName() + " of \"" + call.name() + "\"", refusal);
    }
  }
}
