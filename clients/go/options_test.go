package quipu_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"quipu"
)

// selfSigned gives a certificate for 127.0.0.1, and a pool that trusts it.
func selfSigned(t *testing.T) ([]tls.Certificate, *x509.CertPool) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	parsed, err := x509.ParseCertificate(der)
	check(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(parsed)
	return []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, pool
}

func TestTheTokenGoesOverMutualTLSToATrustedServerOnly(t *testing.T) {
	serverCertificate, serverCA := selfSigned(t)
	clientCertificate, clientCA := selfSigned(t)
	tokens := make(chan []string, 10)
	server := &standIn{onAppend: func(ctx context.Context, _ []*quipu.AppendRequest) error {
		tokens <- metadata.ValueFromIncomingContext(ctx, "authorization")
		return nil
	}}
	address := server.serve(t, grpc.Creds(credentials.NewTLS(&tls.Config{
		Certificates: serverCertificate, ClientCAs: clientCA, ClientAuth: tls.RequireAndVerifyClientCert,
	})))
	trusting := func(roots *x509.CertPool) *quipu.Client {
		config := &tls.Config{RootCAs: roots, Certificates: clientCertificate}
		return connect(t, address, quipu.WithTLS(config), quipu.WithToken("\uFEFFsecret\r\n"))
	}

	_, err := trusting(serverCA).Append(t.Context(), "s", quipu.AnyVersion())
	check(t, err)
	if got := <-tokens; !slices.Equal(got, []string{"Bearer secret"}) {
		t.Errorf("the server got %q", got)
	}
	_, err = trusting(clientCA).DropSnapshots(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an untrusted server gave %v", err)
	}
}
