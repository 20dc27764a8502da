package quipu.client;

import java.util.List;
import java.util.Optional;
import quipu.v1.Event;
import quipu.v1.ReadRequest;
import quipu.v1.ReadResponse;
import quipu.v1.Snapshot;

/** The events of a read. The accessors wait for the server's first response. */
public final class Read extends Cursor<Event> {
  private final Call<ReadRequest, ReadResponse> call;
  private ReadResponse first;
  private boolean firstFetched;
  private String checkpoint;

  Read(Call<ReadRequest, ReadResponse> call) {
    super(call::close);
    this.call = call;
  }

  /** Refuses an empty name, with which a request would read the whole store. */
  static String named(String stream) {
    if (stream.isEmpty()) {
      throw new IllegalArgumentException("the stream's name is empty");
    }
    return stream;
  }

  /** Returns the store's last position when the read began, for an append condition. */
  public long head() {
    return first().getHead();
  }

  /** Returns the version of the single stream that is read, whatever the bounds. */
  public long streamVersion() {
    return first().getStreamVersion();
  }

  /** Returns the state that the events follow, if the request's snapshot kind found one. */
  public Optional<Snapshot> snapshot() {
    return first().hasSnapshot() ? Optional.of(first.getSnapshot()) : Optional.empty();
  }

  /** Returns what a save of a snapshot needs to know of this read. */
  public String snapshotToken() {
    return first().getSnapshotToken();
  }

  /**
   * Returns where to go on from.
   *
   * @throws IllegalStateException if there are events left, which resuming would skip
   */
  public String checkpoint() {
    if (iterator().hasNext()) {
      throw new IllegalStateException("a read has its checkpoint after its last event");
    }
    return checkpoint;
  }

  private ReadResponse first() {
    if (first == null) {
      first = call.next();
    }
    return first;
  }

  @Override
  List<Event> fetch() {
    ReadResponse response = firstFetched ? call.next() : first();
    firstFetched = true;
    if (response == null) {
      return null;
    }
    checkpoint = response.getCheckpoint();
    return response.getEventsList();
  }

  @Override
  void check(Event event) {
    UpcastException.check(event);
  }
}
