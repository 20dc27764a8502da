/* What the driver needs of a system under test. It is called from one thread, and any failure
 * ends the process with its cause: a run with an error in it has no figure. */
#pragma once

#include "tests/bench/driver/events.h"

enum action {
    ACTION_APPEND, /* one append, answered once it is synced */
    ACTION_FILL,   /* many appends, by the system's bulk path */
    ACTION_LOAD,   /* read one stream */
    ACTION_RESUME, /* read one stream from its snapshot of the kind "bench" */
    ACTION_REPLAY, /* read the whole store, in its global order */
    ACTION_ERASE,  /* erase one subject */
    ACTION_FOLLOW  /* see fan.h */
};

struct load {
    enum action action;
    size_t in_flight;
    uint64_t streams;
    uint64_t events; /* of each append, or that each read must get, or each erasure reach */
    uint64_t first_stream;
    uint64_t subjects; /* that the events are about; with 0, each payload keeps its own customer */
    uint64_t first_subject;
    bool is_upcast; /* every event that is read must have grown */
    bool is_random; /* streams are picked at random, and not in turn */
    bool is_tagged; /* conditions and loads go by a tag that is the stream's name */
};

/* A stream to load, or to give the events that follow `version`, if it is still at that. */
struct target {
    uint64_t stream;
    char name[STREAM_NAME_BYTES];
    uint64_t version;
    uint64_t position;                /* of its last event that this load has appended, or 0 */
    char subject[SUBJECT_NAME_BYTES]; /* of those events, or to erase; may be empty */
};

struct operation {
    size_t slot; /* below `in_flight`; a slot has one operation at a time */
    struct target *targets;
    size_t target_count;
    uint64_t events; /* that the system has reported as stored, or delivered */
    uint64_t last_position;
    bool is_upcast;
};

struct system {
    const char *name;
    /* Returns a client with a slot for each operation in flight. `load` outlives it. */
    void *(*open)(const char *address, const struct load *load);
    /* Sends `operation`, which is borrowed until `finish` returns it. */
    void (*start)(void *client, struct operation *operation);
    /* Waits until any operation is complete. */
    struct operation *(*finish)(void *client);
    void (*close)(void *client);
};

extern const struct system system_stubs;
extern const struct system system_pipeline;
extern const struct system system_tonic;
extern const struct system system_eraser;
extern const struct system system_subscriber;
extern const struct system system_group;
extern const struct system system_postgres;
extern const struct system system_umadb;
extern const struct system system_tephra;

/* Checks and counts an event that a read has decoded. */
void operation_receive(struct operation *operation, uint64_t position, struct span data);
