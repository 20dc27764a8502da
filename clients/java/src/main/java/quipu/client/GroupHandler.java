package quipu.client;

import quipu.v1.Erasure;
import quipu.v1.Event;

/** The work of a group's member. One thread makes all the calls. */
public interface GroupHandler {
  /**
   * Handles an event, which is acknowledged on return. An exception is logged, and the event comes
   * again after a back-off; a {@link ParkException} parks it.
   *
   * @param redelivered whether the event may have been handled before, in part or in whole
   */
  void onEvent(Event event, boolean redelivered) throws Exception;

  /**
   * Deletes every copy of the subject's data. An exception ends the member, and the erasure stays
   * due.
   */
  void onErasure(Erasure erasure) throws Exception;
}
