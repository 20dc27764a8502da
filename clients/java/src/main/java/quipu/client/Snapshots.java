package quipu.client;

import com.google.protobuf.ByteString;
import java.util.function.Function;

/**
 * How an aggregate's state is kept in snapshots.
 *
 * @param kind names the fold and the form of its state, such as "order/3": change it when they do
 * @param every a command saves a snapshot once this many events have come since the last
 */
public record Snapshots<S>(
    String kind, int every, Function<S, ByteString> encode, Function<ByteString, S> decode) {
  public Snapshots {
    if (kind.isEmpty() || every < 1) {
      throw new IllegalArgumentException("snapshots need a kind, and an interval of at least 1");
    }
  }

  /** Keeps the state as JSON. */
  public static <S> Snapshots<S> json(String kind, int every, Class<S> state) {
    return new Snapshots<>(kind, every, Json::encode, data -> Json.decode(data, state));
  }
}
