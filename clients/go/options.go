package quipu

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// An Option changes how [Connect] sets a client up.
type Option func(*settings)

type settings struct {
	tls              *tls.Config
	token            string
	allowsClearToken bool
	retryTimeout     time.Duration
	logger           *slog.Logger
}

// WithTLS connects over TLS. Put your own CA in RootCAs, and a client certificate in Certificates.
// With nil, the system's CAs are trusted.
func WithTLS(config *tls.Config) Option {
	if config == nil {
		config = &tls.Config{}
	}
	return func(s *settings) { s.tls = config }
}

// WithToken sends a bearer token with every call. Beyond loopback it needs [WithTLS].
func WithToken(token string) Option {
	return func(s *settings) { s.token = strings.TrimSpace(strings.TrimPrefix(token, "\uFEFF")) }
}

// AllowClearToken lets the token go to any host without TLS, as where a mesh encrypts the traffic.
func AllowClearToken() Option {
	return func(s *settings) { s.allowsClearToken = true }
}

// WithRetryTimeout sets how long an append or a load is tried if its context has no deadline. The
// default is 30 seconds.
func WithRetryTimeout(timeout time.Duration) Option {
	return func(s *settings) { s.retryTimeout = timeout }
}

// WithLogger takes the errors that no call returns: a lost connection, a group's failed event, a
// snapshot that could not be used. The default is [slog.Default].
func WithLogger(logger *slog.Logger) Option {
	return func(s *settings) { s.logger = logger }
}

// Has gRPC bridge a short outage for the calls that are safe to repeat and have no loop here.
const serviceConfig = `{"methodConfig": [{
	"name": [
		{"service": "quipu.v1.Admin", "method": "Info"},
		{"service": "quipu.v1.EventStore", "method": "Read"},
		{"service": "quipu.v1.EventStore", "method": "ListStreams"},
		{"service": "quipu.v1.Groups", "method": "ListGroups"},
		{"service": "quipu.v1.Privacy"},
		{"service": "quipu.v1.Schemas", "method": "List"}],
	"retryPolicy": {"maxAttempts": 5, "retryableStatusCodes": ["UNAVAILABLE"],
		"initialBackoff": "0.2s", "maxBackoff": "1s", "backoffMultiplier": 2}}]}`

func (s *settings) dialOptions(address string) ([]grpc.DialOption, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("quipu: the address %q is not HOST:PORT", address)
	}
	isLoopback := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()

	transport := insecure.NewCredentials()
	if s.tls != nil {
		transport = credentials.NewTLS(s.tls)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultServiceConfig(serviceConfig),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{
			Time: 10 * time.Second, Timeout: 10 * time.Second,
		}),
		grpc.WithConnectParams(grpc.ConnectParams{
			MinConnectTimeout: 10 * time.Second,
			Backoff: backoff.Config{
				BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second,
			},
		}),
		// With fixed windows, gRPC does not follow each response with a ping to size them.
		grpc.WithStaticStreamWindowSize(4 << 20),
		grpc.WithStaticConnWindowSize(16 << 20),
	}
	if isLoopback {
		options = append(options, grpc.WithNoProxy())
	}
	switch {
	case s.token == "":
		return options, nil
	case strings.ContainsFunc(s.token, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, errors.New("quipu: the token has a character that is not printable ASCII")
	case s.tls == nil && !isLoopback && !s.allowsClearToken:
		return nil, fmt.Errorf("quipu: the token would go to %q in clear: use WithTLS or AllowClearToken", address)
	}
	return append(options, grpc.WithPerRPCCredentials(bearer(s.token))), nil
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity leaves the matter to dialOptions.
func (bearer) RequireTransportSecurity() bool { return false }
