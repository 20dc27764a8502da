package quipu.client;

import java.util.Map;
import quipu.v1.Event;
import quipu.v1.NewEvent;

/** Turns an application's events into the store's, and back. {@link Json#codec} makes one. */
public interface Codec<E> {
  /** Returns the event to append. */
  NewEvent encode(E event);

  /** Returns what a stored event stands for, or throws if that is not known. */
  E decode(Event event);

  /** Returns the highest schema version that it knows of each type, for reads to ask for. */
  default Map<String, Integer> maxVersions() {
    return Map.of();
  }
}
