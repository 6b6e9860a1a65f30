package io.github.headroom.headroom.sdk.internal.server;

import com.google.protobuf.Any;
import io.github.headroom.headroom.protocol.Declaration;
import io.github.headroom.headroom.protocol.Empty;
import io.github.headroom.headroom.protocol.History;
import io.github.headroom.headroom.protocol.Inspection;
import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.protocol.Options;
import io.github.headroom.headroom.protocol.PluginGrpc;
import io.github.headroom.headroom.protocol.Program;
import io.github.headroom.headroom.protocol.Setup;
import io.github.headroom.headroom.protocol.Trial;
import io.github.headroom.headroom.sdk.internal.replay.Design;
import io.github.headroom.headroom.sdk.internal.replay.FaultException;
import io.github.headroom.headroom.sdk.internal.replay.Host;
import io.github.headroom.headroom.sdk.internal.replay.RefusedException;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** This class implements the calls of headroom.proto. */
final class Service extends PluginGrpc.PluginImplBase {
  private final Function<Map<String, String>, Design> configure;
  private Design design; // It is null until Configure is called.
  private Host host; // The last Open made it. It is null if there was none, or if that failed.

  Service(Function<Map<String, String>, Design> configure) {
    this.configure = configure;
  }

  @Override
  public void configure(Options options, StreamObserver<Declaration> reply) {
    answer(reply, () -> {
      design = configure.apply(options.getValuesMap());
      return design.declare();
    });
  }

  @Override
  public void open(Setup setup, StreamObserver<Empty> reply) {
    answer(reply, () -> {
      closeHost();
      host = null; // The old host must not stay if the next line throws.
      host = new Host(design, setup);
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
  public void inspect(Empty empty, StreamObserver<Inspection> reply) {
    answer(reply, () -> host == null ? Host.weigh() : host.inspect());
  }

  @Override
  public void close(Empty empty, StreamObserver<Empty> reply) {
    answer(reply, () -> {
      closeHost();
      return empty;
    });
  }

  private void closeHost() throws FaultException, InterruptedException {
    if (host != null && host.isOpen()) {
      host.close();
    }
  }

  private Host opened() {
    if (host == null || !host.isOpen()) {
      throw new IllegalArgumentException("nothing is open");
    }
    return host;
  }

  /**
   * Runs a call and sends its answer. Calls never overlap, but they arrive on any thread, so the lock makes each see
   * what the one before it wrote.
   */
  private synchronized <T> void answer(StreamObserver<T> reply, Callable<T> call) {
    try {
      reply.onNext(call.call());
      reply.onCompleted();
    } catch (IllegalArgumentException e) {
      reply.onError(Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asException());
    } catch (RefusedException e) {
      reply.onError(Status.FAILED_PRECONDITION.withDescription(e.getMessage()).asException());
    } catch (Exception | Error e) {
      FaultException fault = FaultException.of(e);
      reply.onError(StatusProto.toStatusException(com.google.rpc.Status.newBuilder()
          .setCode(Status.Code.ABORTED.value())
          .setMessage(fault.getMessage())
          .addDetails(Any.pack(fault.detail()))
          .build()));
    }
  }
}
