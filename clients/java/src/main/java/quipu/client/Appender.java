package quipu.client;

import io.grpc.Deadline;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;
import quipu.v1.Reason;

/**
 * Sends appends in the order of their submission. One batch is under way at a time, as two could
 * overtake each other, and what comes meanwhile forms the next. Thread-safe.
 */
final class Appender {
  private static final int QUEUE_BYTES = 32 << 20;
  private static final int OVERHEAD_BYTES = 512;
  private static final long CLOSE_SECONDS = 5;

  /** Runs users' callbacks. Its threads are daemons, and end when idle. */
  private static final Executor CALLBACKS =
      new ForkJoinPool(
          Math.max(2, Runtime.getRuntime().availableProcessors()),
          ForkJoinPool.defaultForkJoinWorkerThreadFactory,
          null,
          true);

  private final Connection connection;
  private final Semaphore room = new Semaphore(QUEUE_BYTES, true);
  private final Deque<PendingAppend> queue = new ArrayDeque<>();
  private final Backoff backoff = Backoff.forOutage();
  private boolean sending;
  private boolean closed;

  Appender(Connection connection) {
    this.connection = connection;
  }

  AppendResponse append(AppendRequest request) {
    return submit(request).await();
  }

  // The stages that whenComplete returns only repeat the outcome that is passed on here.
  @SuppressWarnings("FutureReturnValueIgnored")
  CompletableFuture<AppendResponse> appendAsync(AppendRequest request) {
    CompletableFuture<AppendResponse> answer;
    try {
      answer = submit(request).answer;
    } catch (QuipuException e) {
      return CompletableFuture.failedFuture(e);
    }
    var future = new CompletableFuture<AppendResponse>();
    future.whenComplete(
        (response, error) -> {
          if (error != null) {
            answer.cancel(false);
          }
        });
    answer.whenCompleteAsync(
        (response, error) -> {
          if (error == null) {
            future.complete(response);
          } else {
            future.completeExceptionally(error);
          }
        },
        CALLBACKS);
    return future;
  }

  private PendingAppend submit(AppendRequest request) {
    var append = new PendingAppend(request, connection.deadline());
    reserveRoom(append);
    synchronized (this) {
      if (closed) {
        room.release(weight(append));
        throw QuipuException.cancelled("the client is closed");
      }
      queue.add(append);
      if (sending) {
        return append;
      }
      sending = true;
    }
    sendNext();
    return append;
  }

  private static int weight(PendingAppend append) {
    return append.request.getSerializedSize() + OVERHEAD_BYTES;
  }

  private void reserveRoom(PendingAppend append) {
    try {
      if (!room.tryAcquire(
          weight(append),
          append.deadline.timeRemaining(TimeUnit.NANOSECONDS),
          TimeUnit.NANOSECONDS)) {
        throw QuipuException.of(
            Reason.REASON_OVERLOADED,
            Status.RESOURCE_EXHAUSTED,
            "the client's queue of appends stayed full");
      }
    } catch (InterruptedException e) {
      throw QuipuException.interrupted();
    }
  }

  private void sendNext() {
    AppendBatch batch = takeBatch();
    if (!batch.isEmpty()) {
      batch.send(connection, this::afterBatch);
    }
  }

  private synchronized AppendBatch takeBatch() {
    var batch = new AppendBatch();
    for (PendingAppend append = queue.peek(); append != null; append = queue.peek()) {
      if (append.deadline.isExpired() || connection.isClosed()) {
        giveUp(append);
      }
      if (!append.answer.isDone() && !batch.add(append)) {
        break;
      }
      queue.remove();
      // Room is given back once, when the append first leaves the queue.
      if (append.lastError == null) {
        room.release(weight(append));
      }
    }
    if (batch.isEmpty()) {
      sending = false;
      notifyAll();
    }
    return batch;
  }

  private void giveUp(PendingAppend append) {
    Status status = connection.isClosed() ? Status.CANCELLED : Status.DEADLINE_EXCEEDED;
    append.fail(
        append.lastError != null
            ? append.lastError
            : QuipuException.of(status.withDescription("the append was never sent")));
  }

  private void afterBatch(List<PendingAppend> retries) {
    if (retries.isEmpty()) {
      backoff.reset();
      sendNext();
    } else {
      putBack(retries);
      Connection.schedule(backoff.nextMs(), this::sendNext);
    }
  }

  private synchronized void putBack(List<PendingAppend> retries) {
    for (int i = retries.size() - 1; i >= 0; i--) {
      queue.addFirst(retries.get(i));
    }
  }

  /** Takes no more appends, and gives those that it has a few seconds. */
  synchronized void close() {
    closed = true;
    var deadline = Deadline.after(CLOSE_SECONDS, TimeUnit.SECONDS);
    try {
      while (sending && !deadline.isExpired()) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline.timeRemaining(TimeUnit.NANOSECONDS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
