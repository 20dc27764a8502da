package quipu.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Shares the events of a query among workers, and remembers which of them are done. Every event is
 * delivered at least once. Each stream is delivered in order, and is at one member at a time.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class GroupsGrpc {

  private GroupsGrpc() {}

  public static final java.lang.String SERVICE_NAME = "quipu.v1.Groups";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<quipu.v1.ConsumeRequest,
      quipu.v1.ConsumeResponse> getConsumeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Consume",
      requestType = quipu.v1.ConsumeRequest.class,
      responseType = quipu.v1.ConsumeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.ConsumeRequest,
      quipu.v1.ConsumeResponse> getConsumeMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ConsumeRequest, quipu.v1.ConsumeResponse> getConsumeMethod;
    if ((getConsumeMethod = GroupsGrpc.getConsumeMethod) == null) {
      synchronized (GroupsGrpc.class) {
        if ((getConsumeMethod = GroupsGrpc.getConsumeMethod) == null) {
          GroupsGrpc.getConsumeMethod = getConsumeMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ConsumeRequest, quipu.v1.ConsumeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Consume"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ConsumeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ConsumeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new GroupsMethodDescriptorSupplier("Consume"))
              .build();
        }
      }
    }
    return getConsumeMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ListGroupsRequest,
      quipu.v1.ListGroupsResponse> getListGroupsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListGroups",
      requestType = quipu.v1.ListGroupsRequest.class,
      responseType = quipu.v1.ListGroupsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.ListGroupsRequest,
      quipu.v1.ListGroupsResponse> getListGroupsMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ListGroupsRequest, quipu.v1.ListGroupsResponse> getListGroupsMethod;
    if ((getListGroupsMethod = GroupsGrpc.getListGroupsMethod) == null) {
      synchronized (GroupsGrpc.class) {
        if ((getListGroupsMethod = GroupsGrpc.getListGroupsMethod) == null) {
          GroupsGrpc.getListGroupsMethod = getListGroupsMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ListGroupsRequest, quipu.v1.ListGroupsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListGroups"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListGroupsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListGroupsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new GroupsMethodDescriptorSupplier("ListGroups"))
              .build();
        }
      }
    }
    return getListGroupsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ResetGroupRequest,
      quipu.v1.ResetGroupResponse> getResetGroupMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResetGroup",
      requestType = quipu.v1.ResetGroupRequest.class,
      responseType = quipu.v1.ResetGroupResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.ResetGroupRequest,
      quipu.v1.ResetGroupResponse> getResetGroupMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ResetGroupRequest, quipu.v1.ResetGroupResponse> getResetGroupMethod;
    if ((getResetGroupMethod = GroupsGrpc.getResetGroupMethod) == null) {
      synchronized (GroupsGrpc.class) {
        if ((getResetGroupMethod = GroupsGrpc.getResetGroupMethod) == null) {
          GroupsGrpc.getResetGroupMethod = getResetGroupMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ResetGroupRequest, quipu.v1.ResetGroupResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResetGroup"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ResetGroupRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ResetGroupResponse.getDefaultInstance()))
              .setSchemaDescriptor(new GroupsMethodDescriptorSupplier("ResetGroup"))
              .build();
        }
      }
    }
    return getResetGroupMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ReleaseParkedRequest,
      quipu.v1.ReleaseParkedResponse> getReleaseParkedMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ReleaseParked",
      requestType = quipu.v1.ReleaseParkedRequest.class,
      responseType = quipu.v1.ReleaseParkedResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.ReleaseParkedRequest,
      quipu.v1.ReleaseParkedResponse> getReleaseParkedMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ReleaseParkedRequest, quipu.v1.ReleaseParkedResponse> getReleaseParkedMethod;
    if ((getReleaseParkedMethod = GroupsGrpc.getReleaseParkedMethod) == null) {
      synchronized (GroupsGrpc.class) {
        if ((getReleaseParkedMethod = GroupsGrpc.getReleaseParkedMethod) == null) {
          GroupsGrpc.getReleaseParkedMethod = getReleaseParkedMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ReleaseParkedRequest, quipu.v1.ReleaseParkedResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ReleaseParked"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ReleaseParkedRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ReleaseParkedResponse.getDefaultInstance()))
              .setSchemaDescriptor(new GroupsMethodDescriptorSupplier("ReleaseParked"))
              .build();
        }
      }
    }
    return getReleaseParkedMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.DeleteGroupRequest,
      quipu.v1.DeleteGroupResponse> getDeleteGroupMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DeleteGroup",
      requestType = quipu.v1.DeleteGroupRequest.class,
      responseType = quipu.v1.DeleteGroupResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.DeleteGroupRequest,
      quipu.v1.DeleteGroupResponse> getDeleteGroupMethod() {
    io.grpc.MethodDescriptor<quipu.v1.DeleteGroupRequest, quipu.v1.DeleteGroupResponse> getDeleteGroupMethod;
    if ((getDeleteGroupMethod = GroupsGrpc.getDeleteGroupMethod) == null) {
      synchronized (GroupsGrpc.class) {
        if ((getDeleteGroupMethod = GroupsGrpc.getDeleteGroupMethod) == null) {
          GroupsGrpc.getDeleteGroupMethod = getDeleteGroupMethod =
              io.grpc.MethodDescriptor.<quipu.v1.DeleteGroupRequest, quipu.v1.DeleteGroupResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DeleteGroup"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.DeleteGroupRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.DeleteGroupResponse.getDefaultInstance()))
              .setSchemaDescriptor(new GroupsMethodDescriptorSupplier("DeleteGroup"))
              .build();
        }
      }
    }
    return getDeleteGroupMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static GroupsStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<GroupsStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<GroupsStub>() {
        @java.lang.Override
        public GroupsStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new GroupsStub(channel, callOptions);
        }
      };
    return GroupsStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static GroupsBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<GroupsBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<GroupsBlockingV2Stub>() {
        @java.lang.Override
        public GroupsBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new GroupsBlockingV2Stub(channel, callOptions);
        }
      };
    return GroupsBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static GroupsBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<GroupsBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<GroupsBlockingStub>() {
        @java.lang.Override
        public GroupsBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new GroupsBlockingStub(channel, callOptions);
        }
      };
    return GroupsBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static GroupsFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<GroupsFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<GroupsFutureStub>() {
        @java.lang.Override
        public GroupsFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new GroupsFutureStub(channel, callOptions);
        }
      };
    return GroupsFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Makes the caller a member until the call ends. The first request joins, and later ones answer
     * deliveries. To leave, close the sending side: the call ends with OK once every answer is on
     * disk. What a member leaves unanswered goes to the others at once.
     * </pre>
     */
    default io.grpc.stub.StreamObserver<quipu.v1.ConsumeRequest> consume(
        io.grpc.stub.StreamObserver<quipu.v1.ConsumeResponse> responseObserver) {
      return io.grpc.stub.ServerCalls.asyncUnimplementedStreamingCall(getConsumeMethod(), responseObserver);
    }

    /**
     * <pre>
     * Describes groups, one in each response, in the byte order of their names.
     * </pre>
     */
    default void listGroups(quipu.v1.ListGroupsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListGroupsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListGroupsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Moves a group to another start, and forgets its parked events. Its members' calls end with
     * REASON_GROUP_RESET.
     * </pre>
     */
    default void resetGroup(quipu.v1.ResetGroupRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ResetGroupResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResetGroupMethod(), responseObserver);
    }

    /**
     * <pre>
     * Retries or skips parked events, so that their streams go on.
     * </pre>
     */
    default void releaseParked(quipu.v1.ReleaseParkedRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ReleaseParkedResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReleaseParkedMethod(), responseObserver);
    }

    /**
     * <pre>
     * Forgets a group. Its members' calls end with REASON_NOT_FOUND.
     * </pre>
     */
    default void deleteGroup(quipu.v1.DeleteGroupRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.DeleteGroupResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDeleteGroupMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service Groups.
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public static abstract class GroupsImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return GroupsGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service Groups.
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public static final class GroupsStub
      extends io.grpc.stub.AbstractAsyncStub<GroupsStub> {
    private GroupsStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected GroupsStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new GroupsStub(channel, callOptions);
    }

    /**
     * <pre>
     * Makes the caller a member until the call ends. The first request joins, and later ones answer
     * deliveries. To leave, close the sending side: the call ends with OK once every answer is on
     * disk. What a member leaves unanswered goes to the others at once.
     * </pre>
     */
    public io.grpc.stub.StreamObserver<quipu.v1.ConsumeRequest> consume(
        io.grpc.stub.StreamObserver<quipu.v1.ConsumeResponse> responseObserver) {
      return io.grpc.stub.ClientCalls.asyncBidiStreamingCall(
          getChannel().newCall(getConsumeMethod(), getCallOptions()), responseObserver);
    }

    /**
     * <pre>
     * Describes groups, one in each response, in the byte order of their names.
     * </pre>
     */
    public void listGroups(quipu.v1.ListGroupsRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListGroupsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getListGroupsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Moves a group to another start, and forgets its parked events. Its members' calls end with
     * REASON_GROUP_RESET.
     * </pre>
     */
    public void resetGroup(quipu.v1.ResetGroupRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ResetGroupResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResetGroupMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Retries or skips parked events, so that their streams go on.
     * </pre>
     */
    public void releaseParked(quipu.v1.ReleaseParkedRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ReleaseParkedResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getReleaseParkedMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Forgets a group. Its members' calls end with REASON_NOT_FOUND.
     * </pre>
     */
    public void deleteGroup(quipu.v1.DeleteGroupRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.DeleteGroupResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDeleteGroupMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service Groups.
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public static final class GroupsBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<GroupsBlockingV2Stub> {
    private GroupsBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected GroupsBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new GroupsBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Makes the caller a member until the call ends. The first request joins, and later ones answer
     * deliveries. To leave, close the sending side: the call ends with OK once every answer is on
     * disk. What a member leaves unanswered goes to the others at once.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<quipu.v1.ConsumeRequest, quipu.v1.ConsumeResponse>
        consume() {
      return io.grpc.stub.ClientCalls.blockingBidiStreamingCall(
          getChannel(), getConsumeMethod(), getCallOptions());
    }

    /**
     * <pre>
     * Describes groups, one in each response, in the byte order of their names.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, quipu.v1.ListGroupsResponse>
        listGroups(quipu.v1.ListGroupsRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getListGroupsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Moves a group to another start, and forgets its parked events. Its members' calls end with
     * REASON_GROUP_RESET.
     * </pre>
     */
    public quipu.v1.ResetGroupResponse resetGroup(quipu.v1.ResetGroupRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResetGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Retries or skips parked events, so that their streams go on.
     * </pre>
     */
    public quipu.v1.ReleaseParkedResponse releaseParked(quipu.v1.ReleaseParkedRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getReleaseParkedMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Forgets a group. Its members' calls end with REASON_NOT_FOUND.
     * </pre>
     */
    public quipu.v1.DeleteGroupResponse deleteGroup(quipu.v1.DeleteGroupRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDeleteGroupMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service Groups.
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public static final class GroupsBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<GroupsBlockingStub> {
    private GroupsBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected GroupsBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new GroupsBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Describes groups, one in each response, in the byte order of their names.
     * </pre>
     */
    public java.util.Iterator<quipu.v1.ListGroupsResponse> listGroups(
        quipu.v1.ListGroupsRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getListGroupsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Moves a group to another start, and forgets its parked events. Its members' calls end with
     * REASON_GROUP_RESET.
     * </pre>
     */
    public quipu.v1.ResetGroupResponse resetGroup(quipu.v1.ResetGroupRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResetGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Retries or skips parked events, so that their streams go on.
     * </pre>
     */
    public quipu.v1.ReleaseParkedResponse releaseParked(quipu.v1.ReleaseParkedRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getReleaseParkedMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Forgets a group. Its members' calls end with REASON_NOT_FOUND.
     * </pre>
     */
    public quipu.v1.DeleteGroupResponse deleteGroup(quipu.v1.DeleteGroupRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDeleteGroupMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service Groups.
   * <pre>
   * Shares the events of a query among workers, and remembers which of them are done. Every event is
   * delivered at least once. Each stream is delivered in order, and is at one member at a time.
   * </pre>
   */
  public static final class GroupsFutureStub
      extends io.grpc.stub.AbstractFutureStub<GroupsFutureStub> {
    private GroupsFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected GroupsFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new GroupsFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Moves a group to another start, and forgets its parked events. Its members' calls end with
     * REASON_GROUP_RESET.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.ResetGroupResponse> resetGroup(
        quipu.v1.ResetGroupRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResetGroupMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Retries or skips parked events, so that their streams go on.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.ReleaseParkedResponse> releaseParked(
        quipu.v1.ReleaseParkedRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getReleaseParkedMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Forgets a group. Its members' calls end with REASON_NOT_FOUND.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.DeleteGroupResponse> deleteGroup(
        quipu.v1.DeleteGroupRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDeleteGroupMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_GROUPS = 0;
  private static final int METHODID_RESET_GROUP = 1;
  private static final int METHODID_RELEASE_PARKED = 2;
  private static final int METHODID_DELETE_GROUP = 3;
  private static final int METHODID_CONSUME = 4;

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
        case METHODID_LIST_GROUPS:
          serviceImpl.listGroups((quipu.v1.ListGroupsRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ListGroupsResponse>) responseObserver);
          break;
        case METHODID_RESET_GROUP:
          serviceImpl.resetGroup((quipu.v1.ResetGroupRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ResetGroupResponse>) responseObserver);
          break;
        case METHODID_RELEASE_PARKED:
          serviceImpl.releaseParked((quipu.v1.ReleaseParkedRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ReleaseParkedResponse>) responseObserver);
          break;
        case METHODID_DELETE_GROUP:
          serviceImpl.deleteGroup((quipu.v1.DeleteGroupRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.DeleteGroupResponse>) responseObserver);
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
        case METHODID_CONSUME:
          return (io.grpc.stub.StreamObserver<Req>) serviceImpl.consume(
              (io.grpc.stub.StreamObserver<quipu.v1.ConsumeResponse>) responseObserver);
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getConsumeMethod(),
          io.grpc.stub.ServerCalls.asyncBidiStreamingCall(
            new MethodHandlers<
              quipu.v1.ConsumeRequest,
              quipu.v1.ConsumeResponse>(
                service, METHODID_CONSUME)))
        .addMethod(
          getListGroupsMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              quipu.v1.ListGroupsRequest,
              quipu.v1.ListGroupsResponse>(
                service, METHODID_LIST_GROUPS)))
        .addMethod(
          getResetGroupMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.ResetGroupRequest,
              quipu.v1.ResetGroupResponse>(
                service, METHODID_RESET_GROUP)))
        .addMethod(
          getReleaseParkedMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.ReleaseParkedRequest,
              quipu.v1.ReleaseParkedResponse>(
                service, METHODID_RELEASE_PARKED)))
        .addMethod(
          getDeleteGroupMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.DeleteGroupRequest,
              quipu.v1.DeleteGroupResponse>(
                service, METHODID_DELETE_GROUP)))
        .build();
  }

  private static abstract class GroupsBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    GroupsBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return quipu.v1.GroupsOuterClass.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("Groups");
    }
  }

  private static final class GroupsFileDescriptorSupplier
      extends GroupsBaseDescriptorSupplier {
    GroupsFileDescriptorSupplier() {}
  }

  private static final class GroupsMethodDescriptorSupplier
      extends GroupsBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    GroupsMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (GroupsGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new GroupsFileDescriptorSupplier())
              .addMethod(getConsumeMethod())
              .addMethod(getListGroupsMethod())
              .addMethod(getResetGroupMethod())
              .addMethod(getReleaseParkedMethod())
              .addMethod(getDeleteGroupMethod())
              .build();
        }
      }
    }
    return result;
  }
}
