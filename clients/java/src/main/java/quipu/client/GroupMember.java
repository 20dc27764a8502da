package quipu.client;

import io.grpc.Status;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import quipu.v1.ConsumeRequest;
import quipu.v1.ConsumeResponse;
import quipu.v1.Erasure;
import quipu.v1.Event;
import quipu.v1.GroupsGrpc;
import quipu.v1.Join;
import quipu.v1.Redelivery;

/**
 * A member of a group, which runs its handler on a thread of its own. It joins again after a lost
 * connection, a silent server or a reset of the group. Thread-safe.
 */
public final class GroupMember implements AutoCloseable {
  private final String group;
  private final GroupHandler handler;
  private final Feed<ConsumeRequest, ConsumeResponse> feed;
  private final ConsumeRequest rejoining;
  private final Answers answers;
  private final Thread thread;
  private final AtomicReference<QuipuException> unreported = new AtomicReference<>();
  private volatile boolean leaving;
  private boolean handling;

  GroupMember(Connection connection, Join join, GroupHandler handler, Consumer<GroupMember> onEnd) {
    group = join.getGroup();
    this.handler = handler;
    var opening = ConsumeRequest.newBuilder().setJoin(join).build();
    // A later join must not bring a deleted group back.
    rejoining = ConsumeRequest.newBuilder().setJoin(join.toBuilder().setMustExist(true)).build();
    feed = new Feed<>(connection, GroupsGrpc.getConsumeMethod(), opening, join.getHeartbeatMs());
    answers = new Answers(feed::send);
    thread = new Thread(() -> run(onEnd), "quipu-group-" + group);
  }

  void start() {
    thread.start();
  }

  /**
   * Waits until the member has ended.
   *
   * @throws QuipuException the lasting error that ended it, to the first who waits or closes
   */
  public void await() {
    awaitEnd();
    QuipuException failure = unreported.getAndSet(null);
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Lets the handler finish its event, sends the last answers, and waits as {@link #await} does
   * until the server has them on disk. From within the handler it does not wait.
   */
  @Override
  public void close() {
    leave();
    await();
  }

  void awaitEnd() {
    try {
      if (!Thread.currentThread().equals(thread)) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw QuipuException.interrupted();
    }
  }

  synchronized void leave() {
    leaving = true;
    if (!handling) {
      feed.finish();
    }
  }

  private synchronized void setHandling(boolean handling) {
    this.handling = handling;
    if (leaving) {
      leave();
    }
  }

  private void run(Consumer<GroupMember> onEnd) {
    try {
      for (ConsumeResponse response = feed.next(); response != null; response = feed.next()) {
        feed.resumeWith(rejoining);
        setHandling(true);
        try {
          handle(response);
        } catch (Exception | Error e) {
          endWith(e);
        }
        answers.flush();
        setHandling(false);
      }
    } catch (RuntimeException e) {
      endWith(e);
    } finally {
      feed.close();
      onEnd.accept(this);
    }
  }

  private void endWith(Throwable cause) {
    Connection.LOG.log(Level.ERROR, "A member of the group " + group + " ends", cause);
    unreported.compareAndSet(
        null,
        cause instanceof QuipuException known
            ? known
            : QuipuException.of(
                Status.ABORTED.withDescription("the handler failed").withCause(cause)));
    leave();
  }

  private void handle(ConsumeResponse response) throws Exception {
    Set<Long> redelivered =
        response.getRedeliveriesList().stream()
            .map(Redelivery::getPosition)
            .collect(Collectors.toSet());
    Set<String> failedStreams = new HashSet<>();
    for (Event event : response.getEventsList()) {
      if (mustStop()) {
        return;
      }
      if (!failedStreams.contains(event.getStream())
          && !deliver(UpcastException.check(event), redelivered.contains(event.getPosition()))) {
        failedStreams.add(event.getStream());
      }
    }
    // Last, so that no event of this response can bring back what an erasure has deleted.
    for (Erasure erasure : response.getErasuresList()) {
      if (mustStop()) {
        return;
      }
      handler.onErasure(erasure);
      answers.add(request -> request.addErasureAcks(erasure.getPosition()));
    }
  }

  /** Once the call has ended, what this member held may be at another. */
  private boolean mustStop() {
    return leaving || feed.isBroken();
  }

  /** Returns whether the handler succeeded. */
  private boolean deliver(Event event, boolean redelivered) throws InterruptedException {
    long position = event.getPosition();
    try {
      handler.onEvent(event, redelivered);
      answers.add(request -> request.addAcks(position));
      return true;
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      Connection.LOG.log(
          Level.WARNING,
          "The handler of the group " + group + " failed at position " + position,
          e);
      answers.add(
          e instanceof ParkException
              ? request -> request.addParks(position)
              : request -> request.addFails(position));
      return false;
    }
  }
}
