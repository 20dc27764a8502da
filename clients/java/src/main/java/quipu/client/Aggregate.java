package quipu.client;

import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** How a stream of events {@code E} folds into a state {@code S}. */
public record Aggregate<S, E>(
    Codec<E> codec,
    Supplier<S> initial,
    BiFunction<S, E, S> evolve,
    Optional<Snapshots<S>> snapshots) {

  /** Returns an aggregate that is always folded from its first event. */
  public static <S, E> Aggregate<S, E> of(
      Codec<E> codec, Supplier<S> initial, BiFunction<S, E, S> evolve) {
    return new Aggregate<>(codec, initial, evolve, Optional.empty());
  }

  /** Returns the same aggregate, loaded from snapshots. */
  public Aggregate<S, E> withSnapshots(Snapshots<S> snapshots) {
    return new Aggregate<>(codec, initial, evolve, Optional.of(snapshots));
  }
}
