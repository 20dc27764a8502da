package main

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	"quipu"
)

const maxBodyBytes = 64 << 10

type answer struct {
	Outcome string `json:"outcome"`
	Version uint64 `json:"version"`
	Error   string `json:"error,omitempty"`
}

func routes(store *quipu.Client) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /orders/{id}/place", command(store, place, placed))
	mux.Handle("POST /orders/{id}/pay", command(store, pay, paid))
	mux.Handle("POST /orders/{id}/cancel", command(store, cancel, cancelled))
	return mux
}

// command serves a decision that, if it is taken, leaves the order with the status `goal`.
func command[Body any](store *quipu.Client, decide func(status, Body) ([]*quipu.NewEvent, error), goal status) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body Body
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body)
		if !utf8.ValidString(r.PathValue("id")) {
			err = errors.New("the order's id is not UTF-8")
		}
		if err != nil && err != io.EOF {
			reply(w, http.StatusBadRequest, answer{Outcome: "invalid", Error: err.Error()})
			return
		}
		stream, id := "order-"+r.PathValue("id"), r.Header.Get("Idempotency-Key")
		if id != "" {
			// So that a payment under a cancellation's key does not pass for a repeat of it.
			id = stream + "/" + string(goal) + "/" + id
		}
		result, err := quipu.Execute(r.Context(), store, order, quipu.Command[status]{
			Stream: stream,
			ID:     id,
			Decide: func(now status) ([]*quipu.NewEvent, error) { return decide(now, body) },
		})
		code, said := http.StatusOK, answer{Outcome: string(goal)}
		if err != nil {
			code, said = explain(err)
		}
		said.Version = result.Version
		reply(w, code, said)
	}
}

func explain(err error) (int, answer) {
	if rejected, ok := errors.AsType[rejection](err); ok {
		switch rejected {
		case errUnknown:
			return http.StatusNotFound, answer{Outcome: rejected.Error()}
		case errIncomplete:
			return http.StatusBadRequest, answer{Outcome: "invalid", Error: rejected.Error()}
		}
		return http.StatusConflict, answer{Outcome: rejected.Error()}
	}
	if refused, ok := err.(*quipu.Error); ok {
		if code := codes.Code(refused.Code); code == codes.InvalidArgument || code == codes.FailedPrecondition {
			return http.StatusBadRequest, answer{Outcome: "invalid", Error: refused.Message}
		}
	}
	slog.Error("a command failed", "error", err)
	return http.StatusServiceUnavailable, answer{Outcome: "retry"}
}

func reply(w http.ResponseWriter, code int, said answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(said) // fails only if the caller has gone
}
