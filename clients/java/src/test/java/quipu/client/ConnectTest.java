package quipu.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.TlsServerCredentials;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import quipu.v1.AdminGrpc;
import quipu.v1.InfoRequest;
import quipu.v1.InfoResponse;
import quipu.v1.SubscribeRequest;

@Timeout(120)
class ConnectTest {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  @TempDir static Path folder;

  private static final class Admin extends AdminGrpc.AdminImplBase {
    @Override
    public void info(InfoRequest request, StreamObserver<InfoResponse> out) {
      StandIn.answer(out, InfoResponse.newBuilder().setHead(7).build());
    }
  }

  @BeforeAll
  static void makeCertificates() throws Exception {
    for (String name : List.of("server", "client")) {
      String command =
          "openssl req -x509 -newkey rsa:2048 -nodes -addext subjectAltName=IP:127.0.0.1"
              + " -subj /CN=NAME -keyout NAME.key -out NAME.pem";
      var openssl = new ProcessBuilder(command.replace("NAME", name).split(" "));
      assertEquals(0, openssl.directory(folder.toFile()).start().waitFor());
    }
  }

  private static StandIn tlsServer() throws IOException {
    return new StandIn(
        new Admin(),
        TlsServerCredentials.newBuilder()
            .keyManager(
                folder.resolve("server.pem").toFile(), folder.resolve("server.key").toFile())
            .trustManager(folder.resolve("client.pem").toFile())
            .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
            .build());
  }

  private static QuipuBuilder certified(StandIn server) throws IOException {
    return server
        .client()
        .clientCertificate(folder.resolve("client.pem"), folder.resolve("client.key"))
        .token("secret\r\n");
  }

  @Test
  void tlsCarriesTheCertificateAndTheToken() throws IOException {
    try (var server = tlsServer();
        var quipu = certified(server).tls(folder.resolve("server.pem")).connect()) {
      assertEquals(7, quipu.info().getHead());
      assertEquals("Bearer secret", server.lastHeaders.get(AUTHORIZATION));
    }
  }

  @Test
  void anUntrustedServerIsALastingErrorAndGetsNoToken() throws IOException {
    try (var server = tlsServer();
        var quipu = certified(server).tls(folder.resolve("client.pem")).connect();
        var subscription = quipu.subscribe(SubscribeRequest.getDefaultInstance())) {
      assertThrows(QuipuException.class, subscription.iterator()::next);
      var error = assertThrows(QuipuException.class, () -> quipu.append("s", Expected.any()));
      assertEquals(Status.Code.UNAVAILABLE, error.code());
      assertNull(server.lastHeaders);
    }
  }

  @Test
  void aTokenGoesInClearOnlyToLoopbackOrWhenAllowed() throws IOException {
    try (var server = new StandIn(new Admin());
        var quipu = server.client().token("secret").connect()) {
      quipu.info();
      assertEquals("Bearer secret", server.lastHeaders.get(AUTHORIZATION));

      // The same server, by an address that is not a loopback one. No call is made.
      QuipuBuilder other = Quipu.builder().address("0.0.0.0:" + server.port()).token("secret");
      assertThrows(IllegalStateException.class, other::connect);
      other.allowTokenInClear().connect().close();
    }
  }
}
