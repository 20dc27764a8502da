package quipu

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"google.golang.org/grpc"

	"quipu/quipuv1"
)

// DefaultAddress is where a server listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7420"

// A Client is a connection to a store. It is safe for concurrent use.
type Client struct {
	settings
	dial    func() (*grpc.ClientConn, error)
	conn    *grpc.ClientConn
	store   quipuv1.EventStoreClient
	batcher *batcher

	life    context.Context // ends with Close
	end     context.CancelFunc
	members sync.RWMutex // read-locked by each Consume, so that Close can wait for them
}

// Connect makes a client for the server at HOST:PORT. An empty address stands for QUIPU_SERVER, or
// else [DefaultAddress]. The connection is made at the first call, and again whenever it is lost.
func Connect(address string, options ...Option) (*Client, error) {
	address = cmp.Or(address, os.Getenv("QUIPU_SERVER"), DefaultAddress)
	c := &Client{settings: settings{retryTimeout: 30 * time.Second, logger: slog.Default()}}
	for _, option := range options {
		option(&c.settings)
	}
	dialOptions, err := c.dialOptions(address)
	if err != nil {
		return nil, err
	}
	c.dial = func() (*grpc.ClientConn, error) {
		return grpc.NewClient("passthrough:///"+address, dialOptions...)
	}
	if c.conn, err = c.dial(); err != nil {
		return nil, err
	}
	c.store = quipuv1.NewEventStoreClient(c.conn)
	c.batcher = newBatcher(c)
	c.life, c.end = context.WithCancel(context.Background())
	return c, nil
}

// Conn is the client's channel, for use with the generated stubs.
func (c *Client) Conn() grpc.ClientConnInterface { return c.conn }

// Close ends whatever is under way with [ErrClosed]. It gives members of groups five seconds to
// finish their events and leave. It does not wait for appends.
func (c *Client) Close() error {
	c.end()
	left := make(chan struct{})
	go func() {
		c.members.Lock()
		defer c.members.Unlock()
		close(left)
	}()
	select {
	case <-left:
	case <-time.After(leaveTimeout):
	}
	_ = c.conn.Close() // fails only if it is closed already
	return nil
}

// ended says why work under ctx must stop, if it must.
func (c *Client) ended(ctx context.Context) error {
	if c.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// untilClosed is ctx, but also ends when the client is closed.
func (c *Client) untilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// withDeadline is ctx, with the retry timeout if it has no deadline of its own.
func (c *Client) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.retryTimeout)
}
