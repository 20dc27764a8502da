package quipu

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"quipu/quipuv1"
)

// ErrClosed ends whatever is under way, or is started, once the client is closed.
var ErrClosed = errors.New("quipu: the client is closed")

// An Error is a refusal by the server, or a failure of gRPC itself.
type Error struct {
	// Failure is never nil, and has the Code and the Message. Its Reason is REASON_UNSPECIFIED if
	// gRPC itself failed, and from a newer server may be one that has no constant here.
	*quipuv1.Failure
}

func (e *Error) Error() string {
	return fmt.Sprintf("quipu: %s: %s", codes.Code(e.Code), e.Message)
}

// GRPCStatus makes [status.Code] work on the error.
func (e *Error) GRPCStatus() *status.Status {
	return status.New(codes.Code(e.Code), e.Message)
}

// A ConflictError says that a stream was not at the expected version. Read it, and decide again.
type ConflictError struct {
	Stream           string
	Expected, Actual uint64
	cause            *Error
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("quipu: the stream %q is at version %d, not %d", e.Stream, e.Actual, e.Expected)
}

func (e *ConflictError) Unwrap() error { return e.cause }

// An OutcomeUnknownError says that an append may or may not be stored. To find out, send it again
// under the same key.
type OutcomeUnknownError struct {
	IdempotencyKey string
	Err            error
}

func (e *OutcomeUnknownError) Error() string {
	return fmt.Sprintf("quipu: the outcome of the append with the key %q is unknown: %v",
		e.IdempotencyKey, e.Err)
}

func (e *OutcomeUnknownError) Unwrap() error { return e.Err }

// An UpcastError says that the server could not bring an event to its latest shape.
type UpcastError struct {
	// Event is at its stored version.
	Event *Event
}

func (e *UpcastError) Error() string {
	return fmt.Sprintf("quipu: the event at position %d could not be upcast: %s",
		e.Event.Position, e.Event.UpcastError)
}

// ReasonOf gives the server's reason for err, or REASON_UNSPECIFIED if it has none.
func ReasonOf(err error) quipuv1.Reason {
	return failureOf(err).GetReason()
}

func failureOf(err error) *quipuv1.Failure {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Failure
	}
	return nil
}

func errorOf(failure *quipuv1.Failure) error {
	err := &Error{failure}
	if failure.Reason == quipuv1.Reason_REASON_VERSION_CONFLICT {
		return &ConflictError{failure.Stream, failure.ExpectedVersion, failure.ActualVersion, err}
	}
	return err
}

// invalid is the refusal of a request that cannot even be sent.
func invalid(format string, values ...any) error {
	return &Error{&quipuv1.Failure{
		Reason:  quipuv1.Reason_REASON_INVALID,
		Code:    int32(codes.InvalidArgument),
		Message: fmt.Sprintf(format, values...),
	}}
}

// explain turns the error of a call that ran under ctx into one of this package or of the context.
func (c *Client) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	failed := status.Convert(err)
	for _, detail := range failed.Details() {
		if failure, ok := detail.(*quipuv1.Failure); ok {
			return errorOf(failure)
		}
	}
	if ended := c.ended(ctx); ended != nil {
		return ended
	}
	if failed.Code() == codes.DeadlineExceeded {
		// The server can see the deadline pass a moment before the context does.
		return context.DeadlineExceeded
	}
	return &Error{&quipuv1.Failure{Code: int32(failed.Code()), Message: failed.Message()}}
}
