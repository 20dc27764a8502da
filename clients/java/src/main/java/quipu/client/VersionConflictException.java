package quipu.client;

import quipu.v1.Failure;

/** A stream was not at the expected version. Read it, and decide again. */
public final class VersionConflictException extends QuipuException {
  private static final long serialVersionUID = 1;

  VersionConflictException(Failure failure) {
    super(failure, null);
  }

  /** Returns the stream at fault. */
  public String stream() {
    return failure().getStream();
  }

  /** Returns the version that the append expected. */
  public long expectedVersion() {
    return failure().getExpectedVersion();
  }

  /** Returns the version that the stream had. */
  public long actualVersion() {
    return failure().getActualVersion();
  }
}
