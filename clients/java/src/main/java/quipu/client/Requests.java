package quipu.client;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.grpc.Status;
import quipu.v1.Reason;

/** Refuses the requests whose faults the server would not get to see, or to name. */
final class Requests {
  static final int MAX_BYTES = 4 << 20;

  private Requests() {}

  static <Q extends Message> Q checked(Q request) {
    if (request.getSerializedSize() > MAX_BYTES) {
      throw invalid(
          "the request has " + request.getSerializedSize() + " bytes, and the limit is 4 MiB");
    }
    if (!survivesEncoding(request)) {
      throw invalid("a string of the request has half of a surrogate pair, so it is not Unicode");
    }
    return request;
  }

  /** Protobuf turns a lone surrogate into "?", which would name another stream or subject. */
  private static boolean survivesEncoding(Message request) {
    try {
      return request.getParserForType().parseFrom(request.toByteArray()).equals(request);
    } catch (InvalidProtocolBufferException e) {
      return false;
    }
  }

  private static QuipuException invalid(String message) {
    return QuipuException.of(Reason.REASON_INVALID, Status.INVALID_ARGUMENT, message);
  }
}
