package quipu.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.stream.Stream;
import quipu.v1.Failure;
import quipu.v1.Reason;

/** A failed operation. The subclasses are the failures that programs usually act on. */
public sealed class QuipuException extends RuntimeException
    permits ConditionFailedException,
        HistoryChangedException,
        KeyReusedException,
        OutcomeUnknownException,
        UpcastException,
        VersionConflictException {
  private static final long serialVersionUID = 1;

  private final Failure failure;

  QuipuException(Failure failure, Throwable cause) {
    super(failure.getMessage(), cause);
    this.failure = failure;
  }

  /**
   * Returns the cause: {@code REASON_UNSPECIFIED} if gRPC itself failed, and {@code UNRECOGNIZED}
   * if the reason is newer than this library.
   */
  public Reason reason() {
    return failure.getReason();
  }

  /** Returns the gRPC status code. */
  public Status.Code code() {
    return Status.fromCodeValue(failure.getCode()).getCode();
  }

  /** Returns all the facts, such as the field at fault. */
  public Failure failure() {
    return failure;
  }

  /** Whether the same request may succeed later. */
  boolean isTransient() {
    return switch (reason()) {
      case REASON_UNAVAILABLE, REASON_OVERLOADED, REASON_OUTCOME_UNKNOWN -> true;
      default -> isLostCall();
    };
  }

  /** Whether the call broke off without a verdict. */
  boolean isLostCall() {
    return switch (code()) {
      case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED, INTERNAL, UNKNOWN ->
          reason() == Reason.REASON_UNSPECIFIED
              && Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause)
                  .noneMatch(CertificateException.class::isInstance);
      default -> false;
    };
  }

  static QuipuException of(Failure failure, Throwable cause) {
    return switch (failure.getReason()) {
      case REASON_VERSION_CONFLICT -> new VersionConflictException(failure);
      case REASON_CONDITION_FAILED -> new ConditionFailedException(failure);
      case REASON_KEY_REUSED -> new KeyReusedException(failure);
      case REASON_HISTORY_CHANGED -> new HistoryChangedException(failure);
      default -> new QuipuException(failure, cause);
    };
  }

  static QuipuException of(Status status, Metadata trailers) {
    try {
      for (Any detail : StatusProto.fromStatusAndTrailers(status, trailers).getDetailsList()) {
        if (detail.is(Failure.class)) {
          return of(detail.unpack(Failure.class), null);
        }
      }
      return of(status);
    } catch (InvalidProtocolBufferException | IllegalArgumentException garbled) {
      return of(status.withCause(garbled));
    }
  }

  static QuipuException of(Status status) {
    String message = status.asException().getMessage();
    if (status.getCause() != null) {
      message += " (" + status.getCause().getMessage() + ")";
    }
    return of(failure(Reason.REASON_UNSPECIFIED, status, message).build(), status.getCause());
  }

  static QuipuException of(Reason reason, Status status, String message) {
    return of(failure(reason, status, message).build(), null);
  }

  static QuipuException cancelled(String why) {
    return of(Status.CANCELLED.withDescription(why));
  }

  /** Also restores the thread's interrupt flag. */
  static QuipuException interrupted() {
    Thread.currentThread().interrupt();
    return cancelled("the thread was interrupted");
  }

  static Failure.Builder failure(Reason reason, Status status, String message) {
    return Failure.newBuilder()
        .setReason(reason)
        .setCode(status.getCode().value())
        .setMessage(message);
  }
}
