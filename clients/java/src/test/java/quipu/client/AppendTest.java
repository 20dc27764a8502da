package quipu.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import quipu.v1.AppendBatchRequest;
import quipu.v1.AppendBatchResponse;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;
import quipu.v1.AppendResult;
import quipu.v1.EventStoreGrpc;
import quipu.v1.Failure;
import quipu.v1.NewEvent;
import quipu.v1.Reason;

@Timeout(120)
class AppendTest {
  private static final NewEvent EVENT = Json.event("Added", 1);

  private final List<List<AppendRequest>> calls = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> gate = new CompletableFuture<>();
  private volatile Function<List<AppendRequest>, Throwable> refusal = appends -> null;
  private StandIn server;
  private Quipu quipu;

  private final class Store extends EventStoreGrpc.EventStoreImplBase {
    @Override
    public void append(AppendRequest request, StreamObserver<AppendResponse> out) {
      serve(List.of(request), out, AppendResponse.getDefaultInstance());
    }

    @Override
    public void appendBatch(AppendBatchRequest request, StreamObserver<AppendBatchResponse> out) {
      var stored =
          AppendResult.newBuilder().setResponse(AppendResponse.getDefaultInstance()).build();
      var results = Collections.nCopies(request.getAppendsCount(), stored);
      serve(
          request.getAppendsList(),
          out,
          AppendBatchResponse.newBuilder().addAllResults(results).build());
    }

    private <R> void serve(List<AppendRequest> appends, StreamObserver<R> out, R response) {
      gate.join();
      calls.add(appends);
      Throwable error = refusal.apply(appends);
      if (error == null) {
        StandIn.answer(out, response);
      } else {
        out.onError(error);
      }
    }
  }

  @BeforeEach
  void start() throws IOException {
    server = new StandIn(new Store());
    quipu = server.client().connect();
  }

  @AfterEach
  void stop() {
    gate.complete(null);
    quipu.close();
    server.close();
  }

  private static AppendRequest request(String key, int streams, int eventsEach, int bytes) {
    var event = NewEvent.newBuilder().setData(ByteString.copyFrom(new byte[bytes])).build();
    var part = Expected.any().of("s").addAllEvents(Collections.nCopies(eventsEach, event)).build();
    return AppendRequest.newBuilder()
        .addAllStreams(Collections.nCopies(streams, part))
        .setIdempotencyKey(key)
        .build();
  }

  /** The first goes alone and waits at the gate, so that the others queue. */
  private List<CompletableFuture<AppendResponse>> submit(
      int count, int streams, int eventsEach, int bytes) {
    return IntStream.range(0, count)
        .mapToObj(n -> quipu.appendAsync(request("" + n, streams, eventsEach, bytes)))
        .toList();
  }

  private List<Integer> batchSizes(List<CompletableFuture<AppendResponse>> appends) {
    gate.complete(null);
    appends.forEach(CompletableFuture::join);
    return calls.stream().map(List::size).toList();
  }

  private List<String> keysSent() {
    return calls.stream().flatMap(List::stream).map(AppendRequest::getIdempotencyKey).toList();
  }

  private static Throwable failure(int reason, Status status) {
    var detail =
        Failure.newBuilder()
            .setReasonValue(reason)
            .setCode(status.getCode().value())
            .setMessage("the cause");
    return StatusProto.toStatusException(
        com.google.rpc.Status.newBuilder()
            .setCode(detail.getCode())
            .addDetails(Any.pack(detail.build()))
            .build());
  }

  @Test
  void aBatchHasAtMostAThousandAppends() {
    assertEquals(List.of(1, 1000, 500), batchSizes(submit(1501, 1, 1, 0)));
  }

  @Test
  void aBatchHasAtMost4096Streams() {
    assertEquals(List.of(1, 4, 2), batchSizes(submit(7, 1024, 0, 0)));
  }

  @Test
  void aBatchHasAtMostAHundredThousandEvents() {
    assertEquals(List.of(1, 2, 2), batchSizes(submit(5, 1, 50_000, 0)));
  }

  @Test
  void aBatchHasAtMostFourMebibytes() {
    assertEquals(List.of(1, 3, 2), batchSizes(submit(6, 1, 1, 1 << 20)));
  }

  @Test
  void aRetryKeepsTheKeysAndTheOrder() {
    refusal = appends -> calls.size() == 2 ? Status.UNAVAILABLE.asException() : null;
    assertEquals(List.of(1, 1000, 1000, 2), batchSizes(submit(1003, 1, 1, 0)));
    assertEquals(
        IntStream.range(1, 1003).mapToObj(n -> "" + n).toList(), keysSent().subList(1001, 2003));
  }

  @Test
  void aBatchThatIsRefusedWholeFailsOnlyTheAppendAtFault() {
    refusal =
        appends ->
            appends.stream().anyMatch(each -> each.getIdempotencyKey().equals("2"))
                ? failure(Reason.REASON_INVALID_VALUE, Status.INVALID_ARGUMENT)
                : null;
    var appends = submit(4, 1, 1, 0);
    gate.complete(null);
    assertEquals(
        List.of(true, true, false, true),
        appends.stream()
            .map(each -> each.handle((answer, error) -> error == null).join())
            .toList());
  }

  @Test
  void aCancelledAppendIsNotSent() {
    var appends = submit(4, 1, 1, 0);
    appends.get(2).cancel(false);
    gate.complete(null);
    appends.get(3).join();
    assertEquals(List.of("0", "1", "3"), keysSent());
  }

  @Test
  void aFullQueueMakesTheCallerWait() throws InterruptedException {
    var producer = new Thread(() -> submit(40, 1, 1, 1 << 20));
    producer.start();
    producer.join(500);
    assertTrue(producer.isAlive());
    gate.complete(null);
    producer.join();
    quipu.append(request("last", 1, 1, 0));
    assertEquals(41, keysSent().size());
  }

  @Test
  void aCallbackMayBlockOnAnotherAppend() {
    var chain =
        quipu
            .appendAsync("s", Expected.any(), EVENT)
            .thenApply(first -> quipu.append("s", Expected.any(), EVENT));
    assertEquals(List.of(1, 1), batchSizes(List.of(chain)));
  }

  @Test
  void anErrorAfterADoubtfulAttemptGivesTheKey() {
    refusal =
        appends ->
            calls.size() == 1
                ? Status.UNAVAILABLE.asException()
                : failure(Reason.REASON_SYSTEM_VALUE, Status.INTERNAL);
    gate.complete(null);
    var error =
        assertThrows(OutcomeUnknownException.class, () -> quipu.append("s", Expected.any(), EVENT));
    assertEquals(List.of(error.idempotencyKey(), error.idempotencyKey()), keysSent());
  }

  @Test
  void anAppendThatIsRefusedUntilTheDeadlineFails() {
    refusal = appends -> Status.UNAVAILABLE.asException();
    gate.complete(null);
    try (Quipu impatient = server.client().timeout(Duration.ofMillis(300)).connect()) {
      assertThrows(QuipuException.class, () -> impatient.append("s", Expected.any(), EVENT));
    }
  }

  @Test
  void aReasonFromANewerServerKeepsItsCodeAndMessage() {
    refusal = appends -> failure(999, Status.INTERNAL);
    gate.complete(null);
    var error = assertThrows(QuipuException.class, () -> quipu.append("s", Expected.any(), EVENT));
    assertEquals(
        List.of(Reason.UNRECOGNIZED, Status.Code.INTERNAL, "the cause"),
        List.of(error.reason(), error.code(), error.getMessage()));
    assertEquals(1, calls.size());
  }

  @Test
  void aLoneSurrogateIsRefusedAndNotReplaced() {
    gate.complete(null);
    var error =
        assertThrows(
            QuipuException.class, () -> quipu.append("s-" + (char) 0xd800, Expected.any(), EVENT));
    assertEquals(Reason.REASON_INVALID, error.reason());
    assertEquals(List.of(), calls);
    error = assertThrows(QuipuException.class, () -> quipu.erase("p-" + (char) 0xd800));
    assertEquals(Reason.REASON_INVALID, error.reason());
  }
}
