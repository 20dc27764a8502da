#include "store/append/prepare.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/message.h"
#include "base/text.h"
#include "crypto/random.h"
#include "store/parts.h"

enum {
    MAX_TAGS = 64
};

/* One imported time in the future would hold every later event's time there. This much allows for
 * the clocks of two machines. */
enum {
    FUTURE_TOLERANCE_SECONDS = 5
};

/* An exported event has what the store added to it, and must still be let back in. */
enum {
    IMPORT_ALLOWANCE_BYTES = 512 * 1024
};

static enum status check_name(const char *name, const char *field, struct error *error)
{
    return text_check_name(span_text(name), error) ? error_within(error, "%s", field) : STATUS_OK;
}

static enum status check_optional_name(const char *name, const char *field, struct error *error)
{
    return name[0] == '\0' ? STATUS_OK : check_name(name, field, error);
}

static enum status check_tags(const Quipu__V1__NewEvent *event, struct error *error)
{
    if (event->n_tags > MAX_TAGS)
        return error_invalid(error, "tags", "an event has at most %d tags, not %zu", MAX_TAGS,
                             event->n_tags);
    for (size_t i = 0; i < event->n_tags; i++)
        if (text_check_name(span_text(event->tags[i]), error) != STATUS_OK)
            return error_within(error, "tags[%zu]", i);
    return STATUS_OK;
}

typedef Quipu__V1__NewEvent__MetadataEntry metadata_entry;

static int compare_keys(const void *left, const void *right)
{
    return strcmp((*(metadata_entry *const *)left)->key, (*(metadata_entry *const *)right)->key);
}

static enum status sort_metadata(const Quipu__V1__NewEvent *event, struct error *error)
{
    for (size_t i = 0; i < event->n_metadata; i++)
        if (text_check_name(span_text(event->metadata[i]->key), error) != STATUS_OK)
            return error_within(error, "metadata[%zu].key", i);
    if (event->n_metadata > 1)
        qsort(event->metadata, event->n_metadata, sizeof(metadata_entry *), compare_keys);
    for (size_t i = 1; i < event->n_metadata; i++)
        if (compare_keys(&event->metadata[i - 1], &event->metadata[i]) == 0)
            return error_invalid(error, "metadata", "has the key \"%s\" twice",
                                 event->metadata[i]->key);
    return STATUS_OK;
}

static enum status check_times(const Quipu__V1__NewEvent *event, struct error *error)
{
    TRY(instant_check(event->occurred_at, "occurred_at", error));
    TRY(instant_check(event->recorded_at, "recorded_at", error));
    if (event->recorded_at != NULL &&
        event->recorded_at->seconds > instant_now().seconds + FUTURE_TOLERANCE_SECONDS)
        return error_invalid(error, "recorded_at", "lies in the future");
    return STATUS_OK;
}

static enum status check_data(const Quipu__V1__NewEvent *event, struct json_outline *outline,
                              struct error *error)
{
    struct json_fault fault;
    if (!event_is_json(event) || marks_erase_payload(event) ||
        json_check_outlined(message_span(event->data), outline, &fault))
        return STATUS_OK;
    return error_invalid(error, "data", "is not valid JSON at byte %zu: %s", fault.offset,
                         fault.reason);
}

static size_t max_event_bytes(const Quipu__V1__NewEvent *event)
{
    return EVENT_MAX_BYTES + (event->recorded_at != NULL ? IMPORT_ALLOWANCE_BYTES : 0);
}

static enum status check_event(const Quipu__V1__NewEvent *event, struct json_outline *outline,
                               struct error *error)
{
    /* Without these lists, the rest of an event is a few names, which are checked below. */
    bool is_surely_small = event->data.len < EVENT_MAX_BYTES / 2 &&
                           event->n_metadata + event->n_personal + event->n_erased == 0;
    size_t size = is_surely_small ? 0 : quipu__v1__new_event__get_packed_size(event);
    if (size > max_event_bytes(event))
        return error_set(error, STATUS_INVALID,
                         "is too large: %zu bytes encoded, and the limit is 2 MiB (%d)", size,
                         EVENT_MAX_BYTES);
    TRY(check_name(event->type, "type", error));
    TRY(check_optional_name(event->content_type, "content_type", error));
    TRY(check_optional_name(event->id, "id", error));
    TRY(check_tags(event, error));
    TRY(sort_metadata(event, error));
    TRY(check_times(event, error));
    return check_data(event, outline, error);
}

/* By hand, as protobuf-c takes longer over this than the JSON check does. Borrows the payload. */
static void encode_event(const Quipu__V1__NewEvent *event, struct buffer *body, struct arena *arena,
                         struct draft *draft)
{
    char id[UUID_TEXT_BYTES];
    if (event->id[0] == '\0')
        random_uuid(id);
    body->size = 0;
    wire_add_bytes_field(body, EVENT_TYPE, span_text(event->type));
    wire_add_integer_field(body, EVENT_SCHEMA_VERSION,
                           event->schema_version > 0 ? event->schema_version : 1);
    wire_add_bytes_field(
        body, EVENT_CONTENT_TYPE,
        span_text(event->content_type[0] != '\0' ? event->content_type : "application/json"));
    wire_add_bytes_field(body, EVENT_ID, span_text(event->id[0] != '\0' ? event->id : id));
    if (event->occurred_at != NULL)
        message_pack_field(EVENT_OCCURRED_AT, event->occurred_at, body);
    for (size_t i = 0; i < event->n_tags; i++)
        wire_add_bytes_field(body, EVENT_TAGS, span_text(event->tags[i]));
    for (size_t i = 0; i < event->n_metadata; i++)
        message_pack_field(EVENT_METADATA, event->metadata[i], body);

    draft->body = arena_copy(arena, buffer_span(body));
    draft->data = message_span(event->data);
    if (event->recorded_at != NULL) {
        draft->has_recorded_at = true;
        draft->recorded_at = instant_of(event->recorded_at);
    }
}

/* An event of an old version is let in only if it can be read. `marking` may be NULL. */
static enum status check_upcasts(struct preparer *preparer, struct rules rules,
                                 const Quipu__V1__NewEvent *event, const struct marking *marking,
                                 struct error *error)
{
    struct chain_input input = {.data = message_span(event->data),
                                .version = event->schema_version > 0 ? event->schema_version : 1,
                                .to_version = chain_latest_version(rules)};
    if (input.version >= input.to_version)
        return STATUS_OK;
    preparer->hidden.size = 0;
    for (size_t i = 0; marking != NULL && i < BUFFER_COUNT(&marking->values, struct marked_value);
         i++) {
        const struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        if (value->kind == HOLE_VALUE && marking_mark_of(marking, value)->source == MARK_ERASED)
            *BUFFER_PUSH(&preparer->hidden, struct personal_value) =
                (struct personal_value){value->value, .is_hidden = true};
    }
    input.personal = BUFFER_ITEMS(&preparer->hidden, struct personal_value);
    input.personal_count = BUFFER_COUNT(&preparer->hidden, struct personal_value);
    input.is_json = event_is_json(event);
    size_t other_bytes = quipu__v1__new_event__get_packed_size(event) - event->data.len;
    input.max_bytes =
        other_bytes < max_event_bytes(event) ? max_event_bytes(event) - other_bytes : 0;
    return chain_run(&preparer->chain, rules, &input, error) ? error_within(error, "data")
                                                             : STATUS_OK;
}

static enum status prepare_event(struct preparer *preparer, struct span stream,
                                 const Quipu__V1__NewEvent *event, struct draft *draft,
                                 struct error *error)
{
    struct json_outline outline;
    TRY(check_event(event, &outline, error));
    struct rules rules = rules_of_type(schema_rules(preparer->schema), span_text(event->type));
    if (event->n_personal + event->n_erased == 0 && !rules_have_policy(rules)) {
        encode_event(event, &preparer->body, preparer->arena, draft);
        return check_upcasts(preparer, rules, event, NULL, error);
    }
    struct cut_event cut;
    TRY(cutter_cut(&preparer->cutter, rules, stream, &(struct checked_event){event, &outline},
                   preparer->arena, &cut, error));
    encode_event(&cut.stored, &preparer->body, preparer->arena, draft);
    draft->clear = cut.parts;
    return check_upcasts(preparer, rules, event, &preparer->cutter.marking, error);
}

static enum status prepare_stream(struct preparer *preparer, const Quipu__V1__StreamAppend *request,
                                  struct stream_append *stream, struct error *error)
{
    TRY(check_name(request->stream, "stream", error));
    stream->name = span_text(request->stream);
    if (stream_is_own(stream->name))
        return error_invalid(error, "stream", "starts with \"$\": only the store writes those");
    stream->term = term_of(log_term_key(preparer->store->log), TERM_STREAM, stream->name);

    if (request->expectation_case == QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION)
        stream->expected_version = request->expected_version;
    else if (request->expectation_case == QUIPU__V1__STREAM_APPEND__EXPECTATION_ANY_VERSION &&
             request->any_version)
        stream->any_version = true;
    else
        return error_invalid(error, "expectation",
                             "is missing: set expected_version (0 for a new stream), or "
                             "any_version to true");

    stream->draft_count = request->n_events;
    stream->drafts = arena_new(preparer->arena, request->n_events, sizeof *stream->drafts);
    for (size_t i = 0; i < request->n_events; i++)
        if (prepare_event(preparer, stream->name, request->events[i], &stream->drafts[i], error))
            return error_within(error, "events[%zu]", i);
    return STATUS_OK;
}

static enum status check_streams_differ(const struct append *append, struct error *error)
{
    enum status status = STATUS_OK;
    struct term_map seen = {0};
    for (size_t i = 0; append->stream_count > 1 && i < append->stream_count; i++) {
        if ((*term_map_at(&seen, append->streams[i].term))++ > 0) {
            error_describe(error, STATUS_INVALID, "names \"%.*s\" a second time",
                           SPAN_ARGS(append->streams[i].name));
            status = error_within(error, "streams[%zu].stream", i);
            break;
        }
    }
    term_map_free(&seen);
    return status;
}

static enum status prepare_condition(struct preparer *preparer,
                                     const Quipu__V1__AppendCondition *request,
                                     struct append *append, struct error *error)
{
    struct query *query = arena_allocate(preparer->arena, sizeof *query);
    if (query_build(request->query, log_term_key(preparer->store->log), preparer->arena, query,
                    error) ||
        caller_check_covers(preparer->caller, query, error))
        return error_within(error, "condition.query");
    append->condition = query;
    append->condition_after = append->condition_searched = request->after_position;
    return STATUS_OK;
}

struct preparer preparer_start(struct store *store, const struct caller *caller,
                               struct arena *arena)
{
    struct preparer preparer = {.store = store, .caller = caller, .arena = arena};
    preparer.schema = store_schema(store, &preparer.schema_revision);
    return preparer;
}

void preparer_end(struct preparer *preparer)
{
    if (preparer->boxer != NULL)
        boxer_free(preparer->boxer);
    cutter_free(&preparer->cutter);
    schema_release(preparer->schema);
    buffer_free(&preparer->body);
    chain_free(&preparer->chain);
    buffer_free(&preparer->hidden);
}

enum status prepare_append(struct preparer *preparer, const Quipu__V1__AppendRequest *request,
                           struct append *append, struct error *error)
{
    struct arena *arena = preparer->arena;
    *append = (struct append){.stream_count = request->n_streams,
                              .schema_revision = preparer->schema_revision};
    if (request->n_streams == 0)
        return error_invalid(error, "streams", "an append needs at least one stream");
    TRY(check_optional_name(request->idempotency_key, "idempotency_key", error));
    append->key = span_text(request->idempotency_key);
    /* The writer would refuse it too, but only after its new subjects had been given keys. */
    if (space_is_still_low(preparer->store->space)) {
        *error = DISK_FULL;
        return STATUS_DISK_FULL;
    }

    append->streams = arena_new(arena, request->n_streams, sizeof *append->streams);
    for (size_t i = 0; i < request->n_streams; i++)
        if (prepare_stream(preparer, request->streams[i], &append->streams[i], error))
            return error_within(error, "streams[%zu]", i);
    TRY(check_streams_differ(append, error));
    if (request->condition != NULL)
        TRY(prepare_condition(preparer, request->condition, append, error));

    return STATUS_OK;
}

enum status prepare_seal(struct preparer *preparer, const struct append *append,
                         struct error *error)
{
    const struct buffer *subjects = &preparer->cutter.subjects;
    if (subjects->size == 0)
        return STATUS_OK;
    if (preparer->boxer == NULL) {
        struct keys *keys = preparer->store->keys;
        keys_expect(keys, BUFFER_ITEMS(subjects, struct span), BUFFER_COUNT(subjects, struct span));
        preparer->boxer = boxer_new(keys, preparer->arena);
    }
    for (size_t i = 0; i < append->stream_count; i++)
        if (boxer_seal(preparer->boxer, &append->streams[i], error) != STATUS_OK)
            return error_within(error, "streams[%zu]", i);
    return STATUS_OK;
}

enum status prepare_own(struct store *store, const char *stream, Quipu__V1__NewEvent event,
                        const Quipu__V1__Origin *origin, struct arena *arena, struct append *append,
                        struct error *error)
{
    *append = (struct append){.streams = arena_allocate(arena, sizeof *append->streams),
                              .stream_count = 1};
    if (origin != NULL) {
        event.id = origin->id;
        event.recorded_at = origin->recorded_at;
        append->key = span_text(origin->idempotency_key);
        if (check_optional_name(origin->id, "id", error) || check_times(&event, error) ||
            check_optional_name(origin->caller, "caller", error) ||
            check_optional_name(origin->idempotency_key, "idempotency_key", error))
            return error_within(error, "origin");
    }
    *append->streams = (struct stream_append){
        .name = span_text(stream),
        .term = term_of(log_term_key(store->log), TERM_STREAM, span_text(stream)),
        .any_version = true,
        .drafts = arena_new(arena, 1, sizeof(struct draft)),
        .draft_count = 1,
    };
    struct buffer body = {0};
    encode_event(&event, &body, arena, append->streams->drafts);
    buffer_free(&body);
    return STATUS_OK;
}
