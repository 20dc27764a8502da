package quipu.client;

import com.google.protobuf.CodedOutputStream;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import quipu.v1.AppendBatchRequest;
import quipu.v1.AppendBatchResponse;
import quipu.v1.AppendResult;
import quipu.v1.EventStoreGrpc;
import quipu.v1.Reason;
import quipu.v1.StreamAppend;

/** One attempt at as many appends as the server takes in a request. */
final class AppendBatch {
  private static final int MAX_APPENDS = 1000;
  private static final int MAX_STREAMS = 4096;
  private static final int MAX_EVENTS = 100_000;

  private final List<PendingAppend> appends = new ArrayList<>();
  private final List<PendingAppend> retries = new ArrayList<>();
  private Deadline deadline;
  private int bytes;
  private int streams;
  private int events;
  private volatile boolean reachedNetwork;

  boolean isEmpty() {
    return appends.isEmpty();
  }

  /** Returns false if the append must wait for the next batch. The first always fits. */
  boolean add(PendingAppend append) {
    bytes +=
        CodedOutputStream.computeMessageSize(
            AppendBatchRequest.APPENDS_FIELD_NUMBER, append.request);
    streams += append.request.getStreamsCount();
    for (StreamAppend stream : append.request.getStreamsList()) {
      events += stream.getEventsCount();
    }
    boolean fits =
        appends.size() < MAX_APPENDS
            && bytes <= Requests.MAX_BYTES
            && streams <= MAX_STREAMS
            && events <= MAX_EVENTS;
    if (!isEmpty() && (!fits || append.goesAlone || appends.get(0).goesAlone)) {
      return false;
    }
    deadline = isEmpty() ? append.deadline : deadline.minimum(append.deadline);
    appends.add(append);
    return true;
  }

  /** Answers the appends that get a verdict, and gives {@code done} the others, in order. */
  void send(Connection connection, Consumer<List<PendingAppend>> done) {
    if (appends.size() == 1) {
      call(
          connection,
          EventStoreGrpc.getAppendMethod(),
          appends.get(0).request,
          response -> List.of(AppendResult.newBuilder().setResponse(response).build()),
          done);
    } else {
      var request = AppendBatchRequest.newBuilder();
      appends.forEach(append -> request.addAppends(append.request));
      call(
          connection,
          EventStoreGrpc.getAppendBatchMethod(),
          request.build(),
          AppendBatchResponse::getResultsList,
          done);
    }
  }

  private <Q, R> void call(
      Connection connection,
      MethodDescriptor<Q, R> method,
      Q request,
      Function<R, List<AppendResult>> resultsOf,
      Consumer<List<PendingAppend>> done) {
    var options =
        CallOptions.DEFAULT.withDeadline(deadline).withStreamTracerFactory(new NetworkWatch());
    ClientCall<Q, R> call = connection.newDetachedCall(method, options);
    call.start(
        new ClientCall.Listener<>() {
          private List<AppendResult> results = List.of();

          @Override
          public void onMessage(R response) {
            results = resultsOf.apply(response);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            if (results.size() == appends.size()) {
              settle(results);
            } else if (status.isOk()) {
              settle(
                  QuipuException.of(Status.INTERNAL.withDescription("the answer lacks results")));
            } else {
              settle(QuipuException.of(status, trailers));
            }
            done.accept(retries);
          }
        },
        new Metadata());
    call.request(2);
    call.sendMessage(request);
    call.halfClose();
  }

  private void settle(List<AppendResult> results) {
    for (int i = 0; i < results.size(); i++) {
      AppendResult result = results.get(i);
      if (result.hasResponse()) {
        appends.get(i).answer.complete(result.getResponse());
      } else {
        var error = QuipuException.of(result.getFailure(), null);
        // It may have failed only for want of an earlier append that is to be sent again.
        failOrRetry(appends.get(i), error, error.isTransient() || !retries.isEmpty());
      }
    }
  }

  private void settle(QuipuException error) {
    boolean retry = error.isTransient();
    // Sent alone, only the append at fault is refused.
    boolean split = !retry && appends.size() > 1;
    for (PendingAppend append : appends) {
      append.goesAlone |= split;
      failOrRetry(append, error, retry || split);
    }
  }

  private void failOrRetry(PendingAppend append, QuipuException error, boolean retry) {
    append.doubtful |=
        error.reason() == Reason.REASON_OUTCOME_UNKNOWN || (reachedNetwork && error.isLostCall());
    if (retry) {
      append.lastError = error;
      retries.add(append);
    } else {
      append.fail(error);
    }
  }

  /** Tells a call that was lost from one that never had a connection. */
  private final class NetworkWatch extends ClientStreamTracer.Factory {
    @Override
    public ClientStreamTracer newClientStreamTracer(
        ClientStreamTracer.StreamInfo info, Metadata headers) {
      return new ClientStreamTracer() {
        @Override
        public void streamCreated(Attributes transport, Metadata sent) {
          reachedNetwork = true;
        }
      };
    }
  }
}
