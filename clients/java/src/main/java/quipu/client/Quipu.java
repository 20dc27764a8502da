package quipu.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import quipu.v1.AdminGrpc;
import quipu.v1.AppendRequest;
import quipu.v1.AppendResponse;
import quipu.v1.ApplyRequest;
import quipu.v1.ApplyResponse;
import quipu.v1.ApplyResult;
import quipu.v1.BackupRequest;
import quipu.v1.BackupResponse;
import quipu.v1.DeleteGroupRequest;
import quipu.v1.DropSnapshotsRequest;
import quipu.v1.DropSnapshotsResponse;
import quipu.v1.EraseRequest;
import quipu.v1.EraseResponse;
import quipu.v1.EventStoreGrpc;
import quipu.v1.ExportSubjectRequest;
import quipu.v1.Generation;
import quipu.v1.GroupsGrpc;
import quipu.v1.InfoRequest;
import quipu.v1.InfoResponse;
import quipu.v1.Join;
import quipu.v1.ListGroupsRequest;
import quipu.v1.ListGroupsResponse;
import quipu.v1.ListRequest;
import quipu.v1.ListResponse;
import quipu.v1.ListStreamsRequest;
import quipu.v1.NewEvent;
import quipu.v1.PrivacyGrpc;
import quipu.v1.ReadRequest;
import quipu.v1.ReleaseParkedRequest;
import quipu.v1.ReleaseParkedResponse;
import quipu.v1.ResetGroupRequest;
import quipu.v1.ResetGroupResponse;
import quipu.v1.SaveSnapshotRequest;
import quipu.v1.SaveSnapshotResponse;
import quipu.v1.SchemasGrpc;
import quipu.v1.StreamInfo;
import quipu.v1.SubscribeRequest;
import quipu.v1.VerifyRequest;
import quipu.v1.VerifyResponse;
import quipu.v1.VerifyResult;

/**
 * A client of one store. It is thread-safe: share one, so that concurrent appends travel together.
 * Failures are {@link QuipuException}s. Interrupting a thread cancels the call that it waits for.
 */
public final class Quipu implements AutoCloseable {
  private final Connection connection;
  private final Appender appender;
  private final Set<GroupMember> members = ConcurrentHashMap.newKeySet();

  Quipu(Connection connection) {
    this.connection = connection;
    appender = new Appender(connection);
  }

  /** Makes a client for the address in QUIPU_SERVER, or else 127.0.0.1:7420. */
  public static Quipu connect() {
    return builder().connect();
  }

  /** Makes a client for HOST:PORT. */
  public static Quipu connect(String address) {
    return builder().address(address).connect();
  }

  /** Starts a client with options, such as TLS or a token. */
  public static QuipuBuilder builder() {
    return new QuipuBuilder();
  }

  /** Appends to one stream. See {@link #append(AppendRequest)}. */
  public AppendResponse append(String stream, Expected expected, NewEvent... events) {
    return append(appendRequest(stream, expected, events));
  }

  /**
   * Stores events, once, and returns when they are on disk. A request without an idempotency key
   * gets one, and passing failures are retried under that key until the timeout.
   *
   * @throws VersionConflictException if a stream is not at the expected version
   * @throws OutcomeUnknownException if the append may have been stored
   */
  public AppendResponse append(AppendRequest request) {
    return appender.append(request);
  }

  /** Appends to one stream. See {@link #appendAsync(AppendRequest)}. */
  public CompletableFuture<AppendResponse> appendAsync(
      String stream, Expected expected, NewEvent... events) {
    return appendAsync(appendRequest(stream, expected, events));
  }

  /**
   * Does what {@link #append(AppendRequest)} does, and waits only while 32 MiB of appends are
   * queued. Appends are decided in the order of these calls. Cancelling the future withdraws an
   * append that is not sent yet; one that is sent may still be stored.
   */
  public CompletableFuture<AppendResponse> appendAsync(AppendRequest request) {
    return appender.appendAsync(request);
  }

  private static AppendRequest appendRequest(String stream, Expected expected, NewEvent[] events) {
    return AppendRequest.newBuilder()
        .addStreams(expected.of(stream).addAllEvents(List.of(events)))
        .build();
  }

  /** Reads all of one stream. */
  public Read read(String stream) {
    return read(ReadRequest.newBuilder().setStream(Read.named(stream)).build());
  }

  /** Reads up to the head as it is now. */
  public Read read(ReadRequest request) {
    return new Read(connection.stream(EventStoreGrpc.getReadMethod(), request));
  }

  /** Follows the log. With {@code from_now}, it returns once the server has fixed that place. */
  public Subscription subscribe(SubscribeRequest request) {
    return Subscription.open(connection, request);
  }

  /** Folds a stream into its present state. */
  public <S, E> Loaded<S> load(Aggregate<S, E> aggregate, String stream) {
    return new Fold<>(connection, aggregate, stream).catchUp();
  }

  /** Runs a command that has no id. See {@link #execute(Aggregate, String, String, Function)}. */
  public <S, E> Outcome execute(
      Aggregate<S, E> aggregate,
      String stream,
      Function<? super S, ? extends List<? extends E>> decide) {
    return execute(aggregate, stream, "", decide);
  }

  /**
   * Loads a stream, decides, and appends at the version that was read. After a conflict it folds
   * the new events and decides again, so {@code decide} must change nothing, not even the state. To
   * reject the command, it throws.
   *
   * @param commandId unique in the store, or empty for none. A command that was stored before gets
   *     its first outcome, whatever it would decide now.
   */
  public <S, E> Outcome execute(
      Aggregate<S, E> aggregate,
      String stream,
      String commandId,
      Function<? super S, ? extends List<? extends E>> decide) {
    return new Command<S, E>(appender, aggregate.codec(), stream, commandId, decide)
        .run(new Fold<>(connection, aggregate, stream));
  }

  /** Lists the streams whose names start with {@code prefix}, in byte order. */
  public Cursor<StreamInfo> listStreams(String prefix) {
    return listStreams(ListStreamsRequest.newBuilder().setPrefix(prefix).build());
  }

  /** Lists streams, through all pages. The request's limit is the size of a page. */
  public Cursor<StreamInfo> listStreams(ListStreamsRequest request) {
    return new StreamPages(connection, request);
  }

  /** Keeps a state that the caller has folded. */
  public SaveSnapshotResponse saveSnapshot(SaveSnapshotRequest request) {
    return connection.unary(EventStoreGrpc.getSaveSnapshotMethod(), request);
  }

  /** Deletes the snapshots of a kind. */
  public DropSnapshotsResponse dropSnapshots(DropSnapshotsRequest request) {
    return connection.unary(EventStoreGrpc.getDropSnapshotsMethod(), request);
  }

  /** Joins a group, and runs the handler in the background until the member is closed. */
  public GroupMember consume(Join join, GroupHandler handler) {
    var member = new GroupMember(connection, join, handler, members::remove);
    members.add(member);
    member.start();
    return member;
  }

  /** Describes groups. */
  public List<ListGroupsResponse> listGroups(ListGroupsRequest request) {
    List<ListGroupsResponse> groups = new ArrayList<>();
    connection.stream(GroupsGrpc.getListGroupsMethod(), request).drain(groups::add);
    return groups;
  }

  /** Moves a group to another start. */
  public ResetGroupResponse resetGroup(ResetGroupRequest request) {
    return connection.unary(GroupsGrpc.getResetGroupMethod(), request);
  }

  /** Retries or skips parked events. */
  public ReleaseParkedResponse releaseParked(ReleaseParkedRequest request) {
    return connection.unary(GroupsGrpc.getReleaseParkedMethod(), request);
  }

  /** Forgets a group, which ends its members. */
  public void deleteGroup(String group) {
    connection.unary(
        GroupsGrpc.getDeleteGroupMethod(), DeleteGroupRequest.newBuilder().setGroup(group).build());
  }

  /** Destroys a subject's key, for good. It is safe to repeat. */
  public EraseResponse erase(String subject) {
    return erase(EraseRequest.newBuilder().setSubject(subject).build());
  }

  /** Erases a subject or, in a dry run, says what would be erased. */
  public EraseResponse erase(EraseRequest request) {
    return connection.unary(PrivacyGrpc.getEraseMethod(), request);
  }

  /** Reads the events that have values sealed for a subject. */
  public SubjectExport exportSubject(ExportSubjectRequest request) {
    return new SubjectExport(connection.stream(PrivacyGrpc.getExportSubjectMethod(), request));
  }

  /** Adds a document's upcasters and policies. */
  public ApplyResult applySchema(String document) {
    return applySchema(ApplyRequest.newBuilder().setDocument(document).build(), progress -> {});
  }

  /** Adds a document's rules, and reports how the check of the stored events goes. */
  public ApplyResult applySchema(ApplyRequest request, Consumer<ApplyResponse> progress) {
    return connection.stream(SchemasGrpc.getApplyMethod(), request).drain(progress).getResult();
  }

  /** Returns the store's upcasters and policies. */
  public ListResponse listSchema() {
    return connection.unary(SchemasGrpc.getListMethod(), ListRequest.getDefaultInstance());
  }

  /** Describes the server and its store. */
  public InfoResponse info() {
    return connection.unary(AdminGrpc.getInfoMethod(), InfoRequest.getDefaultInstance());
  }

  /** Adds a generation to the server's backup folder, and reports how the copying goes. */
  public Generation backup(Consumer<BackupResponse> progress) {
    var request = BackupRequest.getDefaultInstance();
    return connection.stream(AdminGrpc.getBackupMethod(), request).drain(progress).getGeneration();
  }

  /** Checks the store. Any problems go to {@code progress}, and then it fails as damaged. */
  public VerifyResult verify(VerifyRequest request, Consumer<VerifyResponse> progress) {
    return connection.stream(AdminGrpc.getVerifyMethod(), request).drain(progress).getResult();
  }

  /**
   * Closes the group members, gives queued appends five seconds, and cancels all other calls.
   * Subscriptions end normally, and unfinished reads with an error.
   */
  @Override
  public void close() {
    try {
      List<GroupMember> open = List.copyOf(members);
      open.forEach(GroupMember::leave);
      open.forEach(GroupMember::awaitEnd);
    } finally {
      appender.close();
      connection.close();
    }
  }
}
