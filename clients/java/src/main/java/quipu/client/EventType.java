package quipu.client;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Says how {@link Json} stores a class. Optional. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EventType {
  /** The event's type; by default the class's simple name. */
  String name() default "";

  /** The schema version that the class has the shape of. */
  int version() default 1;
}
