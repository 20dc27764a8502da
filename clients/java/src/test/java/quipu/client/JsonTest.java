package quipu.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import quipu.v1.Event;
import quipu.v1.NewEvent;
import tools.jackson.core.JacksonException;

class JsonTest {
  sealed interface Payment {}

  record Paid(long amount) implements Payment {}

  @EventType(name = "payment-refunded", version = 2)
  record Refunded(BigDecimal amount) implements Payment {}

  private static final Codec<Payment> CODEC = Json.codec(Payment.class);

  private static Event stored(String type, int version, String json) {
    return Event.newBuilder()
        .setType(type)
        .setSchemaVersion(version)
        .setData(ByteString.copyFromUtf8(json))
        .build();
  }

  @Test
  void theRecordsOfASealedInterfaceComeBackExactly() {
    for (Payment payment :
        List.of(new Paid(9007199254740993L), new Refunded(new BigDecimal("12.50")))) {
      NewEvent sent = CODEC.encode(payment);
      assertEquals(
          payment,
          CODEC.decode(
              stored(sent.getType(), sent.getSchemaVersion(), sent.getData().toStringUtf8())));
    }
    assertEquals(Map.of("Paid", 1, "payment-refunded", 2), CODEC.maxVersions());
  }

  @Test
  void aValueThatDoesNotFitIsAnErrorAndNeverZeroOrRounded() {
    for (String json :
        List.of(
            "{}", "{\"amount\":null}", "{\"amount\":1.5}", "{\"amount\":9223372036854775808}")) {
      assertThrows(JacksonException.class, () -> CODEC.decode(stored("Paid", 1, json)), json);
    }
  }

  @Test
  void anUnknownTypeOrVersionIsAnError() {
    assertThrows(IllegalArgumentException.class, () -> CODEC.decode(stored("Other", 1, "{}")));
    assertThrows(
        IllegalArgumentException.class, () -> CODEC.decode(stored("Paid", 2, "{\"amount\":1}")));
  }
}
