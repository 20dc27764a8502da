package quipu.client;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.lang.System.Logger.Level;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import quipu.v1.Reason;

/**
 * An endless call, made again whenever it is lost or falls silent. One thread pulls the responses.
 * Any thread may send, finish or close.
 */
final class Feed<Q extends Message, R> {
  private static final long DEFAULT_HEARTBEAT_MS = 5000;

  /** Keeps a short heartbeat from giving up on a slow connect or a large response. */
  private static final long SILENCE_MARGIN_MS = 1000;

  private final Connection connection;
  private final MethodDescriptor<Q, R> method;
  private final long silenceMs;
  private final Backoff backoff = Backoff.forOutage();
  private final CountDownLatch stop = new CountDownLatch(1);
  private Q opening;
  private volatile Call<Q, R> call;
  private volatile boolean closed;
  private boolean answered;

  Feed(Connection connection, MethodDescriptor<Q, R> method, Q opening, int heartbeatMs) {
    this.connection = connection;
    this.method = method;
    this.opening = Requests.checked(opening);
    silenceMs =
        3 * (heartbeatMs == 0 ? DEFAULT_HEARTBEAT_MS : Integer.toUnsignedLong(heartbeatMs))
            + SILENCE_MARGIN_MS;
    open();
  }

  /** Sets the first request of any later call. For the thread that pulls. */
  void resumeWith(Q request) {
    opening = request;
  }

  /** Returns the next response, or null once the feed is finished or closed. */
  R next() {
    do {
      try {
        R response = call.next(silenceMs);
        if (response != null) {
          answered = true;
          backoff.reset();
          return response;
        }
      } catch (QuipuException e) {
        if (closed || connection.isClosed()) {
          return null;
        }
        call.close();
        recoverFrom(e);
      }
    } while (pause() && open());
    return null;
  }

  private void recoverFrom(QuipuException error) {
    boolean passing = error.isTransient() || error.reason() == Reason.REASON_GROUP_RESET;
    boolean answersInDoubt = isStopped() && answered && error.isTransient();
    if (!passing || answersInDoubt || Thread.currentThread().isInterrupted()) {
      throw error;
    }
    if (error.code() == Status.Code.DEADLINE_EXCEEDED) {
      connection.reconnect();
    }
    Connection.LOG.log(
        Level.INFO,
        () -> method.getBareMethodName() + " will be tried again: " + error.getMessage());
  }

  private boolean pause() {
    try {
      return !stop.await(backoff.nextMs(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw QuipuException.interrupted();
    }
  }

  private synchronized boolean open() {
    if (isStopped()) {
      return false;
    }
    answered = false;
    call =
        new Call<>(
            connection.newDetachedCall(method, CallOptions.DEFAULT),
            opening,
            method.getType().clientSendsOneMessage());
    return true;
  }

  private boolean isStopped() {
    return stop.getCount() == 0;
  }

  /** Whether the call that gave the last response has ended. */
  boolean isBroken() {
    return call.hasEnded();
  }

  void send(Q request) {
    call.send(request);
  }

  /** Closes the sending side, so that the server ends the call. */
  synchronized void finish() {
    stop.countDown();
    call.finishSending();
  }

  synchronized void close() {
    closed = true;
    stop.countDown();
    call.close();
  }
}
