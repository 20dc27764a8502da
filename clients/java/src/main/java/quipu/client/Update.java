package quipu.client;

import quipu.v1.Erasure;
import quipu.v1.Event;

/** What a subscription hands over, in the order of the log. */
public sealed interface Update {
  /** Returns its place in the log. */
  long position();

  /** An event that matches the subscription. */
  record Recorded(Event event) implements Update {
    @Override
    public long position() {
      return event.getPosition();
    }
  }

  /** A subject was erased: delete every copy of their data. */
  record Erased(Erasure erasure) implements Update {
    @Override
    public long position() {
      return erasure.getPosition();
    }
  }

  /**
   * Where to resume once everything before it is handled: store {@code value} in the transaction
   * that holds that work. It never comes in the middle of an append.
   */
  record Checkpoint(String value, long position, boolean caughtUp) implements Update {}
}
