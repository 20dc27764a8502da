package quipu.client;

import io.grpc.Deadline;
import java.lang.System.Logger.Level;
import quipu.v1.Event;
import quipu.v1.EventStoreGrpc;
import quipu.v1.ReadRequest;
import quipu.v1.SaveSnapshotRequest;
import quipu.v1.Snapshot;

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
        readOn(version == 0 && aggregate.snapshots().isPresent());
        return new Loaded<>(state, version);
      } catch (QuipuException e) {
        if (!e.isTransient() || deadline.isExpired() || connection.isAbandoned()) {
          throw e;
        }
      }
    }
  }

  private void readOn(boolean fromSnapshot) {
    var request =
        ReadRequest.newBuilder()
            .setStream(stream)
            .setAfterVersion(version)
            .putAllMaxVersions(aggregate.codec().maxVersions());
    if (fromSnapshot) {
      request.setSnapshotKind(snapshots().kind());
    }
    try (var read = new Read(connection.stream(EventStoreGrpc.getReadMethod(), request.build()))) {
      if (fromSnapshot) {
        snapshotToken = read.snapshotToken();
        if (!read.snapshot().map(this::restore).orElse(true)) {
          readOn(false);
          return;
        }
      }
      for (Event event : read) {
        state = aggregate.evolve().apply(state, aggregate.codec().decode(event));
        version = event.getVersion();
      }
    }
  }

  /** Returns false if the snapshot does not decode. */
  private boolean restore(Snapshot snapshot) {
    try {
      state = snapshots().decode().apply(snapshot.getData());
    } catch (RuntimeException e) {
      Connection.LOG.log(
          Level.WARNING, "Passing over a snapshot of the kind " + snapshots().kind(), e);
      return false;
    }
    snapshotVersion = snapshot.getVersion();
    version = snapshotVersion;
    return true;
  }

  /** Saves a snapshot if one is due at {@code streamVersion}. A failure is only logged. */
  void saveIfDue(long streamVersion) {
    if (aggregate.snapshots().isEmpty() || streamVersion - snapshotVersion < snapshots().every()) {
      return;
    }
    try {
      // The command's events are read back, as the server may upcast them.
      if (version < streamVersion) {
        readOn(false);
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
