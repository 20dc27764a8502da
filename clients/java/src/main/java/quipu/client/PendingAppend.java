package quipu.client;

import io.grpc.Deadline;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;

/** An append from its submission to its answer. */
final class PendingAppend {
  final AppendRequest request;
  final Deadline deadline;

  /** Completed on gRPC's network thread, so users' callbacks must not be attached to it. */
  final CompletableFuture<AppendResponse> answer = new CompletableFuture<>();

  /** An attempt may have stored it. */
  boolean doubtful;

  /** A batch that it was in was refused as a whole. */
  boolean goesAlone;

  /** Why the last attempt failed. */
  QuipuException lastError;

  PendingAppend(AppendRequest request, Deadline deadline) {
    this.request = Requests.checked(withKey(request));
    this.deadline = deadline;
  }

  private static AppendRequest withKey(AppendRequest request) {
    return request.getIdempotencyKey().isEmpty()
        ? request.toBuilder().setIdempotencyKey(UUID.randomUUID().toString()).build()
        : request;
  }

  void fail(QuipuException error) {
    // These verdicts show that no earlier attempt stored it either.
    boolean settled =
        switch (error.reason()) {
          case REASON_VERSION_CONFLICT,
              REASON_CONDITION_FAILED,
              REASON_KEY_REUSED,
              REASON_INVALID ->
              true;
          default -> !doubtful;
        };
    // A copy, as one error can be that of a whole batch.
    answer.completeExceptionally(
        settled ? QuipuException.of(error.failure(), error.getCause()) : unknown(error));
  }

  AppendResponse await() {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      answer.cancel(false);
      throw unknown(QuipuException.interrupted());
    } catch (ExecutionException e) {
      // The caller's stack says more than the network thread's.
      throw (QuipuException) e.getCause().fillInStackTrace();
    }
  }

  private OutcomeUnknownException unknown(QuipuException cause) {
    return new OutcomeUnknownException(request.getIdempotencyKey(), cause);
  }
}
