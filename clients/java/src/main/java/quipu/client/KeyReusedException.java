package quipu.client;

import quipu.v1.AppendResponse;
import quipu.v1.Failure;

/** The idempotency key was used for other events. */
public final class KeyReusedException extends QuipuException {
  private static final long serialVersionUID = 1;

  KeyReusedException(Failure failure) {
    super(failure, null);
  }

  /** Returns the answer to the append that used the key. */
  public AppendResponse firstAnswer() {
    return failure().getFirstAnswer();
  }
}
