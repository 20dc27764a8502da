package quipu.client;

import java.util.List;
import quipu.v1.EventStoreGrpc;
import quipu.v1.ListStreamsRequest;
import quipu.v1.ListStreamsResponse;
import quipu.v1.StreamInfo;

/** Lists streams with a call for each page. */
final class StreamPages extends Cursor<StreamInfo> {
  private final Connection connection;
  private ListStreamsRequest nextPage;

  StreamPages(Connection connection, ListStreamsRequest firstPage) {
    super(() -> {});
    this.connection = connection;
    nextPage = firstPage;
  }

  @Override
  List<StreamInfo> fetch() {
    if (nextPage == null) {
      return null;
    }
    ListStreamsResponse page = connection.unary(EventStoreGrpc.getListStreamsMethod(), nextPage);
    String after = page.getNextAfter();
    nextPage = after.isEmpty() ? null : nextPage.toBuilder().setAfter(after).build();
    return page.getStreamsList();
  }
}
