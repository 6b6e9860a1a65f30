package io.github.headroom.headroom.sdk.internal.replay;

import com.google.protobuf.InvalidProtocolBufferException;
import io.github.headroom.headroom.protocol.Program;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The programs that have been played since Open. A new journal takes the place of the last. */
final class Journal {
  /** It lies outside the heap, where its growth would be taken for the implementation's. */
  private static final ByteBuffer STORE = ByteBuffer.allocateDirect(4 << 20);

  Journal() {
    STORE.clear();
  }

  /** Reports whether there was room. */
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
