package quipu.client;

import io.grpc.Status;
import quipu.v1.Reason;

/** An append may or may not be stored. Send it again under its idempotency key to find out. */
public final class OutcomeUnknownException extends QuipuException {
  private static final long serialVersionUID = 1;

  private final String idempotencyKey;

  OutcomeUnknownException(String idempotencyKey, QuipuException cause) {
    super(
        failure(
                Reason.REASON_OUTCOME_UNKNOWN,
                Status.UNKNOWN,
                "the outcome is unknown; send the append again with the idempotency key %s to find out: %s"
                    .formatted(idempotencyKey, cause.getMessage()))
            .build(),
        cause);
    this.idempotencyKey = idempotencyKey;
  }

  /** Returns the key that the append was sent with. */
  public String idempotencyKey() {
    return idempotencyKey;
  }
}
