package quipu.client;

import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double up to a cap, with jitter. Not thread-safe. */
final class Backoff {
  private final long firstMs;
  private final long capMs;
  private long limitMs;

  private Backoff(long firstMs, long capMs) {
    this.firstMs = firstMs;
    this.capMs = capMs;
    reset();
  }

  static Backoff forOutage() {
    return new Backoff(20, 1000);
  }

  static Backoff forConflict() {
    return new Backoff(2, 100);
  }

  void reset() {
    limitMs = firstMs;
  }

  long nextMs() {
    long pauseMs = ThreadLocalRandom.current().nextLong(limitMs / 4, limitMs + 1);
    limitMs = Math.min(2 * limitMs, capMs);
    return pauseMs;
  }

  void sleep() {
    try {
      Thread.sleep(nextMs());
    } catch (InterruptedException e) {
      throw QuipuException.interrupted();
    }
  }
}
