package driver;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import quipu.client.Aggregate;
import quipu.client.Codec;
import quipu.client.Json;
import quipu.client.Outcome;
import quipu.client.Quipu;
import quipu.client.Snapshots;

/** The operation {@code execute}. */
final class Ledger {
  record Moved(long amount) {}

  static final class Rejected extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final Codec<Moved> CODEC = Json.codec(Moved.class);

  private Ledger() {}

  static Object execute(Quipu quipu, Operation op) {
    var folded = new AtomicInteger();
    var decided = new AtomicBoolean();
    Aggregate<Long, Moved> ledger =
        Aggregate.of(
            CODEC,
            () -> 0L,
            (sum, moved) -> {
              folded.addAndGet(decided.get() ? 0 : 1);
              return sum + moved.amount();
            });
    if (!op.text("snapshotKind").isEmpty()) {
      ledger =
          ledger.withSnapshots(
              Snapshots.json(
                  op.text("snapshotKind"),
                  op.argument("snapshotEvery").asInt(Integer.MAX_VALUE),
                  Long.class));
    }
    long amount = op.argument("amount").asLong();
    Outcome outcome =
        quipu.execute(
            ledger,
            op.text("stream"),
            op.text("commandId"),
            sum -> {
              decided.set(true);
              if (sum + amount < 0) {
                throw new Rejected();
              }
              return amount == 0 ? List.of() : List.of(new Moved(amount));
            });
    return Map.of(
        "version",
        Long.toString(outcome.version()),
        "duplicate",
        outcome.duplicate(),
        "folded",
        folded.get());
  }
}
