package io.github.headroom.headroom.hadoop;

import com.google.protobuf.Any;
import io.github.headroom.headroom.hadoop.replay.FaultException;
import io.github.headroom.headroom.hadoop.replay.Host;
import io.github.headroom.headroom.hadoop.replay.WarmUp;
import io.github.headroom.headroom.protocol.Declaration;
import io.github.headroom.headroom.protocol.Empty;
import io.github.headroom.headroom.protocol.History;
import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.protocol.Options;
import io.github.headroom.headroom.protocol.PluginGrpc;
import io.github.headroom.headroom.protocol.Program;
import io.github.headroom.headroom.protocol.Setup;
import io.github.headroom.headroom.protocol.Trial;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** The calls of headroom.proto. */
final class Service extends PluginGrpc.PluginImplBase {
  private static final List<String> LACKS = List.of("may-assign", "headroom", "virtual-time", "typed-errors",
      "inflated-capacity", "branch-2", "profiles", "inspect", "simulate");
  private static final String REFRESH = "refresh";
  private static final String REFRESH_USAGE =
      "lazy, as in Hadoop, or force, for a fresh usage ratio and a recompute before each read";

  private boolean forceRefresh;
  private Host host; // null unless open

  @Override
  public void configure(Options options, StreamObserver<Declaration> reply) {
    answer(reply, () -> {
      for (String name : options.getValuesMap().keySet()) {
        if (!name.equals(REFRESH)) {
          throw new IllegalArgumentException("unknown option \"" + name + "\": use " + REFRESH);
        }
      }
      String refresh = options.getValuesOrDefault(REFRESH, "lazy");
      forceRefresh = refresh.equals("force");
      if (!forceRefresh && !refresh.equals("lazy")) {
        throw new IllegalArgumentException("bad value \"" + refresh + "\" for option refresh: it is " + REFRESH_USAGE);
      }
      return Declaration.newBuilder()
          .setName("hadoop")
          .setRuntime("Hadoop " + YarnVersionInfo.getVersion() + ", Java " + Runtime.version())
          .setGuarantee(Declaration.Guarantee.EXACT)
          .addOptions(Declaration.Option.newBuilder().setName(REFRESH).setValue(refresh).setUsage(REFRESH_USAGE))
          .addAllLacks(LACKS)
          .setExtraWarmup(WarmUp.LONGEST)
          .build();
    });
  }

  @Override
  public void open(Setup setup, StreamObserver<Empty> reply) {
    answer(reply, () -> {
      host = null;
      host = new Host(setup, forceRefresh);
      return Empty.getDefaultInstance();
    });
  }

  @Override
  public void apply(Program program, StreamObserver<Empty> reply) {
    answer(reply, () -> {
      opened().apply(program);
      return Empty.getDefaultInstance();
    });
  }

  @Override
  public void record(Program program, StreamObserver<History> reply) {
    answer(reply, () -> opened().record(program));
  }

  @Override
  public void measure(Trial trial, StreamObserver<Measurement> reply) {
    answer(reply, () -> opened().measure(trial));
  }

  @Override
  public void close(Empty empty, StreamObserver<Empty> reply) {
    answer(reply, () -> {
      host = null;
      return empty;
    });
  }

  private Host opened() {
    if (host == null) {
      throw new IllegalArgumentException("nothing is open");
    }
    return host;
  }

  /** Synchronized because calls, which never overlap, arrive on any thread. */
  private synchronized <T> void answer(StreamObserver<T> reply, Callable<T> call) {
    try {
      reply.onNext(call.call());
      reply.onCompleted();
    } catch (IllegalArgumentException e) {
      reply.onError(Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asException());
    } catch (Exception | LinkageError e) {
      FaultException fault = FaultException.of(e);
      reply.onError(StatusProto.toStatusException(com.google.rpc.Status.newBuilder()
          .setCode(Status.Code.ABORTED.value())
          .setMessage(fault.getMessage())
          .addDetails(Any.pack(fault.detail()))
          .build()));
    }
  }
}
