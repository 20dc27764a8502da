package orders;

import java.util.Optional;
import quipu.client.Codec;
import quipu.client.EventType;
import quipu.client.Json;
import quipu.client.Quipu;
import quipu.client.QuipuException;
import quipu.client.Read;
import quipu.v1.Query;
import quipu.v1.QueryItem;
import quipu.v1.ReadRequest;

/** Prints what was ordered. It knows only version 2 of the event, to which the server upcasts. */
public final class OrdersReader {
  @EventType(version = 2)
  record OrderPlaced(String sku, long priceMinor, String currency) {}

  private static final Codec<OrderPlaced> CODEC = Json.codec(OrderPlaced.class);

  private OrdersReader() {}

  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      exit(2, "usage: orders-reader ID");
    }
    try (Quipu quipu = Quipu.connect()) {
      find(quipu, arguments[0])
          .ifPresentOrElse(OrdersReader::print, () -> exit(1, "there is no such order"));
    } catch (QuipuException e) {
      exit(1, e.getMessage());
    }
  }

  private static Optional<OrderPlaced> find(Quipu quipu, String id) {
    var placed = QueryItem.newBuilder().setStream("order-" + id).addTypes("OrderPlaced");
    var request =
        ReadRequest.newBuilder()
            .setQuery(Query.newBuilder().addItems(placed))
            .putAllMaxVersions(CODEC.maxVersions())
            .setWithholdPersonal(true);
    try (Read events = quipu.read(request.build())) {
      return events.stream().map(CODEC::decode).findFirst();
    }
  }

  private static void print(OrderPlaced order) {
    // As bytes, since JSON is UTF-8 whatever the locale.
    System.out.writeBytes(Json.encode(order).toByteArray());
    System.out.println();
  }

  private static void exit(int status, String message) {
    System.err.println("orders-reader: " + message);
    System.exit(status);
  }
}
