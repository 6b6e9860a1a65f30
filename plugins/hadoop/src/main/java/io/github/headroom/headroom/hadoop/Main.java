package io.github.headroom.headroom.hadoop;

import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;

/** Serves the plugin on a Unix socket, and tells the harness where. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    String folder = System.getenv("PLUGIN_UNIX_SOCKET_DIR");
    if (!"headroom".equals(System.getenv("HEADROOM_PLUGIN")) || folder == null) {
      System.err.println("This is a plugin, which headroom starts: try \"headroom bench --plugins hadoop,sharded\".");
      System.exit(1);
    }
    ProcessHandle.current().parent().ifPresent(harness -> harness.onExit().thenRun(() -> System.exit(1)));

    Path socket = Path.of(folder, "hadoop");
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    Server server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
        .channelType(NioServerDomainSocketChannel.class)
        .withChildOption(ChannelOption.SO_KEEPALIVE, null) // a Unix socket has none
        .bossEventLoopGroup(loop)
        .workerEventLoopGroup(loop)
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .addService(new Service())
        .build()
        .start();
    System.out.println("1|1|unix|" + socket + "|grpc");
    server.awaitTermination();
  }
}
