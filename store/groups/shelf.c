#include "store/groups/shelf.h"

#include "base/message.h"
#include "base/text.h"
#include "base/wire.h"

enum {
    QUERY_KEY = 'Q',
    PROGRESS_KEY = 'S'
};

static const enum aside_kind ASIDE_KINDS[] = {ASIDE_PARKED, ASIDE_BEHIND};

struct key {
    uint8_t bytes[1 + NAME_MAX_BYTES + 1 + sizeof(struct term)];
    size_t size;
};

static struct span key_span(const struct key *key)
{
    return span_of(key->bytes, key->size);
}

static struct key group_key(uint8_t kind, const char *group)
{
    struct key key = {.bytes = {kind}, .size = 1 + strlen(group)};
    memcpy(key.bytes + 1, group, key.size - 1);
    return key;
}

static struct key aside_key(enum aside_kind kind, const char *group, struct term stream)
{
    struct key key = group_key(kind, group);
    memcpy(key.bytes + key.size + 1, &stream, sizeof stream);
    key.size += 1 + sizeof stream;
    return key;
}

enum status shelf_damaged(const struct shelf *shelf, struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "the state of group \"%s\" is damaged", shelf->group);
}

/* Runs */

static void add_run(struct buffer *output, uint64_t previous, struct run run)
{
    wire_add_varint(output, run.first - previous);
    wire_add_varint(output, run.last - run.first);
    wire_add_varint(output, run.attempts.deliveries);
    wire_add_varint(output, run.attempts.failures);
}

static bool read_numbers(struct span *input, uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!wire_read_varint(input, &numbers[i]))
            return false;
    return true;
}

bool run_next(struct span *runs, struct run *run)
{
    uint64_t numbers[4];
    if (!read_numbers(runs, numbers, COUNT_OF(numbers)))
        return false;
    run->first = run->last + numbers[0];
    run->last = run->first + numbers[1];
    run->attempts = (struct attempts){(uint16_t)numbers[2], (uint8_t)numbers[3]};
    return true;
}

static bool continues(const struct run *run, const struct tracked *event)
{
    return event->lane != NULL && !event->follows_gap &&
           event->attempts.deliveries == run->attempts.deliveries &&
           event->attempts.failures == run->attempts.failures;
}

static void add_tracked(struct buffer *output, const struct tracker *tracker)
{
    uint64_t previous = 0;
    for (const struct tracked *event = tracker_begin(tracker), *end = tracker_end(tracker);
         event < end; event++) {
        if (event->lane == NULL)
            continue;
        struct run run = {.first = event->position, .attempts = event->attempts};
        while (event + 1 < end && continues(&run, event + 1))
            event++;
        run.last = event->position;
        add_run(output, previous, run);
        previous = run.last;
    }
}

/* Groups */

enum status shelf_next_group(struct db *db, const char *after, struct arena *arena, char **group,
                             struct error *error)
{
    struct key key = group_key(QUERY_KEY, after);
    key.size++;
    struct db_iterator iterator = {0};
    db_iterator_open(&iterator, db, FAMILY_GROUPS, DB_IN_ORDER);
    enum status status = db_seek(&iterator, key_span(&key), DB_FORWARDS, error);
    *group = iterator.valid && iterator.key.data[0] == QUERY_KEY
                 ? arena_text(arena, span_from(iterator.key, 1))
                 : NULL;
    db_iterator_close(&iterator);
    return status;
}

static enum status get_copy(const struct shelf *shelf, uint8_t kind, struct arena *arena,
                            struct span *copy, struct error *error)
{
    struct key key = group_key(kind, shelf->group);
    struct db_value value = {0};
    TRY(db_get(shelf->db, FAMILY_GROUPS, key_span(&key), &value, error));
    if (value.pin == NULL)
        return error_set(error, STATUS_NOT_FOUND, "there is no group \"%s\"", shelf->group);
    *copy = arena_copy(arena, value.bytes);
    db_value_release(&value);
    return STATUS_OK;
}

enum status shelf_get_group(const struct shelf *shelf, struct arena *arena,
                            Quipu__V1__Query **query, struct progress *progress, struct span *runs,
                            struct error *error)
{
    struct span encoded;
    TRY(get_copy(shelf, QUERY_KEY, arena, &encoded, error));
    TRY(get_copy(shelf, PROGRESS_KEY, arena, runs, error));
    uint64_t numbers[6];
    if (message_decode(&quipu__v1__query__descriptor, encoded, arena, (void **)query, error) ||
        !read_numbers(runs, numbers, COUNT_OF(numbers)))
        return shelf_damaged(shelf, error);
    *progress =
        (struct progress){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
    return STATUS_OK;
}

/* Frees `value`. */
static void put(struct shelf *shelf, struct key key, struct buffer *value)
{
    db_put(shelf->batch, FAMILY_GROUPS, key_span(&key), buffer_span(value));
    buffer_free(value);
}

static void drop(struct shelf *shelf, struct key key)
{
    db_delete(shelf->batch, FAMILY_GROUPS, key_span(&key));
}

void shelf_put_query(struct shelf *shelf, const Quipu__V1__Query *query)
{
    struct buffer value = {0};
    message_pack(query, &value);
    put(shelf, group_key(QUERY_KEY, shelf->group), &value);
}

static struct buffer encode_progress(struct progress progress)
{
    const uint64_t numbers[] = {progress.frontier,      progress.erasures_passed,
                                progress.tracked_count, progress.held_count,
                                progress.parked_count,  progress.behind_count};
    struct buffer value = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        wire_add_varint(&value, numbers[i]);
    return value;
}

void shelf_put_progress(struct shelf *shelf, struct progress progress,
                        const struct tracker *tracker)
{
    progress.tracked_count = tracker->count;
    struct buffer value = encode_progress(progress);
    add_tracked(&value, tracker);
    put(shelf, group_key(PROGRESS_KEY, shelf->group), &value);
}

void shelf_amend_progress(struct shelf *shelf, struct progress progress, struct span runs)
{
    struct buffer value = encode_progress(progress);
    buffer_add(&value, runs);
    put(shelf, group_key(PROGRESS_KEY, shelf->group), &value);
}

void shelf_delete_group(struct shelf *shelf)
{
    shelf_delete_asides(shelf);
    drop(shelf, group_key(QUERY_KEY, shelf->group));
    drop(shelf, group_key(PROGRESS_KEY, shelf->group));
}

/* Asides */

void aside_free(struct aside *aside)
{
    buffer_free(&aside->stream);
    buffer_free(&aside->events);
}

static enum status read_aside(const struct shelf *shelf, struct span key, struct span value,
                              struct aside *aside, struct error *error)
{
    struct span stream;
    uint64_t numbers[3];
    if (!wire_read_bytes(&value, &stream) || !read_numbers(&value, numbers, COUNT_OF(numbers)))
        return shelf_damaged(shelf, error);
    aside->kind = key.data[0];
    memcpy(&aside->term, key.data + key.size - sizeof aside->term, sizeof aside->term);
    aside->stream.size = aside->events.size = 0;
    buffer_add(&aside->stream, stream);
    aside->after = numbers[0];
    aside->parked_at_seconds = (int64_t)numbers[1];
    aside->timed_out = numbers[2] != 0;
    for (struct run run = {0}; run_next(&value, &run);)
        *BUFFER_PUSH(&aside->events, struct run) = run;
    return aside->kind == ASIDE_PARKED && aside->events.size == 0 ? shelf_damaged(shelf, error)
                                                                  : STATUS_OK;
}

enum status shelf_get_aside(const struct shelf *shelf, struct term stream, struct aside *aside,
                            struct error *error)
{
    enum status status = STATUS_OK;
    struct db_value value = {0};
    aside->kind = ASIDE_NONE;
    for (size_t i = 0;
         i < COUNT_OF(ASIDE_KINDS) && status == STATUS_OK && aside->kind == ASIDE_NONE; i++) {
        struct key key = aside_key(ASIDE_KINDS[i], shelf->group, stream);
        status = db_get(shelf->db, FAMILY_GROUPS, key_span(&key), &value, error);
        if (value.pin != NULL)
            status = read_aside(shelf, key_span(&key), value.bytes, aside, error);
    }
    db_value_release(&value);
    return status;
}

enum status shelf_each_aside(const struct shelf *shelf, enum aside_kind kind, struct term after,
                             aside_fn *visit, void *context, struct error *error)
{
    struct key key = aside_key(kind, shelf->group, after);
    struct span prefix = span_of(key.bytes, key.size - sizeof after);
    struct aside aside = {0};
    struct db_iterator iterator = {0};
    db_iterator_open(&iterator, shelf->db, FAMILY_GROUPS, DB_IN_ORDER);
    enum status status = db_seek(&iterator, key_span(&key), DB_FORWARDS, error);
    if (iterator.valid && span_equals(iterator.key, key_span(&key)))
        status = db_step(&iterator, DB_FORWARDS, error);
    bool goes_on = true;
    while (status == STATUS_OK && goes_on && iterator.valid &&
           span_starts_with(iterator.key, prefix)) {
        status = read_aside(shelf, iterator.key, iterator.value, &aside, error);
        if (status == STATUS_OK)
            status = visit(context, &aside, &goes_on, error);
        if (status == STATUS_OK)
            status = db_step(&iterator, DB_FORWARDS, error);
    }
    db_iterator_close(&iterator);
    aside_free(&aside);
    return status;
}

void shelf_put_aside(struct shelf *shelf, const struct aside *aside)
{
    struct buffer value = {0};
    wire_add_bytes(&value, buffer_span(&aside->stream));
    wire_add_varint(&value, aside->after);
    wire_add_varint(&value, (uint64_t)aside->parked_at_seconds);
    wire_add_varint(&value, aside->timed_out);
    const struct run *events = BUFFER_ITEMS(&aside->events, struct run);
    for (size_t i = 0; i < BUFFER_COUNT(&aside->events, struct run); i++)
        add_run(&value, i > 0 ? events[i - 1].last : 0, events[i]);
    put(shelf, aside_key(aside->kind, shelf->group, aside->term), &value);
}

void shelf_delete_aside(struct shelf *shelf, enum aside_kind kind, struct term stream)
{
    drop(shelf, aside_key(kind, shelf->group, stream));
}

void shelf_delete_asides(struct shelf *shelf)
{
    for (size_t i = 0; i < COUNT_OF(ASIDE_KINDS); i++) {
        struct key first = group_key(ASIDE_KINDS[i], shelf->group);
        struct key end = first;
        end.bytes[end.size++] = 1;
        db_delete_range(shelf->batch, FAMILY_GROUPS, key_span(&first), key_span(&end));
    }
}
