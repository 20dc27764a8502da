package quipu.client;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Deadline;
import io.grpc.Status;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;
import quipu.v1.Reason;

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
    this.request =
        request.getIdempotencyKey().isEmpty()
            ? request.toBuilder().setIdempotencyKey(UUID.randomUUID().toString()).build()
            : request;
    this.deadline = deadline;
    if (this.request.getSerializedSize() > AppendBatch.MAX_BYTES) {
      throw invalid(
          "the append has " + this.request.getSerializedSize() + " bytes, and the limit is 4 MiB");
    }
    if (!survivesEncoding(this.request)) {
      throw invalid("a string of the append has half of a surrogate pair, so it is not Unicode");
    }
  }

  /** Protobuf turns a lone surrogate into "?", which would merge different streams or keys. */
  private static boolean survivesEncoding(AppendRequest request) {
    try {
      return AppendRequest.parseFrom(request.toByteArray()).equals(request);
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  private static QuipuException invalid(String message) {
    return QuipuException.of(Reason.REASON_INVALID, Status.INVALID_ARGUMENT, message);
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
