#include "tests/fuzz/harness/fixture.h"

#include <semaphore.h>
#include <stdlib.h>

#include "base/message.h"
#include "store/append/appending.h"
#include "store/groups/shelf.h"
#include "store/privacy/erase.h"
#include "store/schema/registry.h"

static char SCHEMA[] =
    "{\"upcasters\": [{\"type\": \"Placed\", \"from\": 1, \"steps\": ["
    "  {\"op\": \"copy\", \"from\": \"/email\", \"path\": \"/contact\", \"optional\": true},"
    "  {\"op\": \"scale\", \"path\": \"/price\", \"digits\": 2, \"optional\": true}]}],"
    " \"personal\": ["
    "  {\"type\": \"Placed\", \"subject\": \"{/by}\", \"paths\": [\"/email\", \"/phones/*\"],"
    "   \"metadata_keys\": [\"ip\"]},"
    "  {\"type\": \"Placed\", \"schema_version\": 2, \"subject\": \"{/by}\","
    "   \"paths\": [\"/email\", \"/contact\", \"/phones/*\"], \"metadata_keys\": [\"ip\"]},"
    "  {\"type\": \"Scanned\", \"subject\": \"of-{stream}\"}]}";

static const struct row {
    char *stream, *type, *data;
    size_t copies;
} ROWS[] = {
    {"order-1", "Placed", "{\"by\":\"ann\",\"email\":\"a@x\",\"phones\":[1,22],\"price\":1.5}", 1},
    {"order-2", "Placed", "{\"by\":\"bob\",\"email\":\"b@x\",\"price\":\"2\"}", 2},
    {"order-1", "Paid", "{\"sum\":150}", 3},
    {"note-1", "Scanned", "\"a passport\"", 1},
    {"order-2", "Paid", "[]", 1},
    {"untagged-1", "Placed", "{\"by\":\"ann\",\"email\":\"c@x\"}", 3}, /* they share a box */
};

static struct store *store;

static void ignore_wake(void *context)
{
    (void)context;
}

static bool take_responses(struct feed *feed, struct buffer *responses)
{
    enum {
        MAX_ROUNDS = 1000
    };
    feed->wake = ignore_wake;
    struct buffer response = {0};
    bool is_taken;
    int rounds = 0;
    do {
        CHECK(++rounds < MAX_ROUNDS);
        response.size = 0;
        is_taken = !is_refused(feed->next(feed, &response, &error));
        buffer_add(responses, buffer_span(&response));
        feed->requests = (struct span){0};
    } while (is_taken && feed->state == FEED_MORE);
    buffer_free(&response);
    return is_taken;
}

static void *finish(struct feed *feed, bool is_taken, struct buffer *responses,
                    const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    void *merged = NULL;
    if (feed->close != NULL)
        feed->close(feed);
    if (is_taken)
        CHECK_OK(message_decode(type, buffer_span(responses), arena, &merged, &error));
    buffer_free(responses);
    return merged;
}

void *drain(struct feed *feed, const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    struct buffer responses = {0};
    return finish(feed, take_responses(feed, &responses), &responses, type, arena);
}

Quipu__V1__ConsumeResponse *consume(struct span requests, struct arena *arena)
{
    struct feed *feed = consume_feed(fixture_store(), &CALLER_TRUSTED);
    struct buffer responses = {0};
    bool is_taken = true;
    struct buffer inbox = {0};
    for (struct wire_field request; is_taken && wire_read_field(&requests, &request);) {
        inbox.size = 0;
        wire_add_bytes(&inbox, request.bytes);
        feed->requests = buffer_span(&inbox);
        is_taken = take_responses(feed, &responses);
    }
    buffer_free(&inbox);
    return finish(feed, is_taken, &responses, &quipu__v1__consume_response__descriptor, arena);
}

Quipu__V1__ReadResponse *load_stream(char *stream, char *kind, struct arena *arena)
{
    Quipu__V1__ReadRequest request = QUIPU__V1__READ_REQUEST__INIT;
    request.stream = stream;
    request.snapshot_kind = kind;
    return drain(read_feed(fixture_store(), &CALLER_TRUSTED, &request, arena),
                 &quipu__v1__read_response__descriptor, arena);
}

/* With a time and an id of its own, so that the log's hashes are the same in every process. */
static struct span encode_append(const struct row *row, Google__Protobuf__Timestamp *time,
                                 struct arena *arena)
{
    Quipu__V1__NewEvent__MetadataEntry address = QUIPU__V1__NEW_EVENT__METADATA_ENTRY__INIT;
    address.key = "ip";
    address.value = "192.0.2.1";
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = event.id = row->type;
    event.data = message_bytes(span_text(row->data));
    event.recorded_at = event.occurred_at = time;
    event.metadata = &(Quipu__V1__NewEvent__MetadataEntry *){&address};
    event.tags = (char *[]){"eu", row->stream};
    event.n_metadata = 1;
    event.n_tags = strcmp(row->stream, "untagged-1") == 0 ? 0 : 2;
    Quipu__V1__StreamAppend stream = QUIPU__V1__STREAM_APPEND__INIT;
    stream.stream = row->stream;
    stream.expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_ANY_VERSION;
    stream.any_version = true;
    stream.events = (Quipu__V1__NewEvent *[]){&event, &event, &event};
    stream.n_events = row->copies;
    Quipu__V1__AppendRequest request = QUIPU__V1__APPEND_REQUEST__INIT;
    request.streams = &(Quipu__V1__StreamAppend *){&stream};
    request.n_streams = 1;
    request.idempotency_key = row->data;
    return message_encode(&request, arena);
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static void append(struct span request, struct arena *arena)
{
    struct appending *appending;
    sem_t done;
    sem_init(&done, 0, 0);
    CHECK_OK(
        appending_start(store, &CALLER_TRUSTED, &request, 1, false, arena, &appending, &error));
    appending_submit(appending, post, &done);
    while (sem_wait(&done) != 0)
        continue;
    CHECK(appending_next(appending) == APPENDING_ANSWER && appending_failure(appending) == NULL);
    CHECK(appending_outcome(appending, 0).failure == NULL);
}

static void fill(struct arena *arena)
{
    Google__Protobuf__Timestamp time = instant_timestamp((struct instant){.seconds = 1000});
    Quipu__V1__Origin origin = QUIPU__V1__ORIGIN__INIT;
    origin.id = "own";
    origin.recorded_at = &time;

    Quipu__V1__ApplyRequest apply = QUIPU__V1__APPLY_REQUEST__INIT;
    apply.document = SCHEMA;
    apply.origin = &origin;
    CHECK(drain(schema_apply_feed(store, &apply, &CALLER_TRUSTED, arena),
                &quipu__v1__apply_response__descriptor, arena) != NULL);
    for (size_t i = 0; i < COUNT_OF(ROWS); i++, time.seconds += 10)
        append(encode_append(&ROWS[i], &time, arena), arena);

    Quipu__V1__EraseRequest erase = QUIPU__V1__ERASE_REQUEST__INIT;
    Quipu__V1__EraseResponse receipt = QUIPU__V1__ERASE_RESPONSE__INIT;
    erase.subject = "bob";
    erase.origin = &origin;
    CHECK_OK(erase_subject(store, &erase, &CALLER_TRUSTED, arena, &receipt, &error));
}

static void open_store(void)
{
    struct store_settings settings = {.folder = scratch_path("data"), .floor_bytes = 1};
    CHECK_OK(store_open(&settings, &store, &error));
}

static void close_store(void)
{
    store_close(store);
}

struct store *fixture_store(void)
{
    if (store == NULL) {
        struct arena arena = {0};
        open_store();
        CHECK(atexit(close_store) == 0);
        fill(&arena);
        arena_free(&arena);
    }
    return store;
}

void delete_groups(struct arena *arena)
{
    /* Deleted ranges slow every read of the groups until RocksDB flushes them, as a stop does. */
    enum {
        DELETIONS_PER_START = 64
    };
    static unsigned deletions;
    Quipu__V1__DeleteGroupRequest request = QUIPU__V1__DELETE_GROUP_REQUEST__INIT;
    for (;;) {
        CHECK_OK(shelf_next_group(log_db(store->log), "", arena, &request.group, &error));
        if (request.group == NULL)
            return;
        CHECK_OK(groups_delete(store, &request, &error));
        if (++deletions % DELETIONS_PER_START == 0) {
            close_store();
            open_store();
        }
    }
}
