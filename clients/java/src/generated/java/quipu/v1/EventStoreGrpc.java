package quipu.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
 * `Failure` in its details.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class EventStoreGrpc {

  private EventStoreGrpc() {}

  public static final java.lang.String SERVICE_NAME = "quipu.v1.EventStore";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<quipu.v1.AppendRequest,
      quipu.v1.AppendResponse> getAppendMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Append",
      requestType = quipu.v1.AppendRequest.class,
      responseType = quipu.v1.AppendResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.AppendRequest,
      quipu.v1.AppendResponse> getAppendMethod() {
    io.grpc.MethodDescriptor<quipu.v1.AppendRequest, quipu.v1.AppendResponse> getAppendMethod;
    if ((getAppendMethod = EventStoreGrpc.getAppendMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getAppendMethod = EventStoreGrpc.getAppendMethod) == null) {
          EventStoreGrpc.getAppendMethod = getAppendMethod =
              io.grpc.MethodDescriptor.<quipu.v1.AppendRequest, quipu.v1.AppendResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Append"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.AppendRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.AppendResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("Append"))
              .build();
        }
      }
    }
    return getAppendMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.AppendBatchRequest,
      quipu.v1.AppendBatchResponse> getAppendBatchMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "AppendBatch",
      requestType = quipu.v1.AppendBatchRequest.class,
      responseType = quipu.v1.AppendBatchResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.AppendBatchRequest,
      quipu.v1.AppendBatchResponse> getAppendBatchMethod() {
    io.grpc.MethodDescriptor<quipu.v1.AppendBatchRequest, quipu.v1.AppendBatchResponse> getAppendBatchMethod;
    if ((getAppendBatchMethod = EventStoreGrpc.getAppendBatchMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getAppendBatchMethod = EventStoreGrpc.getAppendBatchMethod) == null) {
          EventStoreGrpc.getAppendBatchMethod = getAppendBatchMethod =
              io.grpc.MethodDescriptor.<quipu.v1.AppendBatchRequest, quipu.v1.AppendBatchResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "AppendBatch"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.AppendBatchRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.AppendBatchResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("AppendBatch"))
              .build();
        }
      }
    }
    return getAppendBatchMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ReadRequest,
      quipu.v1.ReadResponse> getReadMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Read",
      requestType = quipu.v1.ReadRequest.class,
      responseType = quipu.v1.ReadResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.ReadRequest,
      quipu.v1.ReadResponse> getReadMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ReadRequest, quipu.v1.ReadResponse> getReadMethod;
    if ((getReadMethod = EventStoreGrpc.getReadMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getReadMethod = EventStoreGrpc.getReadMethod) == null) {
          EventStoreGrpc.getReadMethod = getReadMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ReadRequest, quipu.v1.ReadResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Read"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ReadRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ReadResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("Read"))
              .build();
        }
      }
    }
    return getReadMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.SubscribeRequest,
      quipu.v1.SubscribeResponse> getSubscribeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Subscribe",
      requestType = quipu.v1.SubscribeRequest.class,
      responseType = quipu.v1.SubscribeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.SubscribeRequest,
      quipu.v1.SubscribeResponse> getSubscribeMethod() {
    io.grpc.MethodDescriptor<quipu.v1.SubscribeRequest, quipu.v1.SubscribeResponse> getSubscribeMethod;
    if ((getSubscribeMethod = EventStoreGrpc.getSubscribeMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getSubscribeMethod = EventStoreGrpc.getSubscribeMethod) == null) {
          EventStoreGrpc.getSubscribeMethod = getSubscribeMethod =
              io.grpc.MethodDescriptor.<quipu.v1.SubscribeRequest, quipu.v1.SubscribeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Subscribe"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.SubscribeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.SubscribeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("Subscribe"))
              .build();
        }
      }
    }
    return getSubscribeMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ListStreamsRequest,
      quipu.v1.ListStreamsResponse> getListStreamsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListStreams",
      requestType = quipu.v1.ListStreamsRequest.class,
      responseType = quipu.v1.ListStreamsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.ListStreamsRequest,
      quipu.v1.ListStreamsResponse> getListStreamsMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ListStreamsRequest, quipu.v1.ListStreamsResponse> getListStreamsMethod;
    if ((getListStreamsMethod = EventStoreGrpc.getListStreamsMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getListStreamsMethod = EventStoreGrpc.getListStreamsMethod) == null) {
          EventStoreGrpc.getListStreamsMethod = getListStreamsMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ListStreamsRequest, quipu.v1.ListStreamsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListStreams"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListStreamsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListStreamsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("ListStreams"))
              .build();
        }
      }
    }
    return getListStreamsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.SaveSnapshotRequest,
      quipu.v1.SaveSnapshotResponse> getSaveSnapshotMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SaveSnapshot",
      requestType = quipu.v1.SaveSnapshotRequest.class,
      responseType = quipu.v1.SaveSnapshotResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.SaveSnapshotRequest,
      quipu.v1.SaveSnapshotResponse> getSaveSnapshotMethod() {
    io.grpc.MethodDescriptor<quipu.v1.SaveSnapshotRequest, quipu.v1.SaveSnapshotResponse> getSaveSnapshotMethod;
    if ((getSaveSnapshotMethod = EventStoreGrpc.getSaveSnapshotMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getSaveSnapshotMethod = EventStoreGrpc.getSaveSnapshotMethod) == null) {
          EventStoreGrpc.getSaveSnapshotMethod = getSaveSnapshotMethod =
              io.grpc.MethodDescriptor.<quipu.v1.SaveSnapshotRequest, quipu.v1.SaveSnapshotResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SaveSnapshot"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.SaveSnapshotRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.SaveSnapshotResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("SaveSnapshot"))
              .build();
        }
      }
    }
    return getSaveSnapshotMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.DropSnapshotsRequest,
      quipu.v1.DropSnapshotsResponse> getDropSnapshotsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DropSnapshots",
      requestType = quipu.v1.DropSnapshotsRequest.class,
      responseType = quipu.v1.DropSnapshotsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.DropSnapshotsRequest,
      quipu.v1.DropSnapshotsResponse> getDropSnapshotsMethod() {
    io.grpc.MethodDescriptor<quipu.v1.DropSnapshotsRequest, quipu.v1.DropSnapshotsResponse> getDropSnapshotsMethod;
    if ((getDropSnapshotsMethod = EventStoreGrpc.getDropSnapshotsMethod) == null) {
      synchronized (EventStoreGrpc.class) {
        if ((getDropSnapshotsMethod = EventStoreGrpc.getDropSnapshotsMethod) == null) {
          EventStoreGrpc.getDropSnapshotsMethod = getDropSnapshotsMethod =
              io.grpc.MethodDescriptor.<quipu.v1.DropSnapshotsRequest, quipu.v1.DropSnapshotsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DropSnapshots"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.DropSnapshotsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.DropSnapshotsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new EventStoreMethodDescriptorSupplier("DropSnapshots"))
              .build();
        }
      }
    }
    return getDropSnapshotsMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static EventStoreStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<EventStoreStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<EventStoreStub>() {
        @java.lang.Override
        public EventStoreStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new EventStoreStub(channel, callOptions);
        }
      };
    return EventStoreStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static EventStoreBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<EventStoreBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<EventStoreBlockingV2Stub>() {
        @java.lang.Override
        public EventStoreBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new EventStoreBlockingV2Stub(channel, callOptions);
        }
      };
    return EventStoreBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static EventStoreBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<EventStoreBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<EventStoreBlockingStub>() {
        @java.lang.Override
        public EventStoreBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new EventStoreBlockingStub(channel, callOptions);
        }
      };
    return EventStoreBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static EventStoreFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<EventStoreFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<EventStoreFutureStub>() {
        @java.lang.Override
        public EventStoreFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new EventStoreFutureStub(channel, callOptions);
        }
      };
    return EventStoreFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Stores events in one or more streams, atomically, and answers once they are on disk.
     * </pre>
     */
    default void append(quipu.v1.AppendRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.AppendResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getAppendMethod(), responseObserver);
    }

    /**
     * <pre>
     * Carries many appends in one call. Each succeeds or fails on its own.
     * </pre>
     */
    default void appendBatch(quipu.v1.AppendBatchRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.AppendBatchResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getAppendBatchMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reads events up to the head as it was when the call began. Sends at least one response.
     * </pre>
     */
    default void read(quipu.v1.ReadRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ReadResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReadMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reads events and goes on as new ones come, at the pace of the reader, until it is cancelled.
     * </pre>
     */
    default void subscribe(quipu.v1.SubscribeRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.SubscribeResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSubscribeMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists streams in the byte order of their names, a page at a time.
     * </pre>
     */
    default void listStreams(quipu.v1.ListStreamsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListStreamsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListStreamsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Keeps a stream's folded state for `ReadRequest.snapshot_kind`. Never conflicts with an append.
     * </pre>
     */
    default void saveSnapshot(quipu.v1.SaveSnapshotRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.SaveSnapshotResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSaveSnapshotMethod(), responseObserver);
    }

    /**
     * <pre>
     * Deletes the snapshots of one kind. No event changes.
     * </pre>
     */
    default void dropSnapshots(quipu.v1.DropSnapshotsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.DropSnapshotsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDropSnapshotsMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service EventStore.
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public static abstract class EventStoreImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return EventStoreGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service EventStore.
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public static final class EventStoreStub
      extends io.grpc.stub.AbstractAsyncStub<EventStoreStub> {
    private EventStoreStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected EventStoreStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new EventStoreStub(channel, callOptions);
    }

    /**
     * <pre>
     * Stores events in one or more streams, atomically, and answers once they are on disk.
     * </pre>
     */
    public void append(quipu.v1.AppendRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.AppendResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getAppendMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Carries many appends in one call. Each succeeds or fails on its own.
     * </pre>
     */
    public void appendBatch(quipu.v1.AppendBatchRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.AppendBatchResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getAppendBatchMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reads events up to the head as it was when the call began. Sends at least one response.
     * </pre>
     */
    public void read(quipu.v1.ReadRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ReadResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getReadMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reads events and goes on as new ones come, at the pace of the reader, until it is cancelled.
     * </pre>
     */
    public void subscribe(quipu.v1.SubscribeRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.SubscribeResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getSubscribeMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists streams in the byte order of their names, a page at a time.
     * </pre>
     */
    public void listStreams(quipu.v1.ListStreamsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListStreamsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListStreamsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Keeps a stream's folded state for `ReadRequest.snapshot_kind`. Never conflicts with an append.
     * </pre>
     */
    public void saveSnapshot(quipu.v1.SaveSnapshotRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.SaveSnapshotResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSaveSnapshotMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Deletes the snapshots of one kind. No event changes.
     * </pre>
     */
    public void dropSnapshots(quipu.v1.DropSnapshotsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.DropSnapshotsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDropSnapshotsMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service EventStore.
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public static final class EventStoreBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<EventStoreBlockingV2Stub> {
    private EventStoreBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected EventStoreBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new EventStoreBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Stores events in one or more streams, atomically, and answers once they are on disk.
     * </pre>
     */
    public quipu.v1.AppendResponse append(quipu.v1.AppendRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getAppendMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Carries many appends in one call. Each succeeds or fails on its own.
     * </pre>
     */
    public quipu.v1.AppendBatchResponse appendBatch(quipu.v1.AppendBatchRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getAppendBatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads events up to the head as it was when the call began. Sends at least one response.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, quipu.v1.ReadResponse>
        read(quipu.v1.ReadRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getReadMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads events and goes on as new ones come, at the pace of the reader, until it is cancelled.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, quipu.v1.SubscribeResponse>
        subscribe(quipu.v1.SubscribeRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getSubscribeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists streams in the byte order of their names, a page at a time.
     * </pre>
     */
    public quipu.v1.ListStreamsResponse listStreams(quipu.v1.ListStreamsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListStreamsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Keeps a stream's folded state for `ReadRequest.snapshot_kind`. Never conflicts with an append.
     * </pre>
     */
    public quipu.v1.SaveSnapshotResponse saveSnapshot(quipu.v1.SaveSnapshotRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSaveSnapshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes the snapshots of one kind. No event changes.
     * </pre>
     */
    public quipu.v1.DropSnapshotsResponse dropSnapshots(quipu.v1.DropSnapshotsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDropSnapshotsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service EventStore.
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public static final class EventStoreBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<EventStoreBlockingStub> {
    private EventStoreBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected EventStoreBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new EventStoreBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Stores events in one or more streams, atomically, and answers once they are on disk.
     * </pre>
     */
    public quipu.v1.AppendResponse append(quipu.v1.AppendRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getAppendMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Carries many appends in one call. Each succeeds or fails on its own.
     * </pre>
     */
    public quipu.v1.AppendBatchResponse appendBatch(quipu.v1.AppendBatchRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getAppendBatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads events up to the head as it was when the call began. Sends at least one response.
     * </pre>
     */
    public java.util.Iterator<quipu.v1.ReadResponse> read(
        quipu.v1.ReadRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getReadMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads events and goes on as new ones come, at the pace of the reader, until it is cancelled.
     * </pre>
     */
    public java.util.Iterator<quipu.v1.SubscribeResponse> subscribe(
        quipu.v1.SubscribeRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getSubscribeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists streams in the byte order of their names, a page at a time.
     * </pre>
     */
    public quipu.v1.ListStreamsResponse listStreams(quipu.v1.ListStreamsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListStreamsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Keeps a stream's folded state for `ReadRequest.snapshot_kind`. Never conflicts with an append.
     * </pre>
     */
    public quipu.v1.SaveSnapshotResponse saveSnapshot(quipu.v1.SaveSnapshotRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSaveSnapshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes the snapshots of one kind. No event changes.
     * </pre>
     */
    public quipu.v1.DropSnapshotsResponse dropSnapshots(quipu.v1.DropSnapshotsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDropSnapshotsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service EventStore.
   * <pre>
   * Writes and reads events. Every response fits gRPC's default limit of 4 MiB. Every error has a
   * `Failure` in its details.
   * </pre>
   */
  public static final class EventStoreFutureStub
      extends io.grpc.stub.AbstractFutureStub<EventStoreFutureStub> {
    private EventStoreFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected EventStoreFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new EventStoreFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Stores events in one or more streams, atomically, and answers once they are on disk.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.AppendResponse> append(
        quipu.v1.AppendRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getAppendMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Carries many appends in one call. Each succeeds or fails on its own.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.AppendBatchResponse> appendBatch(
        quipu.v1.AppendBatchRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getAppendBatchMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists streams in the byte order of their names, a page at a time.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.ListStreamsResponse> listStreams(
        quipu.v1.ListStreamsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListStreamsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Keeps a stream's folded state for `ReadRequest.snapshot_kind`. Never conflicts with an append.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.SaveSnapshotResponse> saveSnapshot(
        quipu.v1.SaveSnapshotRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSaveSnapshotMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Deletes the snapshots of one kind. No event changes.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.DropSnapshotsResponse> dropSnapshots(
        quipu.v1.DropSnapshotsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDropSnapshotsMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_APPEND = 0;
  private static final int METHODID_APPEND_BATCH = 1;
  private static final int METHODID_READ = 2;
  private static final int METHODID_SUBSCRIBE = 3;
  private static final int METHODID_LIST_STREAMS = 4;
  private static final int METHODID_SAVE_SNAPSHOT = 5;
  private static final int METHODID_DROP_SNAPSHOTS = 6;

  private static final class MethodHandlers<Req, Resp> implements
      io.grpc.stub.ServerCalls.UnaryMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ServerStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ClientStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.BidiStreamingMethod<Req, Resp> {
    private final AsyncService serviceImpl;
    private final int methodId;

    MethodHandlers(AsyncService serviceImpl, int methodId) {
      this.serviceImpl = serviceImpl;
      this.methodId = methodId;
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public void invoke(Req request, io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_APPEND:
          serviceImpl.append((quipu.v1.AppendRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.AppendResponse>) responseObserver);
          break;
        case METHODID_APPEND_BATCH:
          serviceImpl.appendBatch((quipu.v1.AppendBatchRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.AppendBatchResponse>) responseObserver);
          break;
        case METHODID_READ:
          serviceImpl.read((quipu.v1.ReadRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ReadResponse>) responseObserver);
          break;
        case METHODID_SUBSCRIBE:
          serviceImpl.subscribe((quipu.v1.SubscribeRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.SubscribeResponse>) responseObserver);
          break;
        case METHODID_LIST_STREAMS:
          serviceImpl.listStreams((quipu.v1.ListStreamsRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ListStreamsResponse>) responseObserver);
          break;
        case METHODID_SAVE_SNAPSHOT:
          serviceImpl.saveSnapshot((quipu.v1.SaveSnapshotRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.SaveSnapshotResponse>) responseObserver);
          break;
        case METHODID_DROP_SNAPSHOTS:
          serviceImpl.dropSnapshots((quipu.v1.DropSnapshotsRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.DropSnapshotsResponse>) responseObserver);
          break;
        default:
          throw new AssertionError();
      }
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public io.grpc.stub.StreamObserver<Req> invoke(
        io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getAppendMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.AppendRequest,
              quipu.v1.AppendResponse>(
                service, METHODID_APPEND)))
        .addMethod(
          getAppendBatchMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.AppendBatchRequest,
              quipu.v1.AppendBatchResponse>(
                service, METHODID_APPEND_BATCH)))
        .addMethod(
          getReadMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              quipu.v1.ReadRequest,
              quipu.v1.ReadResponse>(
                service, METHODID_READ)))
        .addMethod(
          getSubscribeMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              quipu.v1.SubscribeRequest,
              quipu.v1.SubscribeResponse>(
                service, METHODID_SUBSCRIBE)))
        .addMethod(
          getListStreamsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.ListStreamsRequest,
              quipu.v1.ListStreamsResponse>(
                service, METHODID_LIST_STREAMS)))
        .addMethod(
          getSaveSnapshotMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.SaveSnapshotRequest,
              quipu.v1.SaveSnapshotResponse>(
                service, METHODID_SAVE_SNAPSHOT)))
        .addMethod(
          getDropSnapshotsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.DropSnapshotsRequest,
              quipu.v1.DropSnapshotsResponse>(
                service, METHODID_DROP_SNAPSHOTS)))
        .build();
  }

  private static abstract class EventStoreBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    EventStoreBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return quipu.v1.EventStoreOuterClass.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("EventStore");
    }
  }

  private static final class EventStoreFileDescriptorSupplier
      extends EventStoreBaseDescriptorSupplier {
    EventStoreFileDescriptorSupplier() {}
  }

  private static final class EventStoreMethodDescriptorSupplier
      extends EventStoreBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    EventStoreMethodDescriptorSupplier(java.lang.String methodName) {
      this.methodName = methodName;
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.MethodDescriptor getMethodDescriptor() {
      return getServiceDescriptor().findMethodByName(methodName);
    }
  }

  private static volatile io.grpc.ServiceDescriptor serviceDescriptor;

  public static io.grpc.ServiceDescriptor getServiceDescriptor() {
    io.grpc.ServiceDescriptor result = serviceDescriptor;
    if (result == null) {
      synchronized (EventStoreGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new EventStoreFileDescriptorSupplier())
              .addMethod(getAppendMethod())
              .addMethod(getAppendBatchMethod())
              .addMethod(getReadMethod())
              .addMethod(getSubscribeMethod())
              .addMethod(getListStreamsMethod())
              .addMethod(getSaveSnapshotMethod())
              .addMethod(getDropSnapshotsMethod())
              .build();
        }
      }
    }
    return result;
  }
}
