package quipu.client;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** The options of connecting. Not thread-safe. */
public final class QuipuBuilder {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|\\[::1])(:\\d+)?");
  private static final Pattern TOKEN = Pattern.compile("[!-~]+");
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private String address =
      Optional.ofNullable(System.getenv("QUIPU_SERVER"))
          .filter(value -> !value.isBlank())
          .orElse("127.0.0.1:7420");
  private Duration timeout = Duration.ofSeconds(30);
  private TlsChannelCredentials.Builder tls;
  private String token;
  private boolean tokenInClear;

  QuipuBuilder() {}

  /** Sets HOST:PORT. The default is the variable QUIPU_SERVER, or else 127.0.0.1:7420. */
  public QuipuBuilder address(String address) {
    this.address = Objects.requireNonNull(address);
    return this;
  }

  /**
   * Sets how long an append or a load is retried, and how long a call with one response may take.
   * The default is 30 seconds.
   */
  public QuipuBuilder timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout must be positive");
    }
    this.timeout = timeout;
    return this;
  }

  /** Uses TLS, and trusts the JVM's certificate authorities. */
  public QuipuBuilder tls() {
    if (tls == null) {
      tls = TlsChannelCredentials.newBuilder();
    }
    return this;
  }

  /** Uses TLS, and trusts only the authorities in a PEM file. */
  public QuipuBuilder tls(Path authorities) throws IOException {
    tls().tls.trustManager(authorities.toFile());
    return this;
  }

  /** Uses TLS, and shows a certificate. Both files are PEM, and the key is in PKCS #8 form. */
  public QuipuBuilder clientCertificate(Path chain, Path key) throws IOException {
    tls().tls.keyManager(chain.toFile(), key.toFile());
    return this;
  }

  /** Sends a bearer token with every call. Blanks and line ends around it are dropped. */
  public QuipuBuilder token(String token) {
    if (!TOKEN.matcher(token.strip()).matches()) {
      throw new IllegalArgumentException("a token must be printable ASCII without spaces");
    }
    this.token = token.strip();
    return this;
  }

  /** Allows the token to go without TLS to an address that is not loopback. */
  public QuipuBuilder allowTokenInClear() {
    tokenInClear = true;
    return this;
  }

  /** Makes the client, which connects at its first call. */
  public Quipu connect() {
    String target = address.strip();
    boolean loopback = LOOPBACK.matcher(target).matches();
    if (token != null && tls == null && !loopback && !tokenInClear) {
      throw new IllegalStateException(
          "the token would go in clear to " + target + ": use tls() or allowTokenInClear()");
    }
    ChannelCredentials credentials =
        tls == null ? InsecureChannelCredentials.create() : tls.build();
    // The library's listeners only hand over to other threads, so they need no executor.
    ManagedChannelBuilder<?> channel =
        Grpc.newChannelBuilder(target, credentials)
            .directExecutor()
            .keepAliveTime(10, TimeUnit.SECONDS)
            .keepAliveTimeout(10, TimeUnit.SECONDS);
    if (loopback) {
      channel.proxyDetector(server -> null);
    }
    if (token != null) {
      var headers = new Metadata();
      headers.put(AUTHORIZATION, "Bearer " + token);
      channel.intercept(MetadataUtils.newAttachHeadersInterceptor(headers));
    }
    return new Quipu(new Connection(channel.build(), timeout));
  }
}
