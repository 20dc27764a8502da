package quipu.client;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The channel of one client. Thread-safe. */
final class Connection {
  static final System.Logger LOG = System.getLogger("quipu.client");

  private final ManagedChannel channel;
  private final Duration timeout;

  Connection(ManagedChannel channel, Duration timeout) {
    this.channel = channel;
    this.timeout = timeout;
  }

  /** Runs a task that does not block on the JDK's shared timer thread. */
  static void schedule(long delayMs, Runnable task) {
    CompletableFuture.delayedExecutor(delayMs, TimeUnit.MILLISECONDS, Runnable::run).execute(task);
  }

  Deadline deadline() {
    return Deadline.after(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
  }

  /** Makes a call that ends with the caller's gRPC context, as a stub's would. */
  private <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    // After a failure gRPC refuses calls during a back-off that grows to two minutes.
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      reconnect();
    }
    return channel.newCall(method, options);
  }

  /** Makes a call that outlives the gRPC context of the thread that happens to start it. */
  <Q, R> ClientCall<Q, R> newDetachedCall(MethodDescriptor<Q, R> method, CallOptions options) {
    Context callers = Context.ROOT.attach();
    try {
      return newCall(method, options);
    } finally {
      Context.ROOT.detach(callers);
    }
  }

  /** Sends a request, and gives its responses. */
  <Q extends Message, R> Call<Q, R> stream(MethodDescriptor<Q, R> method, Q request) {
    return start(method, request, CallOptions.DEFAULT);
  }

  /** Sends a request, and waits for its one response. */
  <Q extends Message, R> R unary(MethodDescriptor<Q, R> method, Q request) {
    var options = CallOptions.DEFAULT.withDeadline(deadline());
    return start(method, request, options).drain(response -> {});
  }

  private <Q extends Message, R> Call<Q, R> start(
      MethodDescriptor<Q, R> method, Q request, CallOptions options) {
    return new Call<>(newCall(method, options), Requests.checked(request), true);
  }

  /** Gives later calls a new connection. Those under way keep the old one. */
  void reconnect() {
    channel.enterIdle();
  }

  boolean isClosed() {
    return channel.isShutdown();
  }

  /** Whether the client is closed or the caller's gRPC context has ended. */
  boolean isAbandoned() {
    return isClosed() || Context.current().isCancelled();
  }

  void close() {
    channel.shutdownNow();
  }
}
