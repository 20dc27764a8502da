package quipu.client;

import io.grpc.Status;
import quipu.v1.Event;
import quipu.v1.Reason;

/** The server could not upcast an event. Every event before it has been handed over. */
public final class UpcastException extends QuipuException {
  private static final long serialVersionUID = 1;

  private final Event event;

  private UpcastException(Event event, String message) {
    super(
        failure(Reason.REASON_UPCAST_FAILED, Status.FAILED_PRECONDITION, message)
            .setStream(event.getStream())
            .setPosition(event.getPosition())
            .build(),
        null);
    this.event = event;
  }

  /** Returns the event, at its stored version. */
  public Event event() {
    return event;
  }

  static Event check(Event event) {
    if (!event.getUpcastError().isEmpty()) {
      throw new UpcastException(
          event,
          "the event at position "
              + event.getPosition()
              + " could not be upcast: "
              + event.getUpcastError());
    }
    return event;
  }
}
