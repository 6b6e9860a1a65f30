package io.github.headroom.headroom.sdk.internal.replay;

import com.google.protobuf.InvalidProtocolBufferException;
import io.github.headroom.headroom.protocol.Program;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A Journal stores the programs that have been played since Open. All journals share one store, so a new one erases the
 * last.
 */
final class Journal {
  /** The store lies outside the heap, so that its growth is not taken for a leak of the implementation's. */
  private static final ByteBuffer STORE = ByteBuffer.allocateDirect(4 << 20);

  Journal() {
    STORE.clear();
  }

  /** Stores a program if there is room, and reports whether there was. */
  boolean add(Program program) {
    boolean fits = program.getSerializedSize() <= STORE.remaining() - Integer.BYTES;
    if (fits) {
      STORE.putInt(program.getSerializedSize()).put(program.toByteArray());
    }
    return fits;
  }

  List<Program> programs() {
    List<Program> programs = new ArrayList<>();
    for (ByteBuffer rest = STORE.duplicate().flip(); rest.hasRemaining();) {
      byte[] program = new byte[rest.getInt()];
      rest.get(program);
      try {
        programs.add(Program.parseFrom(program));
      } catch (InvalidProtocolBufferException e) {
        throw new IllegalStateException(e);
      }
    }
    return programs;
  }
}
