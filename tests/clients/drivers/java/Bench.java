package driver;

import com.google.protobuf.ByteString;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import quipu.client.Expected;
import quipu.client.Quipu;
import quipu.client.Read;
import quipu.v1.AppendRequest;
import quipu.v1.Event;
import quipu.v1.EventStoreGrpc;
import quipu.v1.NewEvent;
import quipu.v1.ReadRequest;
import quipu.v1.StreamAppend;
import tools.jackson.databind.JsonNode;

/** The operation {@code bench}: a thread for each worker, which makes blocking calls. */
final class Bench {
  private interface Client {
    void append(String stream, long version, NewEvent event);

    /** Returns how many events it read. */
    long read(ReadRequest request);
  }

  private record Library(Quipu quipu) implements Client {
    @Override
    public void append(String stream, long version, NewEvent event) {
      quipu.append(stream, Expected.version(version), event);
    }

    @Override
    public long read(ReadRequest request) {
      try (Read events = quipu.read(request)) {
        return touch(events);
      }
    }
  }

  private record Stubs(EventStoreGrpc.EventStoreBlockingStub stub) implements Client {
    @Override
    public void append(String stream, long version, NewEvent event) {
      var part =
          StreamAppend.newBuilder().setStream(stream).setExpectedVersion(version).addEvents(event);
      stub.append(
          AppendRequest.newBuilder()
              .addStreams(part)
              .setIdempotencyKey(UUID.randomUUID().toString())
              .build());
    }

    @Override
    public long read(ReadRequest request) {
      long count = 0;
      for (var responses = stub.read(request); responses.hasNext(); ) {
        count += touch(responses.next().getEventsList());
      }
      return count;
    }
  }

  private final Client client;
  private final String action;
  private final int workers;
  private final List<String> streams;
  private final List<ByteString> payloads;
  private final long durationNs;
  private final long[] versions;
  private final LongAdder events = new LongAdder();

  private Bench(Client client, Operation op) {
    this.client = client;
    action = op.text("action");
    workers = op.argument("inFlight").asInt();
    streams = texts(op.argument("streams"));
    payloads = texts(op.argument("payloads")).stream().map(ByteString::copyFromUtf8).toList();
    durationNs = (long) (op.argument("seconds").asDouble() * 1e9);
    versions = new long[streams.size()];
  }

  static Object run(Quipu quipu, String address, Operation op) {
    if (op.text("via").equals("library")) {
      return new Bench(new Library(quipu), op).measure();
    }
    ManagedChannel channel =
        Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
            .proxyDetector(server -> null)
            .build();
    try {
      return new Bench(new Stubs(EventStoreGrpc.newBlockingStub(channel)), op).measure();
    } finally {
      channel.shutdownNow();
    }
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asString).toList();
  }

  private static long touch(Iterable<Event> events) {
    long count = 0;
    for (Event event : events) {
      if (event.getVersion() > 0 && !event.getData().isEmpty()) {
        count++;
      }
    }
    return count;
  }

  private Map<String, Number> measure() {
    long startNs = System.nanoTime();
    List<CompletableFuture<LongStream>> running =
        IntStream.range(0, workers)
            .mapToObj(
                worker ->
                    CompletableFuture.supplyAsync(
                        () -> work(worker, startNs), task -> new Thread(task).start()))
            .toList();
    running.forEach(CompletableFuture::join);
    double seconds = (System.nanoTime() - startNs) / 1e9;
    long[] latenciesNs = running.stream().flatMapToLong(CompletableFuture::join).sorted().toArray();
    return Map.of(
        "events",
        events.sum(),
        "seconds",
        seconds,
        "p50Ms",
        latenciesNs[latenciesNs.length / 2] / 1e6,
        "p99Ms",
        latenciesNs[(int) (latenciesNs.length * 0.99)] / 1e6);
  }

  private LongStream work(int worker, long startNs) {
    LongStream.Builder latenciesNs = LongStream.builder();
    int index = worker;
    int turn = worker;
    long nowNs;
    do {
      long beganNs = System.nanoTime();
      events.add(operate(index, turn++));
      nowNs = System.nanoTime();
      latenciesNs.add(nowNs - beganNs);
      index = index + workers < streams.size() ? index + workers : worker;
    } while (nowNs - startNs < durationNs);
    return latenciesNs.build();
  }

  private long operate(int index, int turn) {
    return switch (action) {
      case "append" -> {
        var event =
            NewEvent.newBuilder()
                .setType("ItemAdded")
                .setData(payloads.get(turn % payloads.size()));
        client.append(streams.get(index), versions[index]++, event.build());
        yield 1;
      }
      case "load" -> client.read(ReadRequest.newBuilder().setStream(streams.get(index)).build());
      case "replay" -> client.read(ReadRequest.getDefaultInstance());
      default -> throw new IllegalArgumentException("unknown action " + action);
    };
  }
}
