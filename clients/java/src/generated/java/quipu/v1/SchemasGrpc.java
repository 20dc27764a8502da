package quipu.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Keeps the rules that the server applies to events of a type. They are written as one JSON
 * document, which docs/schemas.md describes.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class SchemasGrpc {

  private SchemasGrpc() {}

  public static final java.lang.String SERVICE_NAME = "quipu.v1.Schemas";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<quipu.v1.ApplyRequest,
      quipu.v1.ApplyResponse> getApplyMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Apply",
      requestType = quipu.v1.ApplyRequest.class,
      responseType = quipu.v1.ApplyResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.ApplyRequest,
      quipu.v1.ApplyResponse> getApplyMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ApplyRequest, quipu.v1.ApplyResponse> getApplyMethod;
    if ((getApplyMethod = SchemasGrpc.getApplyMethod) == null) {
      synchronized (SchemasGrpc.class) {
        if ((getApplyMethod = SchemasGrpc.getApplyMethod) == null) {
          SchemasGrpc.getApplyMethod = getApplyMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ApplyRequest, quipu.v1.ApplyResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Apply"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ApplyRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ApplyResponse.getDefaultInstance()))
              .setSchemaDescriptor(new SchemasMethodDescriptorSupplier("Apply"))
              .build();
        }
      }
    }
    return getApplyMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ListRequest,
      quipu.v1.ListResponse> getListMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "List",
      requestType = quipu.v1.ListRequest.class,
      responseType = quipu.v1.ListResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.ListRequest,
      quipu.v1.ListResponse> getListMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ListRequest, quipu.v1.ListResponse> getListMethod;
    if ((getListMethod = SchemasGrpc.getListMethod) == null) {
      synchronized (SchemasGrpc.class) {
        if ((getListMethod = SchemasGrpc.getListMethod) == null) {
          SchemasGrpc.getListMethod = getListMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ListRequest, quipu.v1.ListResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "List"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ListResponse.getDefaultInstance()))
              .setSchemaDescriptor(new SchemasMethodDescriptorSupplier("List"))
              .build();
        }
      }
    }
    return getListMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static SchemasStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<SchemasStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<SchemasStub>() {
        @java.lang.Override
        public SchemasStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new SchemasStub(channel, callOptions);
        }
      };
    return SchemasStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static SchemasBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<SchemasBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<SchemasBlockingV2Stub>() {
        @java.lang.Override
        public SchemasBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new SchemasBlockingV2Stub(channel, callOptions);
        }
      };
    return SchemasBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static SchemasBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<SchemasBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<SchemasBlockingStub>() {
        @java.lang.Override
        public SchemasBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new SchemasBlockingStub(channel, callOptions);
        }
      };
    return SchemasBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static SchemasFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<SchemasFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<SchemasFutureStub>() {
        @java.lang.Override
        public SchemasFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new SchemasFutureStub(channel, callOptions);
        }
      };
    return SchemasFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Adds a document's rules to the store's, all or none, once they are checked against the stored
     * events. Appends go on meanwhile. It streams its progress, and last of all the result.
     * </pre>
     */
    default void apply(quipu.v1.ApplyRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ApplyResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getApplyMethod(), responseObserver);
    }

    /**
     * <pre>
     * Gives all of the store's rules.
     * </pre>
     */
    default void list(quipu.v1.ListRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service Schemas.
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public static abstract class SchemasImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return SchemasGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service Schemas.
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public static final class SchemasStub
      extends io.grpc.stub.AbstractAsyncStub<SchemasStub> {
    private SchemasStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected SchemasStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new SchemasStub(channel, callOptions);
    }

    /**
     * <pre>
     * Adds a document's rules to the store's, all or none, once they are checked against the stored
     * events. Appends go on meanwhile. It streams its progress, and last of all the result.
     * </pre>
     */
    public void apply(quipu.v1.ApplyRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ApplyResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getApplyMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Gives all of the store's rules.
     * </pre>
     */
    public void list(quipu.v1.ListRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ListResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service Schemas.
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public static final class SchemasBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<SchemasBlockingV2Stub> {
    private SchemasBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected SchemasBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new SchemasBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Adds a document's rules to the store's, all or none, once they are checked against the stored
     * events. Appends go on meanwhile. It streams its progress, and last of all the result.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, quipu.v1.ApplyResponse>
        apply(quipu.v1.ApplyRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getApplyMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Gives all of the store's rules.
     * </pre>
     */
    public quipu.v1.ListResponse list(quipu.v1.ListRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service Schemas.
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public static final class SchemasBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<SchemasBlockingStub> {
    private SchemasBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected SchemasBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new SchemasBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Adds a document's rules to the store's, all or none, once they are checked against the stored
     * events. Appends go on meanwhile. It streams its progress, and last of all the result.
     * </pre>
     */
    public java.util.Iterator<quipu.v1.ApplyResponse> apply(
        quipu.v1.ApplyRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getApplyMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Gives all of the store's rules.
     * </pre>
     */
    public quipu.v1.ListResponse list(quipu.v1.ListRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service Schemas.
   * <pre>
   * Keeps the rules that the server applies to events of a type. They are written as one JSON
   * document, which docs/schemas.md describes.
   * </pre>
   */
  public static final class SchemasFutureStub
      extends io.grpc.stub.AbstractFutureStub<SchemasFutureStub> {
    private SchemasFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected SchemasFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new SchemasFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Gives all of the store's rules.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.ListResponse> list(
        quipu.v1.ListRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_APPLY = 0;
  private static final int METHODID_LIST = 1;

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
        case METHODID_APPLY:
          serviceImpl.apply((quipu.v1.ApplyRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ApplyResponse>) responseObserver);
          break;
        case METHODID_LIST:
          serviceImpl.list((quipu.v1.ListRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ListResponse>) responseObserver);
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
          getApplyMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              quipu.v1.ApplyRequest,
              quipu.v1.ApplyResponse>(
                service, METHODID_APPLY)))
        .addMethod(
          getListMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.ListRequest,
              quipu.v1.ListResponse>(
                service, METHODID_LIST)))
        .build();
  }

  private static abstract class SchemasBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    SchemasBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return quipu.v1.SchemasOuterClass.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("Schemas");
    }
  }

  private static final class SchemasFileDescriptorSupplier
      extends SchemasBaseDescriptorSupplier {
    SchemasFileDescriptorSupplier() {}
  }

  private static final class SchemasMethodDescriptorSupplier
      extends SchemasBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    SchemasMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (SchemasGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new SchemasFileDescriptorSupplier())
              .addMethod(getApplyMethod())
              .addMethod(getListMethod())
              .build();
        }
      }
    }
    return result;
  }
}
