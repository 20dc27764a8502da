/* The first byte chooses a method, and the rest is protobuf fields: its request, and then perhaps
 * those that a group's member sends before it. The store must refuse each with a message, or give
 * an answer that fits. Appends go as far as the entries that would be stored, which must read back
 * as they were sent. Nothing changes the log. */
#include "base/message.h"
#include "base/text.h"
#include "store/append/prepare.h"
#include "store/privacy/erase.h"
#include "store/privacy/exports.h"
#include "store/privacy/unseal.h"
#include "store/read/render.h"
#include "store/schema/registry.h"
#include "store/snapshots/snapshots.h"
#include "tests/fuzz/harness/fixture.h"

#define TYPE(name) (&quipu__v1__##name##__descriptor)

static struct store *store;

/* Appends */

static struct entry entry_of(struct span stream, uint64_t position, const struct draft *draft,
                             struct arena *arena)
{
    struct buffer stored = {0};
    entry_write(&stored,
                &(struct entry_parts){stream, position, position, draft->recorded_at, draft->body,
                                      draft->data, .sealed = draft->sealed, position});
    struct span rest = arena_copy(arena, buffer_span(&stored));
    buffer_free(&stored);
    struct entry entry;
    CHECK(entry_read(&rest, &entry) && rest.size == 0);
    return entry;
}

static Quipu__V1__Event *decode_event(struct span bytes, struct arena *arena)
{
    void *event;
    CHECK_OK(message_decode(TYPE(event), bytes, arena, &event, &error));
    return event;
}

static Quipu__V1__Event *read_back(const struct entry *entry, struct unsealer *unsealer,
                                   struct arena *arena)
{
    const struct opened *opened = NULL;
    if (entry->sealed.size > 0)
        CHECK_OK(unsealer_open(unsealer, entry, &opened, &error));
    struct buffer rendered = {0};
    render_event(entry, opened, NULL, &rendered);
    Quipu__V1__Event *event = decode_event(buffer_span(&rendered), arena);
    buffer_free(&rendered);
    return event;
}

static void check_payload(const Quipu__V1__Event *event)
{
    CHECK(!text_is_json_media_type(span_text(event->content_type)) ||
          (event->data.len == 0 && event->n_erased + event->n_withheld > 0) ||
          json_check(message_span(event->data), JSON_MAX_DEPTH, NULL));
}

static void check_same(const Quipu__V1__NewEvent *sent, const Quipu__V1__Event *got)
{
    CHECK(strcmp(sent->type, got->type) == 0);
    CHECK(sent->id[0] == '\0' || strcmp(sent->id, got->id) == 0);
    CHECK(span_equals(message_span(sent->data), message_span(got->data)));
    CHECK(sent->n_tags == got->n_tags && sent->n_metadata == got->n_metadata);
    for (size_t i = 0; i < sent->n_tags; i++)
        CHECK(strcmp(sent->tags[i], got->tags[i]) == 0);
    for (size_t i = 0; i < sent->n_metadata; i++)
        CHECK(strcmp(sent->metadata[i]->key, got->metadata[i]->key) == 0 &&
              strcmp(sent->metadata[i]->value, got->metadata[i]->value) == 0);
}

static bool expect_null(void *context, size_t which, enum pointer_outcome outcome,
                        struct span value)
{
    (void)context, (void)which;
    CHECK(outcome != POINTER_FOUND || json_kind(value) == JSON_NULL);
    return true;
}

static void check_blank(const Quipu__V1__Personal *mark, const Quipu__V1__Event *got,
                        struct arena *arena)
{
    CHECK(mark->n_paths + mark->n_metadata_keys > 0 || got->data.len == 0);
    for (size_t i = 0; i < mark->n_paths && got->data.len > 0; i++) {
        struct pointer path;
        CHECK_OK(pointer_parse(span_text(mark->paths[i]), arena, &path, &error));
        pointer_find(json_trim(message_span(got->data)), &(const struct pointer *){&path}, 1,
                     expect_null, NULL);
    }
    for (size_t i = 0; i < mark->n_metadata_keys; i++)
        for (size_t j = 0; j < got->n_metadata; j++)
            CHECK(strcmp(mark->metadata_keys[i], got->metadata[j]->key) != 0 ||
                  got->metadata[j]->value[0] == '\0');
}

static void check_stream(const Quipu__V1__StreamAppend *request, const struct stream_append *stream,
                         struct arena *arena)
{
    struct unsealer *showing = unsealer_new(store->log, store->keys, (struct audience){0});
    struct unsealer *withholding =
        unsealer_new(store->log, store->keys, (struct audience){.withhold = true});
    for (size_t i = 0; i < stream->draft_count; i++) {
        const Quipu__V1__NewEvent *sent = request->events[i];
        struct entry entry = entry_of(stream->name, i + 1, &stream->drafts[i], arena);
        check_same(sent, read_back(&entry, showing, arena));
        const Quipu__V1__Event *withheld = read_back(&entry, withholding, arena);
        check_payload(withheld);
        for (size_t j = 0; j < sent->n_personal; j++) {
            check_blank(sent->personal[j], withheld, arena);
            check_blank(sent->personal[j], decode_event(entry.event, arena), arena);
        }
    }
    unsealer_free(showing);
    unsealer_free(withholding);
}

static void try_append(void *message, struct arena *arena)
{
    const Quipu__V1__AppendRequest *request = message;
    struct preparer preparer = preparer_start(store, &CALLER_TRUSTED, arena);
    struct append append;
    if (!is_refused(prepare_append(&preparer, request, &append, &error)) &&
        !is_refused(prepare_seal(&preparer, &append, &error)))
        for (size_t i = 0; i < append.stream_count; i++)
            check_stream(request->streams[i], &append.streams[i], arena);
    preparer_end(&preparer);
}

/* Reads */

static bool has_text(char *const *texts, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

static bool item_matches(const Quipu__V1__QueryItem *item, const Quipu__V1__Event *event)
{
    for (size_t i = 0; i < item->n_tags; i++)
        if (!has_text(event->tags, event->n_tags, item->tags[i]))
            return false;
    return (item->stream[0] == '\0' || strcmp(item->stream, event->stream) == 0) &&
           (item->category[0] == '\0' ||
            span_is(stream_category(span_text(event->stream)), item->category)) &&
           (item->n_types == 0 || has_text(item->types, item->n_types, event->type));
}

static void check_selected(const char *stream, const Quipu__V1__Query *query, bool withholds,
                           const Quipu__V1__Event *event)
{
    bool matches = query == NULL || query->n_items == 0;
    for (size_t i = 0; !matches && i < query->n_items; i++)
        matches = item_matches(query->items[i], event);
    CHECK(matches && (stream[0] == '\0' || strcmp(stream, event->stream) == 0));
    CHECK(!withholds || event->n_personal == 0);
    check_payload(event);
}

static void try_read(void *message, struct arena *arena)
{
    const Quipu__V1__ReadRequest *request = message;
    const Quipu__V1__ReadResponse *got =
        drain(read_feed(store, &CALLER_TRUSTED, request, arena), TYPE(read_response), arena);
    for (size_t i = 0; got != NULL && i < got->n_events; i++) {
        const Quipu__V1__Event *event = got->events[i];
        check_selected(request->stream, request->query, request->withhold_personal, event);
        CHECK(request->limit == 0 || i < request->limit);
        CHECK(event->position > request->after_position && event->version > request->after_version);
        CHECK(request->has_to_position_case == 0 || event->position <= request->to_position);
        CHECK(request->has_to_version_case == 0 || event->version <= request->to_version);
        CHECK(i == 0 || (request->backwards ? event->position < got->events[i - 1]->position
                                            : event->position > got->events[i - 1]->position));
    }
}

static void try_subscribe(void *message, struct arena *arena)
{
    const Quipu__V1__SubscribeRequest *request = message;
    const Quipu__V1__SubscribeResponse *got = drain(
        subscribe_feed(store, &CALLER_TRUSTED, request, arena), TYPE(subscribe_response), arena);
    uint64_t last = request->after_position;
    for (size_t i = 0; got != NULL && i < got->n_events; last = got->events[i++]->position) {
        check_selected(request->stream, request->query, request->withhold_personal, got->events[i]);
        CHECK(got->events[i]->position > last && !request->from_now);
    }
}

static void try_list_streams(void *message, struct arena *arena)
{
    const Quipu__V1__ListStreamsRequest *request = message;
    Quipu__V1__ListStreamsResponse got = QUIPU__V1__LIST_STREAMS_RESPONSE__INIT;
    if (is_refused(list_streams(store, &CALLER_TRUSTED, request, arena, &got, &error)))
        return;
    const char *last = request->after;
    for (size_t i = 0; i < got.n_streams; last = got.streams[i++]->stream)
        CHECK(strcmp(last, got.streams[i]->stream) < 0 &&
              span_starts_with(span_text(got.streams[i]->stream), span_text(request->prefix)));
}

/* In place of the store's own, which would add to the log. */
enum status exports_record(struct store *exporter, const struct caller *caller, struct span subject,
                           struct arena *arena, struct error *failure)
{
    (void)exporter, (void)caller, (void)subject, (void)arena, (void)failure;
    return STATUS_OK;
}

static void try_export_subject(void *message, struct arena *arena)
{
    const Quipu__V1__ExportSubjectRequest *request = message;
    const Quipu__V1__ExportSubjectResponse *got = drain(
        subject_feed(store, &CALLER_TRUSTED, request, arena), TYPE(export_subject_response), arena);
    for (size_t i = 0; got != NULL && i < got->n_events; i++)
        for (size_t j = 0; j < got->events[i]->n_personal; j++)
            CHECK(strcmp(got->events[i]->personal[j]->subject, request->subject) == 0);
}

/* The rest */

static void try_erase(void *message, struct arena *arena)
{
    Quipu__V1__EraseRequest *request = message;
    Quipu__V1__EraseResponse got = QUIPU__V1__ERASE_RESPONSE__INIT;
    request->dry_run = true;
    if (!is_refused(erase_subject(store, request, &CALLER_TRUSTED, arena, &got, &error)))
        CHECK(got.already_erased == (strcmp(request->subject, "bob") == 0));
}

static void try_apply(void *message, struct arena *arena)
{
    Quipu__V1__ApplyRequest *request = message;
    request->dry_run = true;
    drain(schema_apply_feed(store, request, &CALLER_TRUSTED, arena), TYPE(apply_response), arena);
    CHECK(store->schema_revision == 1);
}

/* A request without a token gets the right one. */
static void try_save_snapshot(void *message, struct arena *arena)
{
    Quipu__V1__SaveSnapshotRequest *request = message;
    const Quipu__V1__ReadResponse *load = load_stream(request->stream, request->kind, arena);
    if (load != NULL && request->snapshot_token[0] == '\0')
        request->snapshot_token = load->snapshot_token;
    Quipu__V1__SaveSnapshotResponse saved = QUIPU__V1__SAVE_SNAPSHOT_RESPONSE__INIT;
    if (is_refused(snapshot_save(store, &CALLER_TRUSTED, request, arena, &saved, &error)))
        return;
    load = load_stream(request->stream, request->kind, arena);
    CHECK(load != NULL && load->snapshot != NULL && load->snapshot->version == request->version);
    CHECK(span_equals(message_span(load->snapshot->data), message_span(request->data)));

    Quipu__V1__DropSnapshotsRequest drop = QUIPU__V1__DROP_SNAPSHOTS_REQUEST__INIT;
    Quipu__V1__DropSnapshotsResponse got = QUIPU__V1__DROP_SNAPSHOTS_RESPONSE__INIT;
    drop.kind = request->kind;
    drop.stream = request->stream;
    CHECK(snapshots_drop(store, &CALLER_TRUSTED, &drop, &got, &error) == STATUS_OK &&
          got.dropped == 1);
}

static void try_drop_snapshots(void *request, struct arena *arena)
{
    (void)arena;
    Quipu__V1__DropSnapshotsResponse got = QUIPU__V1__DROP_SNAPSHOTS_RESPONSE__INIT;
    CHECK(is_refused(snapshots_drop(store, &CALLER_TRUSTED, request, &got, &error)) ||
          got.dropped == 0);
}

static void try_list_groups(void *request, struct arena *arena)
{
    drain(list_groups_feed(store, &CALLER_TRUSTED, request, arena), TYPE(list_groups_response),
          arena);
}

static void try_reset_group(void *request, struct arena *arena)
{
    (void)arena;
    Quipu__V1__ResetGroupResponse got = QUIPU__V1__RESET_GROUP_RESPONSE__INIT;
    CHECK(is_refused(groups_reset(store, request, &got, &error)) ||
          got.position <= log_head(store->log).position);
}

static void try_release_parked(void *request, struct arena *arena)
{
    (void)arena;
    Quipu__V1__ReleaseParkedResponse got = QUIPU__V1__RELEASE_PARKED_RESPONSE__INIT;
    CHECK(is_refused(groups_release(store, request, &got, &error)) ||
          got.released <= log_head(store->log).streams);
}

static const struct method {
    const ProtobufCMessageDescriptor *type;
    void (*try)(void *request, struct arena *arena);
    bool follows_member;
} METHODS[] = {
    {TYPE(append_request), try_append, false},
    {TYPE(read_request), try_read, false},
    {TYPE(subscribe_request), try_subscribe, false},
    {TYPE(list_streams_request), try_list_streams, false},
    {TYPE(export_subject_request), try_export_subject, false},
    {TYPE(erase_request), try_erase, false},
    {TYPE(apply_request), try_apply, false},
    {TYPE(save_snapshot_request), try_save_snapshot, false},
    {TYPE(drop_snapshots_request), try_drop_snapshots, false},
    {TYPE(list_groups_request), try_list_groups, true},
    {TYPE(reset_group_request), try_reset_group, true},
    {TYPE(release_parked_request), try_release_parked, true},
};

static void check_packs_as_field(const void *request, struct span encoded)
{
    struct buffer packed = {0};
    message_pack_field(1, request, &packed);
    struct span rest = buffer_span(&packed);
    struct span contents;
    CHECK(wire_take_bytes(&rest, 1, &contents) && rest.size == 0 && span_equals(contents, encoded));
    buffer_free(&packed);
}

void fuzz(struct span input, struct arena *arena)
{
    store = fixture_store();
    const struct method *method = &METHODS[take_choice(&input, COUNT_OF(METHODS))];
    uint64_t head = log_head(store->log).position;
    struct wire_field first = {0};
    wire_read_field(&input, &first);
    if (method->follows_member)
        consume(input, arena);
    void *request;
    if (!is_refused(message_decode(method->type, first.bytes, arena, &request, &error))) {
        struct span encoded = message_encode(request, arena);
        void *unpacked = message_unpack(method->type, encoded, arena, SIZE_MAX);
        CHECK(unpacked != NULL && span_equals(message_encode(unpacked, arena), encoded));
        CHECK_OK(message_decode(method->type, encoded, arena, &request, &error));
        CHECK(span_equals(message_encode(request, arena), encoded));
        check_packs_as_field(request, encoded);
        method->try(request, arena);
    }
    CHECK(log_head(store->log).position == head);
    if (method->follows_member)
        delete_groups(arena);
}
