package quipu.client;

import io.grpc.BindableService;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A server on loopback, for answers that quipud cannot be made to give. */
final class StandIn implements AutoCloseable, ServerInterceptor {
  private final Server server;
  volatile Metadata lastHeaders;

  StandIn(BindableService service) throws IOException {
    this(service, InsecureServerCredentials.create());
  }

  StandIn(BindableService service, ServerCredentials credentials) throws IOException {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server =
        NettyServerBuilder.forAddress(address, credentials)
            .addService(ServerInterceptors.intercept(service, this))
            .build()
            .start();
  }

  static <R> void answer(StreamObserver<R> responses, R response) {
    responses.onNext(response);
    responses.onCompleted();
  }

  int port() {
    return server.getPort();
  }

  QuipuBuilder client() {
    return Quipu.builder().address("127.0.0.1:" + port());
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    lastHeaders = headers;
    return next.startCall(call, headers);
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
