package quipu.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Answers a person's requests about their data.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class PrivacyGrpc {

  private PrivacyGrpc() {}

  public static final java.lang.String SERVICE_NAME = "quipu.v1.Privacy";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<quipu.v1.EraseRequest,
      quipu.v1.EraseResponse> getEraseMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Erase",
      requestType = quipu.v1.EraseRequest.class,
      responseType = quipu.v1.EraseResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<quipu.v1.EraseRequest,
      quipu.v1.EraseResponse> getEraseMethod() {
    io.grpc.MethodDescriptor<quipu.v1.EraseRequest, quipu.v1.EraseResponse> getEraseMethod;
    if ((getEraseMethod = PrivacyGrpc.getEraseMethod) == null) {
      synchronized (PrivacyGrpc.class) {
        if ((getEraseMethod = PrivacyGrpc.getEraseMethod) == null) {
          PrivacyGrpc.getEraseMethod = getEraseMethod =
              io.grpc.MethodDescriptor.<quipu.v1.EraseRequest, quipu.v1.EraseResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Erase"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.EraseRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.EraseResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PrivacyMethodDescriptorSupplier("Erase"))
              .build();
        }
      }
    }
    return getEraseMethod;
  }

  private static volatile io.grpc.MethodDescriptor<quipu.v1.ExportSubjectRequest,
      quipu.v1.ExportSubjectResponse> getExportSubjectMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ExportSubject",
      requestType = quipu.v1.ExportSubjectRequest.class,
      responseType = quipu.v1.ExportSubjectResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<quipu.v1.ExportSubjectRequest,
      quipu.v1.ExportSubjectResponse> getExportSubjectMethod() {
    io.grpc.MethodDescriptor<quipu.v1.ExportSubjectRequest, quipu.v1.ExportSubjectResponse> getExportSubjectMethod;
    if ((getExportSubjectMethod = PrivacyGrpc.getExportSubjectMethod) == null) {
      synchronized (PrivacyGrpc.class) {
        if ((getExportSubjectMethod = PrivacyGrpc.getExportSubjectMethod) == null) {
          PrivacyGrpc.getExportSubjectMethod = getExportSubjectMethod =
              io.grpc.MethodDescriptor.<quipu.v1.ExportSubjectRequest, quipu.v1.ExportSubjectResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ExportSubject"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ExportSubjectRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  quipu.v1.ExportSubjectResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PrivacyMethodDescriptorSupplier("ExportSubject"))
              .build();
        }
      }
    }
    return getExportSubjectMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static PrivacyStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PrivacyStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PrivacyStub>() {
        @java.lang.Override
        public PrivacyStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PrivacyStub(channel, callOptions);
        }
      };
    return PrivacyStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static PrivacyBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PrivacyBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PrivacyBlockingV2Stub>() {
        @java.lang.Override
        public PrivacyBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PrivacyBlockingV2Stub(channel, callOptions);
        }
      };
    return PrivacyBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static PrivacyBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PrivacyBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PrivacyBlockingStub>() {
        @java.lang.Override
        public PrivacyBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PrivacyBlockingStub(channel, callOptions);
        }
      };
    return PrivacyBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static PrivacyFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PrivacyFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PrivacyFutureStub>() {
        @java.lang.Override
        public PrivacyFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PrivacyFutureStub(channel, callOptions);
        }
      };
    return PrivacyFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Destroys a subject's key, for good. Once it answers, no response that the server builds has
     * their sealed values, and new ones are refused. It is safe to repeat.
     * </pre>
     */
    default void erase(quipu.v1.EraseRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.EraseResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getEraseMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reads every event that has values sealed for a subject, with other subjects' values withheld.
     * It first records the subject and the caller in the store's own stream of exports.
     * </pre>
     */
    default void exportSubject(quipu.v1.ExportSubjectRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ExportSubjectResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getExportSubjectMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service Privacy.
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public static abstract class PrivacyImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return PrivacyGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service Privacy.
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public static final class PrivacyStub
      extends io.grpc.stub.AbstractAsyncStub<PrivacyStub> {
    private PrivacyStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PrivacyStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PrivacyStub(channel, callOptions);
    }

    /**
     * <pre>
     * Destroys a subject's key, for good. Once it answers, no response that the server builds has
     * their sealed values, and new ones are refused. It is safe to repeat.
     * </pre>
     */
    public void erase(quipu.v1.EraseRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.EraseResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getEraseMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reads every event that has values sealed for a subject, with other subjects' values withheld.
     * It first records the subject and the caller in the store's own stream of exports.
     * </pre>
     */
    public void exportSubject(quipu.v1.ExportSubjectRequest request,
        io.grpc.stub.StreamObserver<quipu.v1.ExportSubjectResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getExportSubjectMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service Privacy.
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public static final class PrivacyBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<PrivacyBlockingV2Stub> {
    private PrivacyBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PrivacyBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PrivacyBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Destroys a subject's key, for good. Once it answers, no response that the server builds has
     * their sealed values, and new ones are refused. It is safe to repeat.
     * </pre>
     */
    public quipu.v1.EraseResponse erase(quipu.v1.EraseRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getEraseMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads every event that has values sealed for a subject, with other subjects' values withheld.
     * It first records the subject and the caller in the store's own stream of exports.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, quipu.v1.ExportSubjectResponse>
        exportSubject(quipu.v1.ExportSubjectRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getExportSubjectMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service Privacy.
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public static final class PrivacyBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<PrivacyBlockingStub> {
    private PrivacyBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PrivacyBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PrivacyBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Destroys a subject's key, for good. Once it answers, no response that the server builds has
     * their sealed values, and new ones are refused. It is safe to repeat.
     * </pre>
     */
    public quipu.v1.EraseResponse erase(quipu.v1.EraseRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getEraseMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads every event that has values sealed for a subject, with other subjects' values withheld.
     * It first records the subject and the caller in the store's own stream of exports.
     * </pre>
     */
    public java.util.Iterator<quipu.v1.ExportSubjectResponse> exportSubject(
        quipu.v1.ExportSubjectRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getExportSubjectMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service Privacy.
   * <pre>
   * Answers a person's requests about their data.
   * </pre>
   */
  public static final class PrivacyFutureStub
      extends io.grpc.stub.AbstractFutureStub<PrivacyFutureStub> {
    private PrivacyFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PrivacyFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PrivacyFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Destroys a subject's key, for good. Once it answers, no response that the server builds has
     * their sealed values, and new ones are refused. It is safe to repeat.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<quipu.v1.EraseResponse> erase(
        quipu.v1.EraseRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getEraseMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_ERASE = 0;
  private static final int METHODID_EXPORT_SUBJECT = 1;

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
        case METHODID_ERASE:
          serviceImpl.erase((quipu.v1.EraseRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.EraseResponse>) responseObserver);
          break;
        case METHODID_EXPORT_SUBJECT:
          serviceImpl.exportSubject((quipu.v1.ExportSubjectRequest) request,
              (io.grpc.stub.StreamObserver<quipu.v1.ExportSubjectResponse>) responseObserver);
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
          getEraseMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              quipu.v1.EraseRequest,
              quipu.v1.EraseResponse>(
                service, METHODID_ERASE)))
        .addMethod(
          getExportSubjectMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              quipu.v1.ExportSubjectRequest,
              quipu.v1.ExportSubjectResponse>(
                service, METHODID_EXPORT_SUBJECT)))
        .build();
  }

  private static abstract class PrivacyBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    PrivacyBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return quipu.v1.PrivacyOuterClass.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("Privacy");
    }
  }

  private static final class PrivacyFileDescriptorSupplier
      extends PrivacyBaseDescriptorSupplier {
    PrivacyFileDescriptorSupplier() {}
  }

  private static final class PrivacyMethodDescriptorSupplier
      extends PrivacyBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    PrivacyMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (PrivacyGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new PrivacyFileDescriptorSupplier())
              .addMethod(getEraseMethod())
              .addMethod(getExportSubjectMethod())
              .build();
        }
      }
    }
    return result;
  }
}
