package driver;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.grpc.Status;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import quipu.client.ConditionFailedException;
import quipu.client.QuipuException;
import quipu.client.VersionConflictException;
import quipu.v1.Reason;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.RawValue;

/** A line of the input, and the replies to it. */
final class Operation {
  private static final JsonMapper JSON = new JsonMapper();
  private static final JsonFormat.Printer PRINTER =
      JsonFormat.printer().omittingInsignificantWhitespace();

  private final JsonNode arguments;
  private final CompletableFuture<Runnable> canceller = new CompletableFuture<>();
  private volatile boolean cancelled;

  Operation(String line) {
    arguments = JSON.readTree(line);
  }

  long id() {
    return argument("id").asLong();
  }

  JsonNode argument(String name) {
    return arguments.path(name);
  }

  String text(String name) {
    return argument(name).asString("");
  }

  // A message's builder builds a message of the same class.
  @SuppressWarnings("unchecked")
  <M extends Message> M request(M prototype) {
    Message.Builder request = prototype.newBuilderForType();
    try {
      JsonFormat.parser().merge(argument("request").toString(), request);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
    return (M) request.build();
  }

  void cancelBy(Runnable action) {
    canceller.complete(action);
  }

  void cancel() {
    cancelled = true;
    canceller.join().run();
  }

  void item(Object item) {
    reply("item", item);
  }

  void end(Object done, Throwable thrown) {
    cancelBy(() -> {});
    Throwable error = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    if (error == null) {
      reply("done", done);
    } else if (cancelled
        && error instanceof QuipuException e
        && e.code() == Status.Code.CANCELLED) {
      reply("done", Map.of());
    } else {
      reply("error", describe(error));
    }
  }

  private static Map<String, String> describe(Throwable error) {
    var fields = new HashMap<>(Map.of("reason", "", "message", error.toString()));
    if (error instanceof Ledger.Rejected) {
      fields.put("reason", "REJECTED");
    }
    if (error instanceof QuipuException e && e.reason() != Reason.REASON_UNSPECIFIED) {
      fields.put("reason", e.reason().name().replace("REASON_", ""));
      fields.put("field", e.failure().getField());
    }
    if (error instanceof VersionConflictException e) {
      fields.put("actualVersion", Long.toString(e.actualVersion()));
      fields.put("expectedVersion", Long.toString(e.expectedVersion()));
    }
    if (error instanceof ConditionFailedException e) {
      fields.put("position", Long.toString(e.position()));
    }
    return fields;
  }

  private void reply(String kind, Object value) {
    byte[] line = JSON.writeValueAsBytes(Map.of("id", id(), kind, printable(value)));
    synchronized (Operation.class) {
      System.out.writeBytes(line);
      System.out.println();
    }
  }

  private static Object printable(Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new HashMap<>();
      map.forEach((key, each) -> copy.put(key, printable(each)));
      return copy;
    }
    try {
      return value instanceof Message message ? new RawValue(PRINTER.print(message)) : value;
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }
}
