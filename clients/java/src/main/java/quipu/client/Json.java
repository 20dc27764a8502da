package quipu.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import quipu.v1.Event;
import quipu.v1.NewEvent;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON payloads, by Jackson. Numbers stay exact: one that does not fit its field is an error, and
 * so is a record's primitive that is null or missing. Give a personal field a type that can be null
 * once it is erased.
 */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new PrimitivesAreRequired())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  /** Jackson would make a missing number 0. */
  private static final class PrimitivesAreRequired extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
      return member.getRawType().isPrimitive()
          ? Boolean.TRUE
          : super.hasRequiredMarker(config, member);
    }
  }

  private Json() {}

  /** Returns a codec for a record, or for all the records of a sealed interface. */
  public static <E> Codec<E> codec(Class<E> events) {
    return new JsonCodec<>(events);
  }

  /** Returns an event whose payload is {@code data} as JSON. */
  public static NewEvent event(String type, Object data) {
    return NewEvent.newBuilder().setType(type).setData(encode(data)).build();
  }

  /** Returns an event's payload as a {@code type}. */
  public static <T> T data(Event event, Class<T> type) {
    return decode(event.getData(), type);
  }

  /** Returns a value as JSON. */
  public static ByteString encode(Object value) {
    return UnsafeByteOperations.unsafeWrap(MAPPER.writeValueAsBytes(value));
  }

  /** Returns JSON as a {@code type}. */
  public static <T> T decode(ByteString json, Class<T> type) {
    return MAPPER.readValue(json.toByteArray(), type);
  }
}
