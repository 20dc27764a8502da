#include "store/integrity/survey.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/integrity/walk.h"
#include "store/log/answered.h"
#include "store/log/log.h"

/* What is lost */

struct lost_stream {
    char *name;
    uint64_t first_version;
    uint64_t last_version;
    uint64_t events;
};

struct losses {
    struct survey *survey;
    struct head last; /* of the last record that was looked at */
    uint64_t events;
    struct arena names;
    struct term_map numbers; /* to one more than an index into `streams` */
    struct buffer streams;
    struct buffer room; /* for a record's entries */
};

static void note_lost_entries(struct losses *losses, struct span entries)
{
    for (struct entry entry; entry_read(&entries, &entry);) {
        if (text_name_fault(entry.stream, NAME_MAX_BYTES) != NULL)
            continue;
        uint64_t *number = term_map_at(&losses->numbers,
                                       term_of(&(struct term_key){0}, TERM_STREAM, entry.stream));
        if (*number == 0) {
            *BUFFER_PUSH(&losses->streams, struct lost_stream) = (struct lost_stream){
                .name = arena_text(&losses->names, entry.stream), .first_version = entry.version};
            *number = BUFFER_COUNT(&losses->streams, struct lost_stream);
        }
        struct lost_stream *stream =
            BUFFER_ITEMS(&losses->streams, struct lost_stream) + *number - 1;
        stream->last_version = entry.version;
        stream->events++;
        losses->events++;
    }
}

/* A damaged header may claim any positions, so they must fit its size and its first entry. */
static enum status note_from_journal(void *context, const struct record *record,
                                     struct error *error)
{
    (void)error;
    struct losses *losses = context;
    struct entry first;
    struct span entries = record_entries(record, &losses->room);
    struct span rest = entries;
    if (record->first_position <= losses->last.position ||
        record->head.position - record->first_position >= entries.size ||
        !entry_read(&rest, &first) || first.position != record->first_position)
        return STATUS_OK;
    if (record->first_position > losses->last.position + 1 || record_follows(record, &losses->last))
        note_lost_entries(losses, entries);
    losses->last = record->head;
    return STATUS_OK;
}

static void tell_losses(const struct losses *losses)
{
    const struct survey *survey = losses->survey;
    uint64_t count = survey->end - survey->whole.position;
    fprintf(survey->output,
            "Lost: positions %" PRIu64 " to %" PRIu64 ". Damaged or missing: %" PRIu64
            ". Readable, but cut off by the damage: %" PRIu64 ".\n",
            survey->whole.position + 1, survey->end, count - losses->events, losses->events);
    for (size_t i = 0; i < BUFFER_COUNT(&losses->streams, struct lost_stream); i++) {
        const struct lost_stream *stream = BUFFER_ITEMS(&losses->streams, struct lost_stream) + i;
        fprintf(survey->output,
                "  %s: %" PRIu64 " readable, from version %" PRIu64 " to %" PRIu64 "\n",
                stream->name, stream->events, stream->first_version, stream->last_version);
    }
}

static enum status list_losses(struct survey *survey, struct error *error)
{
    struct losses losses = {.survey = survey};
    struct walk walk = {.db = survey->log, .head = survey->whole};
    for (struct record record; !walk.has_ended;)
        if (walk_next(&walk, &record, error) == STATUS_OK && !walk.has_ended)
            note_lost_entries(&losses, record_entries(&record, &losses.room));
    walk_rest(&walk);
    losses.last = walk.head;
    enum status status = journal_salvage(survey->journal, note_from_journal, &losses, error);
    survey->end = larger(survey->end, losses.last.position);
    if (status == STATUS_OK)
        tell_losses(&losses);
    arena_free(&losses.names);
    term_map_free(&losses.numbers);
    buffer_free(&losses.streams);
    buffer_free(&losses.room);
    return status;
}

/* What is whole */

static enum status open_log(struct survey *survey, struct error *error)
{
    uint8_t key[8];
    TRY(db_open_to_salvage(path_in(survey->folder, "db").text, FAMILY_LOG, &survey->log, error));
    if (survey->log == NULL)
        return error_set(error, STATUS_DAMAGED, "%s holds no log", survey->folder);
    TRY(db_get(survey->log, FAMILY_LOG, record_key(key, 0), &survey->identity, error));
    return log_read_origin(survey->identity.bytes, &survey->origin, error);
}

static void walk_tables(struct survey *survey)
{
    struct walk walk = {.db = survey->log, .head = survey->origin};
    struct error damage;
    bool is_whole = true;
    survey->in_tables = survey->origin;
    for (struct record record; !walk.has_ended;) {
        if (walk_next(&walk, &record, &damage) != STATUS_OK) {
            fprintf(survey->output, "In the log, %s.\n", damage.message);
            is_whole = false;
        } else if (is_whole && !walk.has_ended && record_ends_append(&record)) {
            survey->in_tables = record.head;
        }
    }
    survey->end = walk.head.position;
    walk_rest(&walk);
}

static void survey_tally(struct survey *survey, uint64_t answered)
{
    struct error ignored;
    survey->lacks_changes =
        db_check_tally(path_in(survey->folder, "db").text, answered, &ignored) != STATUS_OK;
    if (survey->lacks_changes)
        fputs("Possibly lost: changes to groups and snapshots. Groups may deliver again "
              "what was acknowledged.\n",
              survey->output);
}

static enum status survey_log(struct survey *survey, struct error *error)
{
    int file;
    uint64_t marks[ANSWERED_MARK_COUNT];
    enum status status = answered_open(survey->folder, &file, marks, error);
    if (file >= 0)
        close(file);
    TRY(status);
    uint64_t answered = marks[ANSWERED_POSITION];
    survey_tally(survey, marks[ANSWERED_WRITES]);
    walk_tables(survey);

    TRY(journal_open(survey->folder, &survey->journal, error));
    survey->whole = survey->in_tables;
    status = journal_replay(survey->journal, &survey->whole, NULL, NULL, error);
    bool has_gap = status == STATUS_DAMAGED;
    if (!has_gap)
        TRY(status);
    survey->end = larger(larger(survey->end, answered), survey->whole.position + has_gap);
    fprintf(survey->output, "The log is whole up to position %" PRIu64 ".\n",
            survey->whole.position);
    if (survey->end == survey->whole.position)
        return STATUS_OK;
    if (answered > 0)
        fprintf(survey->output, "Appends up to position %" PRIu64 " were answered.\n", answered);
    return list_losses(survey, error);
}

enum status survey_read(const struct survey *survey, enum family family, pair_fn *visit,
                        void *context, struct error *error)
{
    struct db *db;
    TRY(db_open_to_salvage(path_in(survey->folder, "db").text, family, &db, error));
    if (db == NULL)
        return STATUS_OK;
    struct db_iterator at = {0};
    db_iterator_open(&at, db, family, DB_IN_BULK);
    enum status status = db_seek(&at, (struct span){0}, DB_FORWARDS, error);
    while (status == STATUS_OK && at.valid) {
        if (visit != NULL)
            status = visit(context, family, at.key, at.value, error);
        if (status == STATUS_OK)
            status = db_step(&at, DB_FORWARDS, error);
    }
    db_iterator_close(&at);
    db_close(db);
    return status;
}

enum status survey_take(struct survey *survey, struct error *error)
{
    enum status status = open_log(survey, error);
    if (status == STATUS_DAMAGED)
        return error_set(error, status, "%s. That is beyond repair: use \"quipud restore\"",
                         error->message);
    TRY(status);
    TRY(survey_log(survey, error));
    for (size_t i = 0; i < COUNT_OF(KEPT_FAMILIES); i++) {
        enum family family = KEPT_FAMILIES[i];
        survey->is_unreadable[family] = survey_read(survey, family, NULL, NULL, error) != STATUS_OK;
        if (survey->is_unreadable[family])
            fprintf(survey->output, "Lost: all %s (%s).\n", db_family_name(family), error->message);
    }
    return STATUS_OK;
}

bool survey_finds_loss(const struct survey *survey)
{
    return survey->end > survey->whole.position || survey->lacks_changes ||
           survey->is_unreadable[FAMILY_GROUPS] || survey->is_unreadable[FAMILY_SNAPSHOTS];
}

void survey_end(struct survey *survey)
{
    db_value_release(&survey->identity);
    db_close(survey->log);
    if (survey->journal != NULL)
        journal_close(survey->journal);
}
