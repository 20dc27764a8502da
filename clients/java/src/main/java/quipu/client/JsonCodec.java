package quipu.client;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import quipu.v1.Event;
import quipu.v1.NewEvent;

/** See {@link Json#codec}. */
final class JsonCodec<E> implements Codec<E> {
  private record Shape<E>(Class<? extends E> javaClass, String type, int version) {}

  private final Map<String, Shape<E>> byType = new HashMap<>();
  private final Map<Class<?>, Shape<E>> byClass = new HashMap<>();
  private final Map<String, Integer> maxVersions;

  JsonCodec(Class<E> events) {
    register(events, events);
    maxVersions =
        byType.values().stream().collect(Collectors.toUnmodifiableMap(Shape::type, Shape::version));
  }

  private void register(Class<E> events, Class<?> javaClass) {
    if (javaClass.isSealed()) {
      for (Class<?> permitted : javaClass.getPermittedSubclasses()) {
        register(events, permitted);
      }
      return;
    }
    EventType mark = javaClass.getAnnotation(EventType.class);
    String type = mark == null || mark.name().isEmpty() ? javaClass.getSimpleName() : mark.name();
    var shape = new Shape<E>(javaClass.asSubclass(events), type, mark == null ? 1 : mark.version());
    Shape<E> other = byType.put(type, shape);
    if (other != null && !other.equals(shape)) {
      throw new IllegalArgumentException("two classes have the event type " + type);
    }
    byClass.put(javaClass, shape);
  }

  @Override
  public NewEvent encode(E event) {
    Shape<E> shape = byClass.get(event.getClass());
    if (shape == null) {
      throw new IllegalArgumentException(event.getClass() + " is not among the codec's classes");
    }
    return Json.event(shape.type(), event).toBuilder().setSchemaVersion(shape.version()).build();
  }

  @Override
  public E decode(Event event) {
    Shape<E> shape = byType.get(event.getType());
    if (shape == null || shape.version() != event.getSchemaVersion()) {
      throw new IllegalArgumentException(
          "the codec has no class for "
              + event.getType()
              + " version "
              + event.getSchemaVersion()
              + ", at position "
              + event.getPosition());
    }
    return Json.data(event, shape.javaClass());
  }

  @Override
  public Map<String, Integer> maxVersions() {
    return maxVersions;
  }
}
