package driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Message;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import quipu.client.Cursor;
import quipu.client.GroupHandler;
import quipu.client.GroupMember;
import quipu.client.Quipu;
import quipu.client.QuipuBuilder;
import quipu.client.Update;
import quipu.v1.AppendRequest;
import quipu.v1.ApplyRequest;
import quipu.v1.DeleteGroupRequest;
import quipu.v1.DropSnapshotsRequest;
import quipu.v1.EraseRequest;
import quipu.v1.Erasure;
import quipu.v1.Event;
import quipu.v1.ExportSubjectRequest;
import quipu.v1.Join;
import quipu.v1.ListGroupsRequest;
import quipu.v1.ReadRequest;
import quipu.v1.ReleaseParkedRequest;
import quipu.v1.ResetGroupRequest;
import quipu.v1.SubscribeRequest;
import quipu.v1.VerifyRequest;

/** Speaks the protocol of tests/clients/README.md. */
public final class Driver {
  private final Quipu quipu;
  private final String address;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<Long, Operation> running = new ConcurrentHashMap<>();

  private Driver(Quipu quipu, String address) {
    this.quipu = quipu;
    this.address = address;
  }

  public static void main(String[] arguments) throws IOException {
    QuipuBuilder options = Quipu.builder().address(arguments[0]);
    for (int i = 1; i < arguments.length; i += 2) {
      switch (arguments[i]) {
        case "--ca" -> options.tls(Path.of(arguments[i + 1]));
        case "--token" -> options.token(arguments[i + 1]);
        default -> throw new IllegalArgumentException("unknown flag " + arguments[i]);
      }
    }
    try (Quipu quipu = options.connect();
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      var driver = new Driver(quipu, arguments[0]);
      input.lines().map(Operation::new).forEach(driver::start);
      driver.threads.shutdown();
    }
  }

  // Each operation's outcome goes to the output.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void start(Operation operation) {
    running.put(operation.id(), operation);
    // Appends start on this thread, so that they are submitted in the order of the input.
    CompletableFuture<?> result =
        operation.text("op").equals("append")
            ? quipu.appendAsync(operation.request(AppendRequest.getDefaultInstance()))
            : CompletableFuture.supplyAsync(() -> run(operation), threads);
    result.whenComplete(
        (done, error) -> {
          running.remove(operation.id());
          operation.end(done, error);
        });
  }

  private Object run(Operation op) {
    return switch (op.text("op")) {
      case "read" -> items(op, quipu.read(op.request(ReadRequest.getDefaultInstance())));
      case "subscribe" -> subscribe(op);
      case "consume" -> consume(op);
      case "cancel" -> cancel(op);
      case "execute" -> Ledger.execute(quipu, op);
      case "listStreams" -> items(op, quipu.listStreams(op.text("prefix")));
      case "exportSubject" ->
          items(
              op,
              quipu.exportSubject(
                  ExportSubjectRequest.newBuilder().setSubject(op.text("subject")).build()));
      case "listGroups" -> {
        quipu.listGroups(ListGroupsRequest.getDefaultInstance()).forEach(op::item);
        yield Map.of();
      }
      case "erase" -> quipu.erase(op.request(EraseRequest.getDefaultInstance()));
      case "applySchema" ->
          quipu.applySchema(op.request(ApplyRequest.getDefaultInstance()), progress -> {});
      case "listSchema" -> quipu.listSchema();
      case "info" -> quipu.info();
      case "dropSnapshots" ->
          quipu.dropSnapshots(op.request(DropSnapshotsRequest.getDefaultInstance()));
      case "resetGroup" -> quipu.resetGroup(op.request(ResetGroupRequest.getDefaultInstance()));
      case "releaseParked" ->
          quipu.releaseParked(op.request(ReleaseParkedRequest.getDefaultInstance()));
      case "deleteGroup" -> {
        quipu.deleteGroup(op.request(DeleteGroupRequest.getDefaultInstance()).getGroup());
        yield Map.of();
      }
      case "backup" -> quipu.backup(progress -> {});
      case "verify" -> quipu.verify(op.request(VerifyRequest.getDefaultInstance()), progress -> {});
      case "bench" -> Bench.run(quipu, address, op);
      default -> throw new IllegalArgumentException("unknown operation " + op.text("op"));
    };
  }

  private static Object items(Operation op, Cursor<? extends Message> cursor) {
    try (cursor) {
      op.cancelBy(cursor::close);
      cursor.forEach(op::item);
    }
    return Map.of();
  }

  private Object subscribe(Operation op) {
    try (var updates = quipu.subscribe(op.request(SubscribeRequest.getDefaultInstance()))) {
      op.cancelBy(updates::close);
      for (Update update : updates) {
        if (update instanceof Update.Recorded recorded) {
          op.item(Map.of("event", recorded.event()));
        } else if (update instanceof Update.Erased erased) {
          op.item(Map.of("erasure", erased.erasure()));
        }
      }
    }
    return Map.of();
  }

  private Object consume(Operation op) {
    var handler =
        new GroupHandler() {
          @Override
          public void onEvent(Event event, boolean redelivered) {
            op.item(Map.of("event", event, "redelivered", redelivered));
            if (event.getType().equals(op.text("fail"))) {
              throw new IllegalStateException("told to fail");
            }
          }

          @Override
          public void onErasure(Erasure erasure) {
            op.item(Map.of("erasure", erasure));
          }
        };
    try (GroupMember member = quipu.consume(op.request(Join.getDefaultInstance()), handler)) {
      op.cancelBy(member::close);
      member.await();
    }
    return Map.of();
  }

  private Object cancel(Operation op) {
    Operation target = running.get(op.argument("target").asLong());
    if (target != null) {
      target.cancel();
    }
    return Map.of();
  }
}
