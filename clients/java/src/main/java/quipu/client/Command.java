package quipu.client;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;
import quipu.v1.NewEvent;
import quipu.v1.StreamVersion;

/**
 * One run of {@link Quipu#execute}.
 *
 * @param id the idempotency key; if empty, each append gets its own
 */
record Command<S, E>(
    Appender appender,
    Codec<E> codec,
    String stream,
    String id,
    Function<? super S, ? extends List<? extends E>> decide) {
  /** Each conflict means that another writer won, so this many racers all get their turn. */
  private static final int MAX_ATTEMPTS = 200;

  Outcome run(Fold<S, E> fold) {
    Backoff backoff = Backoff.forConflict();
    for (int attempt = 1; ; attempt++) {
      try {
        Outcome outcome = attempt(fold.catchUp());
        fold.saveIfDue(outcome.version());
        return outcome;
      } catch (VersionConflictException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
        backoff.sleep();
      }
    }
  }

  private Outcome attempt(Loaded<S> loaded) {
    List<? extends E> events;
    try {
      events = decide.apply(loaded.state());
    } catch (RuntimeException rejection) {
      return firstOutcome().orElseThrow(() -> rejection);
    }
    if (events.isEmpty()) {
      return firstOutcome().orElse(new Outcome(loaded.version(), 0, false));
    }
    List<NewEvent> encoded = events.stream().map(codec::encode).toList();
    return append(Expected.version(loaded.version()), encoded).orElseThrow();
  }

  /** Finds out whether the command was stored before, by an append of nothing under its id. */
  private Optional<Outcome> firstOutcome() {
    return id.isEmpty() ? Optional.empty() : append(Expected.any(), List.of());
  }

  private Optional<Outcome> append(Expected expected, List<NewEvent> events) {
    var request =
        AppendRequest.newBuilder()
            .addStreams(expected.of(stream).addAllEvents(events))
            .setIdempotencyKey(id);
    try {
      AppendResponse answer = appender.append(request.build());
      // Without an id, a duplicate is only this run's own retry.
      return outcomeOf(answer, answer.getDuplicate() && !id.isEmpty());
    } catch (KeyReusedException e) {
      // An id that was used on another stream belongs to another command.
      return Optional.of(outcomeOf(e.firstAnswer(), true).orElseThrow(() -> e));
    }
  }

  private Optional<Outcome> outcomeOf(AppendResponse answer, boolean duplicate) {
    return answer.getStreamsList().stream()
        .filter(written -> written.getStream().equals(stream))
        .map(StreamVersion::getVersion)
        .map(version -> new Outcome(version, answer.getLastPosition(), duplicate))
        .findFirst();
  }
}
