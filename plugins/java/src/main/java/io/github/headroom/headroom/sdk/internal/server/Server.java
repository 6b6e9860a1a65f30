package io.github.headroom.headroom.sdk.internal.server;

import io.github.headroom.headroom.sdk.internal.replay.Design;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import java.io.IOException;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** Serves a plugin on a Unix socket, and tells the harness where. */
public final class Server {
  private Server() {}

  /** Serves the harness, and never returns. The function {@code configure} is given the plugin's options. */
  public static void serve(Function<Map<String, String>, Design> configure) {
    String folder = System.getenv("PLUGIN_UNIX_SOCKET_DIR");
    if (!"headroom".equals(System.getenv("HEADROOM_PLUGIN")) || folder == null) {
      System.err.println("This is a plugin, which headroom starts: try \"headroom check --plugins PATH\".");
      System.exit(1);
    }
    ProcessHandle.current().parent().ifPresent(harness -> harness.onExit().thenRun(() -> System.exit(1)));
    // The harness ends a plugin by killing it. It removes this folder, and with it Flight Recorder's files.
    System.setProperty("java.io.tmpdir", folder);

    // Whatever the implementation prints is kept for the report of a failure, and cannot spoil the handshake.
    PrintStream handshake = System.out;
    System.setOut(System.err);
    Path socket = Path.of(folder, "java");
    try {
      io.grpc.Server server = listen(socket, new Service(configure));
      handshake.println("1|1|unix|" + socket + "|grpc");
      server.awaitTermination();
    } catch (IOException | InterruptedException e) {
      e.printStackTrace();
    }
    System.exit(1);
  }

  private static io.grpc.Server listen(Path socket, Service service) throws IOException {
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
        .channelType(NioServerDomainSocketChannel.class)
        .withChildOption(ChannelOption.SO_KEEPALIVE, null) // A Unix socket has no such option.
        .bossEventLoopGroup(loop)
        .workerEventLoopGroup(loop)
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .addService(service)
        .build()
        .start();
  }
}
