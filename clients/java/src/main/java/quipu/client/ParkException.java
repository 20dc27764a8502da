package quipu.client;

/** Thrown by a group's handler for an event that no retry would help. It is parked at once. */
public final class ParkException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The message is logged here, and is not sent to the server. */
  public ParkException(String message) {
    super(message);
  }

  /** The message and the cause are logged here, and are not sent to the server. */
  public ParkException(String message, Throwable cause) {
    super(message, cause);
  }
}
