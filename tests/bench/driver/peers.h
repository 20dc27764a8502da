/* The library that tests/bench/peers builds: UmaDB's and Tephra's own clients, which are in Rust,
 * and tonic's stubs for Quipu. Each function copies what it is given. One thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct peer_event {
    const char *type;
    const char *tag;
    const uint8_t *data;
    size_t size;
};

struct peer_stream_end {
    uint64_t position;
    uint64_t version;
};

struct peer_finished {
    void *operation;
    uint64_t position; /* the last of an append */
};

typedef void peer_receive_fn(void *operation, uint64_t position, const uint8_t *data, size_t size);

/* `name` is "umadb", "tephra" or "tonic". The client lasts for good. */
typedef void *peer_open_fn(const char *name, const char *address);

/* Unless `end` is NULL, the stream that the first event's tag names must end there. */
typedef void peer_append_fn(void *client, void *operation, const struct peer_event *events,
                            size_t count, const struct peer_stream_end *end);

/* With NULL for a tag, reads all events. */
typedef void peer_read_fn(void *client, void *operation, const char *tag, peer_receive_fn *receive);

/* Works until any operation is complete. */
typedef struct peer_finished peer_finish_fn(void *client);
