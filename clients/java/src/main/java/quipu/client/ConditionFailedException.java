package quipu.client;

import quipu.v1.Failure;

/** A later event matches the append's condition. Read, and decide again. */
public final class ConditionFailedException extends QuipuException {
  private static final long serialVersionUID = 1;

  ConditionFailedException(Failure failure) {
    super(failure, null);
  }

  /** Returns the position of that event. */
  public long position() {
    return failure().getPosition();
  }
}
