package quipu.client;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A gRPC call whose responses one thread pulls. Any thread may send or close. */
final class Call<Q, R> implements AutoCloseable {
  /** Enough for a response to be decoded while the one before is handled. */
  private static final int READ_AHEAD = 2;

  /** A response, or else the end of the call. */
  private record Arrival<R>(R response, Status status, Metadata trailers) {}

  private final ClientCall<Q, R> call;
  private final BlockingQueue<Arrival<R>> arrivals = new LinkedBlockingQueue<>();
  private Arrival<R> end;
  private boolean sending = true;
  private volatile boolean ended;

  Call(ClientCall<Q, R> call, Q request, boolean onlyRequest) {
    this.call = call;
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(R response) {
            arrivals.add(new Arrival<>(response, null, null));
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            ended = true;
            arrivals.add(new Arrival<>(null, status, trailers));
          }
        },
        new Metadata());
    call.request(READ_AHEAD);
    send(request);
    if (onlyRequest) {
      finishSending();
    }
  }

  /** Does nothing once the sending side is closed. */
  synchronized void send(Q request) {
    if (sending) {
      call.sendMessage(request);
    }
  }

  synchronized void finishSending() {
    if (sending) {
      sending = false;
      call.halfClose();
    }
  }

  boolean hasEnded() {
    return ended;
  }

  /** Returns the next response, or null if the call has ended with OK. */
  R next() {
    return next(Long.MAX_VALUE);
  }

  /** The same, but fails with DEADLINE_EXCEEDED after a silence. */
  R next(long silenceMs) {
    if (end == null) {
      Arrival<R> arrival = await(silenceMs);
      if (arrival.response() != null) {
        if (!ended) {
          call.request(1);
        }
        return arrival.response();
      }
      end = arrival;
    }
    if (!end.status().isOk()) {
      throw QuipuException.of(end.status(), end.trailers());
    }
    return null;
  }

  /** Hands over every response, and returns the last. */
  R drain(Consumer<R> each) {
    try {
      R last = null;
      for (R response = next(); response != null; response = next()) {
        each.accept(response);
        last = response;
      }
      return last;
    } finally {
      close();
    }
  }

  private Arrival<R> await(long silenceMs) {
    try {
      Arrival<R> arrival = arrivals.poll(silenceMs, TimeUnit.MILLISECONDS);
      if (arrival == null) {
        throw QuipuException.of(
            Status.DEADLINE_EXCEEDED.withDescription(
                "the server was silent for " + silenceMs + " ms"));
      }
      return arrival;
    } catch (InterruptedException e) {
      close();
      throw QuipuException.interrupted();
    }
  }

  @Override
  public synchronized void close() {
    sending = false;
    if (!ended) {
      call.cancel("closed by the caller", null);
    }
  }
}
