package quipu.client;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import quipu.v1.EventStoreGrpc;
import quipu.v1.SubscribeRequest;
import quipu.v1.SubscribeResponse;

/**
 * Follows the log until it or its client is closed. After a lost connection or a silent server it
 * resumes with no gap and no repeat. A lasting error is thrown by the iterator.
 */
public final class Subscription extends Cursor<Update> {
  private final Feed<SubscribeRequest, SubscribeResponse> feed;
  private final SubscribeRequest.Builder resume;
  private List<Update> early;

  private Subscription(Feed<SubscribeRequest, SubscribeResponse> feed, SubscribeRequest request) {
    super(feed::close);
    this.feed = feed;
    resume = request.toBuilder().clearAfterPosition().clearAfterVersion().clearFromNow();
  }

  static Subscription open(Connection connection, SubscribeRequest request) {
    var feed =
        new Feed<>(
            connection, EventStoreGrpc.getSubscribeMethod(), request, request.getHeartbeatMs());
    var subscription = new Subscription(feed, request);
    // "Now" must be fixed before the caller goes on, or its next append could be missed.
    if (request.getFromNow()) {
      subscription.early = subscription.fetch();
    }
    return subscription;
  }

  @Override
  List<Update> fetch() {
    if (early != null) {
      List<Update> updates = early;
      early = null;
      return updates;
    }
    SubscribeResponse response = feed.next();
    if (response == null) {
      return null;
    }
    feed.resumeWith(resume.setAfterCheckpoint(response.getCheckpoint()).build());
    return updatesOf(response);
  }

  private static List<Update> updatesOf(SubscribeResponse response) {
    List<Update> updates = new ArrayList<>(response.getEventsCount() + 1);
    response.getEventsList().forEach(event -> updates.add(new Update.Recorded(event)));
    if (response.getErasuresCount() > 0) {
      response.getErasuresList().forEach(erasure -> updates.add(new Update.Erased(erasure)));
      updates.sort(Comparator.comparingLong(Update::position));
    }
    if (!response.getAppendContinues()) {
      updates.add(
          new Update.Checkpoint(
              response.getCheckpoint(), response.getPosition(), response.getCaughtUp()));
    }
    return updates;
  }

  @Override
  void check(Update update) {
    if (update instanceof Update.Recorded recorded) {
      UpcastException.check(recorded.event());
    }
  }

  @Override
  boolean endsByClosing() {
    return true;
  }
}
