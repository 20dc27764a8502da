package quipu.client;

import io.grpc.Deadline;
import java.lang.System.Logger.Level;
import quipu.v1.Event;
import quipu.v1.EventStoreGrpc;
import quipu.v1.ReadRequest;
import quipu.v1.SaveSnapshotRequest;

/** One stream's state, which can be brought up to date. Not thread-safe. */
final class Fold<S, E> {
  private final Connection connection;
  private final Aggregate<S, E> aggregate;
  private final String stream;
  private S state;
  private long version;
  private long snapshotVersion;
  private String snapshotToken;

  Fold(Connection connection, Aggregate<S, E> aggregate, String stream) {
    this.connection = connection;
    this.aggregate = aggregate;
    this.stream = Read.named(stream);
    state = aggregate.initial().get();
  }

  /** Folds the events that it has not seen. It outlasts an outage shorter than the timeout. */
  Loaded<S> catchUp() {
    Deadline deadline = connection.deadline();
    for (Backoff backoff = Backoff.forOutage(); ; backoff.sleep()) {
      try {
        readOn();
        return new Loaded<>(state, version);
      } catch (QuipuException e) {
        if (!e.isTransient() || deadline.isExpired() || connection.isAbandoned()) {
          throw e;
        }
      }
    }
  }

  private void readOn() {
    var request =
        ReadRequest.newBuilder()
            .setStream(stream)
            .setAfterVersion(version)
            .putAllMaxVersions(aggregate.codec().maxVersions());
    boolean fromSnapshot = version == 0 && aggregate.snapshots().isPresent();
    if (fromSnapshot) {
      request.setSnapshotKind(snapshots().kind());
    }
    try (var read = new Read(connection.stream(EventStoreGrpc.getReadMethod(), request.build()))) {
      if (fromSnapshot) {
        snapshotToken = read.snapshotToken();
        read.snapshot()
            .ifPresent(
                snapshot -> {
                  state = snapshots().decode().apply(snapshot.getData());
                  snapshotVersion = snapshot.getVersion();
                  version = snapshotVersion;
                });
      }
      for (Event event : read) {
        state = aggregate.evolve().apply(state, aggregate.codec().decode(event));
        version = event.getVersion();
      }
    }
  }

  /** Saves a snapshot if one is due at {@code streamVersion}. A failure is only logged. */
  void saveIfDue(long streamVersion) {
    if (aggregate.snapshots().isEmpty() || streamVersion - snapshotVersion < snapshots().every()) {
      return;
    }
    try {
      // The command's events are read back, as the server may upcast them.
      if (version < streamVersion) {
        readOn();
      }
      var request =
          SaveSnapshotRequest.newBuilder()
              .setStream(stream)
              .setKind(snapshots().kind())
              .setVersion(version)
              .setData(snapshots().encode().apply(state))
              .setSnapshotToken(snapshotToken);
      connection.unary(EventStoreGrpc.getSaveSnapshotMethod(), request.build());
    } catch (RuntimeException e) {
      Connection.LOG.log(
          Level.WARNING, "A snapshot of the kind " + snapshots().kind() + " was not saved", e);
    }
  }

  private Snapshots<S> snapshots() {
    return aggregate.snapshots().orElseThrow();
  }
}
