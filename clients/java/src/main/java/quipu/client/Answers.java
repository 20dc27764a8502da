package quipu.client;

import java.util.function.Consumer;
import quipu.v1.ConsumeRequest;

/** Collects a member's answers into few requests. Thread-safe. */
final class Answers {
  /** Well under the shortest ack timeout, which a slow event would else bring on those before. */
  private static final long LINGER_MS = 20;

  private final Consumer<ConsumeRequest> send;
  private ConsumeRequest.Builder unsent;
  private boolean timerSet;

  Answers(Consumer<ConsumeRequest> send) {
    this.send = send;
  }

  synchronized void add(Consumer<ConsumeRequest.Builder> answer) {
    if (unsent == null) {
      unsent = ConsumeRequest.newBuilder();
    }
    answer.accept(unsent);
    if (!timerSet) {
      timerSet = true;
      Connection.schedule(LINGER_MS, this::onTimer);
    }
  }

  synchronized void flush() {
    if (unsent != null) {
      send.accept(unsent.build());
      unsent = null;
    }
  }

  private synchronized void onTimer() {
    timerSet = false;
    flush();
  }
}
