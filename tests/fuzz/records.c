/* The first byte chooses what the rest is: entries, damage to a sealed entry, damage to a journal
 * segment, or a segment whose hashes are then made right. Damage must never pass for data. */
#include "base/file.h"
#include "store/log/journal.h"
#include "store/privacy/unseal.h"
#include "store/read/render.h"
#include "tests/fuzz/harness/fixture.h"

#define SEGMENT "journal/00000000000000000001"

/* The entry at a position of the fixture's log. */
static struct entry stored_entry(uint64_t position, struct arena *arena)
{
    struct db_iterator iterator = {0};
    struct record record;
    db_iterator_open(&iterator, log_db(fixture_store()->log), FAMILY_LOG, DB_IN_ORDER);
    CHECK_OK(log_seek(&iterator, position, &record, &error));
    struct span entries = arena_copy(arena, record.body);
    db_iterator_close(&iterator);
    struct entry entry;
    do
        CHECK(entry_read(&entries, &entry));
    while (entry.position != position);
    return entry;
}

static struct entry_parts parts_of(const struct entry *entry)
{
    struct span fields = entry->event;
    for (struct wire_field field = {0}; field.number != EVENT_RECORDED_AT;)
        CHECK(wire_read_field(&fields, &field));
    return (struct entry_parts){
        entry->stream,
        entry->version,
        entry->position,
        entry_recorded_at(entry),
        span_between(fields.data, entry->metadata.data + entry->metadata.size),
        entry->data,
        entry->key,
        entry->sealed,
        entry->append_end,
        entry->origin};
}

static void check_fields(struct span message)
{
    for (struct wire_field field; message.size > 0;)
        CHECK(wire_read_field(&message, &field));
}

/* The values that the entry's boxes give, or no data if it is refused. */
static struct span open_values(const struct entry *entry, bool withhold, struct arena *arena)
{
    struct unsealer *unsealer = unsealer_new(fixture_store()->log, fixture_store()->keys,
                                             (struct audience){.withhold = withhold});
    const struct opened *opened;
    struct span values = {0};
    if (!is_refused(unsealer_open(unsealer, entry, &opened, &error))) {
        struct buffer bytes = {0};
        render_event(entry, opened, NULL, &bytes);
        check_fields(buffer_span(&bytes));

        bytes.size = 0;
        for (size_t i = 0; i < opened->hole_count; i++)
            if (opened->holes[i].fate == FATE_SHOWN)
                wire_add_bytes(&bytes, opened->holes[i].value);
        values = arena_copy(arena, buffer_span(&bytes));
        buffer_free(&bytes);
    }
    unsealer_free(unsealer);
    return values;
}

static void check_rewritten(const struct entry *entry)
{
    struct buffer bytes = {0};
    struct entry_parts parts = parts_of(entry);
    entry_write(&bytes, &parts);
    struct span rest = buffer_span(&bytes);
    struct entry again;
    CHECK(entry_read(&rest, &again) && rest.size == 0);
    CHECK(again.version == entry->version && again.position == entry->position &&
          again.append_end == entry->append_end && again.schema_version == entry->schema_version);
    CHECK(span_equals(again.stream, entry->stream) && span_equals(again.type, entry->type) &&
          span_equals(again.tags, entry->tags) && span_equals(again.metadata, entry->metadata) &&
          span_equals(again.data, entry->data) && span_equals(again.key, entry->key) &&
          span_equals(again.sealed, entry->sealed));
    buffer_free(&bytes);
}

static void fuzz_entries(struct span input, struct arena *arena)
{
    struct span skipped = input;
    for (struct entry entry, outline; entry_read(&input, &entry);) {
        CHECK(entry_skip(&skipped, &outline) && skipped.size == input.size);
        check_fields(entry.event);
        check_rewritten(&entry);
        CHECK(open_values(&entry, false, arena).size == 0);
        CHECK(open_values(&entry, true, arena).size == 0);
    }
}

static void fuzz_sealed_entry(struct span input, struct arena *arena)
{
    uint64_t head = log_head(fixture_store()->log).position;
    struct entry whole = stored_entry(1 + take_choice(&input, head), arena);
    struct buffer bytes = {0};
    buffer_add(&bytes, whole.bytes);
    damage(&bytes, input);
    struct span rest = arena_copy(arena, buffer_span(&bytes));
    buffer_free(&bytes);

    struct entry entry;
    if (!entry_read(&rest, &entry))
        return;
    struct span values = open_values(&entry, false, arena);
    CHECK(values.size == 0 || (span_equals(values, open_values(&whole, false, arena)) &&
                               span_equals(entry.stream, whole.stream)));
}

static enum status keep_record(void *kept, const struct record *record, struct error *failure)
{
    (void)failure;
    big_endian_put(buffer_extend(kept, sizeof(uint64_t)), record->bytes.size);
    buffer_add(kept, record->bytes);
    return STATUS_OK;
}

/* What recovery takes from the segment, in a segment's form. It ends with a whole append. */
static struct span replay(struct span segment, struct arena *arena)
{
    CHECK_OK(file_make_folder(scratch_path("journal"), &error));
    scratch_write(SEGMENT, segment);
    struct journal *journal;
    struct head head = {0};
    struct buffer kept = {0};
    CHECK_OK(journal_open(scratch_path(""), &journal, &error));
    CHECK_OK(journal_replay(journal, &head, keep_record, &kept, &error));
    journal_close(journal);
    struct span taken = arena_copy(arena, buffer_span(&kept));
    buffer_free(&kept);

    struct record record = {0};
    uint64_t position = 0;
    for (struct span rest = taken; rest.size > 0; position = record.head.position)
        CHECK(records_next(&rest, &record) && record.first_position == position + 1);
    CHECK(position == head.position && (position == 0 || record_ends_append(&record)));
    return taken;
}

/* The fixture's log with a record for each entry, so that some appends span several. */
static struct span whole_segment(void)
{
    static struct records records;
    struct arena arena = {0};
    while (records.head.position < log_head(fixture_store()->log).position) {
        struct entry entry = stored_entry(records.head.position + 1, &arena);
        struct entry_parts parts = parts_of(&entry);
        records_add(&records, &parts);
        records_close(&records);
    }
    arena_free(&arena);
    return buffer_span(&records.bytes);
}

static void fuzz_damaged_segment(struct span input, struct arena *arena)
{
    struct span whole = whole_segment();
    struct buffer bytes = {0};
    buffer_add(&bytes, whole);
    damage(&bytes, input);

    struct span expected = {0};
    struct record record;
    for (struct span rest = whole; records_next(&rest, &record);) {
        struct span front = span_between(whole.data, rest.data);
        struct entry entry;
        CHECK(entry_read(&record.body, &entry));
        if (entry.append_end == entry.position && span_starts_with(buffer_span(&bytes), front))
            expected = front;
    }
    CHECK(span_equals(replay(buffer_span(&bytes), arena), expected));
    buffer_free(&bytes);
}

static void fuzz_hashed_segment(struct span input, struct arena *arena)
{
    struct span segment = arena_copy(arena, input);
    uint8_t hash[HASH_BYTES] = {0};
    struct record record;
    for (struct span rest = segment; records_next(&rest, &record);) {
        hash_chain(hash, hash, span_from(record.bytes, HASH_BYTES));
        memcpy((uint8_t *)record.bytes.data, hash, HASH_BYTES);
    }
    CHECK(span_starts_with(segment, replay(segment, arena)));
}

void fuzz(struct span input, struct arena *arena)
{
    static void (*const kinds[])(struct span, struct arena *) = {
        fuzz_entries, fuzz_sealed_entry, fuzz_damaged_segment, fuzz_hashed_segment};
    size_t kind = take_choice(&input, COUNT_OF(kinds));
    kinds[kind](input, arena);
}
