#include "store/log/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum {
    SEGMENT_BYTES = 16 * 1024 * 1024,
    NAME_DIGITS = 20,
    MAX_SPARES = 2
};

/* Writes pass the page cache by, so they are whole blocks from aligned memory. */
enum {
    BLOCK_BYTES = 4096,
    STAGE_BYTES = 1024 * 1024
};

/* A block is synced in two thirds of the time if it has been written before. So a small write into
 * new blocks takes this many zeroes along, and old segments are written over. */
enum {
    AHEAD_BYTES = 256 * 1024
};

/* Records on their way to the disk. */
struct run {
    struct buffer bytes;
    uint64_t first_position;
    uint64_t last_position;
};

struct journal {
    char *folder;
    struct buffer starts;        /* the segments' first positions, in order */
    uint64_t spares[MAX_SPARES]; /* the same of older ones, which wait to be written over */
    size_t spare_count;
    uint64_t end; /* the last position that is durable */

    pthread_mutex_t lock;
    struct run queued;
    struct run writing;

    int file;       /* the last segment, once this process has begun one */
    size_t size;    /* of the records in it */
    size_t written; /* its blocks up to here are not new */
    uint8_t *stage; /* starts with what they have in their last block */
};

static uint64_t *starts(const struct journal *journal)
{
    return BUFFER_ITEMS(&journal->starts, uint64_t);
}

static size_t segment_count(const struct journal *journal)
{
    return BUFFER_COUNT(&journal->starts, uint64_t);
}

static char *segment_path(const struct journal *journal, uint64_t start)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%0*" PRIu64, journal->folder, NAME_DIGITS, start);
    return buffer_text(&path);
}

static int is_segment(const struct dirent *file)
{
    return strlen(file->d_name) == NAME_DIGITS && strspn(file->d_name, "0123456789") == NAME_DIGITS;
}

enum status journal_open(const char *folder, struct journal **result, struct error *error)
{
    struct journal *journal = *result = memory_new(1, sizeof *journal);
    journal->folder = file_path(folder, "journal");
    journal->file = -1;
    journal->stage = memory_aligned(BLOCK_BYTES, STAGE_BYTES);
    pthread_mutex_init(&journal->lock, NULL);

    struct dirent **files;
    int count = scandir(journal->folder, &files, is_segment, alphasort);
    if (count < 0)
        return errno == ENOENT ? STATUS_OK : error_system(error, "cannot list %s", journal->folder);
    for (int i = 0; i < count; i++) {
        *BUFFER_PUSH(&journal->starts, uint64_t) = strtoull(files[i]->d_name, NULL, 10);
        free(files[i]);
    }
    free(files);
    return STATUS_OK;
}

void journal_close(struct journal *journal)
{
    if (journal->file >= 0)
        close(journal->file);
    pthread_mutex_destroy(&journal->lock);
    buffer_free(&journal->starts);
    buffer_free(&journal->queued.bytes);
    buffer_free(&journal->writing.bytes);
    free(journal->stage);
    free(journal->folder);
    free(journal);
}

bool journal_is_empty(const struct journal *journal)
{
    return segment_count(journal) == 0;
}

/* Reading */

/* A process that was killed may have left records unsynced, and readers are about to see them. */
static enum status load_synced(const char *path, struct buffer *bytes, struct error *error)
{
    enum status status = STATUS_OK;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fdatasync(file) != 0 || !file_read_all(file, bytes))
        status = error_system(error, "cannot read %s", path);
    if (file >= 0)
        close(file);
    return status;
}

/* The whole appends in `bytes` that follow `head`, which it moves past them. */
static struct span find_sequel(struct span bytes, struct head *head)
{
    struct record record;
    for (struct span rest = bytes;
         records_next(&rest, &record) && record.head.position <= head->position;)
        bytes = rest;

    struct span sequel = {0};
    struct head reached = *head;
    for (struct span rest = bytes;
         records_next(&rest, &record) && record_follows(&record, &reached);) {
        reached = record.head;
        if (record_ends_append(&record)) {
            sequel = span_between(bytes.data, rest.data);
            *head = reached;
        }
    }
    return sequel;
}

static enum status replay_segment(struct span bytes, struct head *head, record_fn *visit,
                                  void *context, struct error *error)
{
    struct span sequel = find_sequel(bytes, head);
    for (struct record record; visit != NULL && records_next(&sequel, &record);)
        TRY(visit(context, &record, error));
    return STATUS_OK;
}

enum status journal_replay(struct journal *journal, struct head *head, record_fn *visit,
                           void *context, struct error *error)
{
    enum status status = STATUS_OK;
    struct buffer bytes = {0};
    for (size_t i = 0; status == STATUS_OK && i < segment_count(journal); i++) {
        char *path = segment_path(journal, starts(journal)[i]);
        bytes.size = 0;
        /* A segment is begun only when all before it is durable. */
        if (starts(journal)[i] > head->position + 1)
            status = error_set(error, STATUS_DAMAGED,
                               "the store is damaged: its log breaks off after position %" PRIu64
                               ", and goes on only in %s",
                               head->position, path);
        if (status == STATUS_OK)
            status = load_synced(path, &bytes, error);
        if (status == STATUS_OK)
            status = replay_segment(buffer_span(&bytes), head, visit, context, error);
        free(path);
    }
    buffer_free(&bytes);
    journal->end = head->position;
    return status;
}

enum status journal_salvage(struct journal *journal, record_fn *visit, void *context,
                            struct error *error)
{
    enum status status = STATUS_OK;
    struct buffer bytes = {0};
    for (size_t i = 0; status == STATUS_OK && i < segment_count(journal); i++) {
        char *path = segment_path(journal, starts(journal)[i]);
        bytes.size = 0;
        status = file_load(path, &bytes, error);
        struct span rest = buffer_span(&bytes);
        for (struct record record; status == STATUS_OK && records_next(&rest, &record);)
            status = visit(context, &record, error);
        free(path);
    }
    buffer_free(&bytes);
    return status;
}

/* Writing */

void journal_add(struct journal *journal, const struct records *records)
{
    struct span bytes = buffer_span(&records->bytes);
    struct record first;
    pthread_mutex_lock(&journal->lock);
    if (journal->queued.bytes.size == 0 && records_next(&bytes, &first))
        journal->queued.first_position = first.first_position;
    buffer_add(&journal->queued.bytes, buffer_span(&records->bytes));
    journal->queued.last_position = records->head.position;
    pthread_mutex_unlock(&journal->lock);
}

/* A segment that has this name already holds no whole append, and is replaced. */
static enum status create_segment(struct journal *journal, const char *path, struct error *error)
{
    TRY(file_make_folder(journal->folder, error));
    journal->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (journal->file < 0 || (errno = posix_fallocate(journal->file, 0, SEGMENT_BYTES)) != 0 ||
        fsync(journal->file) != 0)
        return error_system(error, "cannot make %s", path);
    return file_sync_entry(path, error);
}

static enum status reuse_segment(struct journal *journal, const char *path, struct error *error)
{
    char *spare = segment_path(journal, journal->spares[--journal->spare_count]);
    enum status status = file_replace(spare, path, error);
    free(spare);
    TRY(status);
    journal->file = open(path, O_WRONLY | O_CLOEXEC);
    return journal->file >= 0 ? STATUS_OK : error_system(error, "cannot open %s", path);
}

static enum status begin_segment(struct journal *journal, uint64_t start, struct error *error)
{
    if (journal->file >= 0)
        close(journal->file);
    journal->file = -1;
    journal->size = 0;
    journal->written = journal->spare_count > 0 ? SEGMENT_BYTES : 0;
    if (journal_is_empty(journal) || starts(journal)[segment_count(journal) - 1] != start)
        *BUFFER_PUSH(&journal->starts, uint64_t) = start;
    char *path = segment_path(journal, start);
    enum status status = journal->spare_count > 0 ? reuse_segment(journal, path, error)
                                                  : create_segment(journal, path, error);
    free(path);
    TRY(status);
    /* Only a matter of speed, so a file system may refuse it. */
    fcntl(journal->file, F_SETFL, O_DIRECT);
    return STATUS_OK;
}

/* How many zeroes go with a write of `size` bytes that ends at `end`. */
static size_t padding_for(const struct journal *journal, size_t size, size_t end)
{
    size_t padding = -end % BLOCK_BYTES;
    bool goes_ahead = end > journal->written && size < AHEAD_BYTES / 2 &&
                      end + padding + AHEAD_BYTES <= SEGMENT_BYTES;
    return goes_ahead ? padding + AHEAD_BYTES : padding;
}

/* The last block is written again with what it held, so tearing it spoils nothing earlier. */
static bool write_blocks(struct journal *journal, struct span bytes)
{
    while (bytes.size > 0) {
        size_t held = journal->size % BLOCK_BYTES;
        size_t taken = bytes.size < STAGE_BYTES - held ? bytes.size : STAGE_BYTES - held;
        size_t filled = held + taken;
        size_t padding = padding_for(journal, taken, journal->size + taken);
        memcpy(journal->stage + held, bytes.data, taken);
        memset(journal->stage + filled, 0, padding);
        if (!file_write_at(journal->file, span_of(journal->stage, filled + padding),
                           (off_t)(journal->size - held)))
            return false;
        memmove(journal->stage, journal->stage + filled - filled % BLOCK_BYTES,
                filled % BLOCK_BYTES);
        journal->size += taken;
        journal->written = larger(journal->written, journal->size + padding);
        bytes = span_from(bytes, taken);
    }
    return true;
}

enum status journal_sync(struct journal *journal, uint64_t position, bool *has_grown,
                         struct error *error)
{
    *has_grown = false;
    if (position <= journal->end)
        return STATUS_OK;
    struct run *run = &journal->writing;
    struct run spare = {.bytes = run->bytes};
    buffer_clear(&spare.bytes);
    pthread_mutex_lock(&journal->lock);
    *run = journal->queued;
    journal->queued = spare;
    pthread_mutex_unlock(&journal->lock);

    *has_grown = journal->file < 0 || journal->size + run->bytes.size > SEGMENT_BYTES;
    if (*has_grown)
        TRY(begin_segment(journal, run->first_position, error));
    if (!write_blocks(journal, buffer_span(&run->bytes)) || fdatasync(journal->file) != 0)
        return error_system(error, "cannot write to %s", journal->folder);
    journal->end = run->last_position;
    return STATUS_OK;
}

uint64_t journal_oldest_end(const struct journal *journal)
{
    return segment_count(journal) > 1 ? starts(journal)[1] - 1 : 0;
}

static enum status remove_segment(struct journal *journal, uint64_t start, struct error *error)
{
    char *path = segment_path(journal, start);
    enum status status = file_remove(path, error);
    free(path);
    return status;
}

enum status journal_drop(struct journal *journal, uint64_t position, struct error *error)
{
    while (!journal_is_empty(journal) &&
           (segment_count(journal) > 1 ? journal_oldest_end(journal) : journal->end) <= position) {
        if (journal->spare_count < MAX_SPARES)
            journal->spares[journal->spare_count++] = starts(journal)[0];
        else
            TRY(remove_segment(journal, starts(journal)[0], error));
        journal->starts.size -= sizeof(uint64_t);
        memmove(starts(journal), starts(journal) + 1, journal->starts.size);
    }
    while (journal_is_empty(journal) && journal->spare_count > 0)
        TRY(remove_segment(journal, journal->spares[--journal->spare_count], error));
    return STATUS_OK;
}
