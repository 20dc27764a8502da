/* Snapshots: clients' folded states, kept outside the log. One is served only while it equals a
 * fold of the events as they would be read now. Nothing has to delete it when that ends: its key
 * goes with any of its subjects' keys, and its label shows if the log or an upcaster has changed,
 * or a subject of the stream was erased since its read. Any thread; these may block. */
#pragma once

#include "base/buffer.h"
#include "quipu/v1/snapshot.pb-c.h"
#include "store/store.h"

enum {
    SNAPSHOT_MAX_BYTES = 3 * 1024 * 1024
};

struct snapshot_wish {
    struct span stream;
    struct span kind;
    uint64_t to_position;
    bool withholds; /* the reader may not see personal values */
};

/* A zeroed one is none. The owner frees `data`. */
struct snapshot {
    uint64_t version;
    uint64_t position; /* of the event with that version */
    struct buffer data;
};

/* Fills the zeroed `snapshot` with the newest that fits, if any does. The caller holds a loan of
 * the keys from before this until its response is built. */
MUST_USE enum status snapshot_load(struct store *store, const struct snapshot_wish *wish,
                                   struct snapshot *snapshot, struct error *error);

MUST_USE enum status snapshot_save(struct store *store, const struct caller *caller,
                                   const Quipu__V1__SaveSnapshotRequest *request,
                                   struct arena *arena, Quipu__V1__SaveSnapshotResponse *response,
                                   struct error *error);

MUST_USE enum status snapshots_drop(struct store *store, const struct caller *caller,
                                    const Quipu__V1__DropSnapshotsRequest *request,
                                    Quipu__V1__DropSnapshotsResponse *response,
                                    struct error *error);

/* Refuses a stream that can have no snapshots, and blames the field "stream". */
MUST_USE enum status snapshot_check_stream(const char *stream, struct error *error);
