package quipu.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import quipu.v1.ConsumeRequest;
import quipu.v1.ConsumeResponse;
import quipu.v1.Erasure;
import quipu.v1.Event;
import quipu.v1.EventStoreGrpc;
import quipu.v1.GroupsGrpc;
import quipu.v1.Join;
import quipu.v1.ReadRequest;
import quipu.v1.ReadResponse;
import quipu.v1.SubscribeRequest;
import quipu.v1.SubscribeResponse;

@Timeout(120)
class DeliveryTest {
  private static final long BEYOND_DOUBLE = 9007199254740993L;
  private static final Event GOOD =
      Event.newBuilder().setStream("a").setPosition(BEYOND_DOUBLE).build();
  private static final Event BROKEN =
      Event.newBuilder()
          .setStream("b")
          .setPosition(BEYOND_DOUBLE + 1)
          .setUpcastError("no price")
          .build();

  private final CountDownLatch readCancelled = new CountDownLatch(1);
  private final List<ConsumeRequest> answers = new CopyOnWriteArrayList<>();

  private final class Store extends EventStoreGrpc.EventStoreImplBase {
    @Override
    public void read(ReadRequest request, StreamObserver<ReadResponse> out) {
      ((ServerCallStreamObserver<ReadResponse>) out).setOnCancelHandler(readCancelled::countDown);
      out.onNext(ReadResponse.newBuilder().addAllEvents(List.of(GOOD, BROKEN, GOOD)).build());
    }

    @Override
    public void subscribe(SubscribeRequest request, StreamObserver<SubscribeResponse> out) {
      out.onNext(
          SubscribeResponse.newBuilder()
              .addEvents(GOOD)
              .setCheckpoint("within")
              .setAppendContinues(true)
              .build());
      out.onNext(
          SubscribeResponse.newBuilder()
              .setCheckpoint("after")
              .setPosition(BEYOND_DOUBLE)
              .setCaughtUp(true)
              .build());
      out.onNext(SubscribeResponse.newBuilder().addEvents(BROKEN).build());
    }
  }

  private final class Group extends GroupsGrpc.GroupsImplBase {
    @Override
    public StreamObserver<ConsumeRequest> consume(StreamObserver<ConsumeResponse> out) {
      Event parked = Event.newBuilder().setStream("c").setPosition(1).build();
      Event behindIt = parked.toBuilder().setPosition(2).build();
      out.onNext(
          ConsumeResponse.newBuilder()
              .addAllEvents(List.of(parked, behindIt, GOOD, BROKEN))
              .build());
      return new StreamObserver<>() {
        @Override
        public void onNext(ConsumeRequest request) {
          answers.add(request);
        }

        @Override
        public void onError(Throwable error) {}

        @Override
        public void onCompleted() {
          out.onCompleted();
        }
      };
    }
  }

  @Test
  void aReadStopsForGoodAtAnEventThatWasNotUpcast() throws IOException {
    try (var server = new StandIn(new Store());
        var quipu = server.client().connect();
        var read = quipu.read("a")) {
      var events = read.iterator();
      assertEquals(BEYOND_DOUBLE, events.next().getPosition());
      assertEquals(BROKEN, assertThrows(UpcastException.class, events::next).event());
      assertThrows(UpcastException.class, events::next);
    }
  }

  @Test
  void aClosedReadCancelsItsCallAndDoesNotPassForComplete() throws Exception {
    try (var server = new StandIn(new Store());
        var quipu = server.client().connect()) {
      Read read = quipu.read("a");
      try (var events = read.stream()) {
        assertEquals(GOOD, events.findFirst().orElseThrow());
      }
      readCancelled.await();
      assertThrows(QuipuException.class, read.iterator()::hasNext);
    }
  }

  @Test
  void aForgottenReadCancelsItsCall() throws Exception {
    try (var server = new StandIn(new Store());
        var quipu = server.client().connect()) {
      assertEquals(GOOD, quipu.read("a").iterator().next());
      while (!readCancelled.await(50, TimeUnit.MILLISECONDS)) {
        System.gc();
      }
    }
  }

  @Test
  void aSubscriptionGivesCheckpointsBetweenAppendsAndRaisesAnUpcastError() throws IOException {
    try (var server = new StandIn(new Store());
        var quipu = server.client().connect();
        var subscription = quipu.subscribe(SubscribeRequest.getDefaultInstance())) {
      var updates = subscription.iterator();
      assertEquals(new Update.Recorded(GOOD), updates.next());
      assertEquals(new Update.Checkpoint("after", BEYOND_DOUBLE, true), updates.next());
      assertThrows(UpcastException.class, updates::next);
    }
  }

  @Test
  void aMemberParksAndAcknowledgesBeforeItRaisesAnUpcastError() throws IOException {
    var handler =
        new GroupHandler() {
          @Override
          public void onEvent(Event event, boolean redelivered) {
            if (event.getPosition() == 1) {
              throw new ParkException("hopeless");
            }
          }

          @Override
          public void onErasure(Erasure erasure) {}
        };
    try (var server = new StandIn(new Group());
        var quipu = server.client().connect();
        var member = quipu.consume(Join.getDefaultInstance(), handler)) {
      assertThrows(UpcastException.class, member::await);
    }
    var all = ConsumeRequest.newBuilder();
    answers.forEach(all::mergeFrom);
    assertEquals(
        ConsumeRequest.newBuilder().addParks(1).addAcks(BEYOND_DOUBLE).build(),
        all.clearJoin().build());
  }
}
