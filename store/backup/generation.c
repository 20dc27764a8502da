#include "store/backup/generation.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/message.h"
#include "base/wire.h"
#include "store/log/term.h"

enum {
    DEFAULT_KEEP = 7
};

static const uint8_t NO_HASH[HASH_BYTES];

static struct path path_of(const char *folder, uint64_t number)
{
    char name[sizeof "generations/18446744073709551615"];
    snprintf(name, sizeof name, "generations/%" PRIu64, number);
    return path_in(folder, name);
}

struct path generation_file_path(const char *folder, const char *name)
{
    return path_in(path_in(folder, "files").text, name);
}

bool generation_next_file(struct span *files, char name[NAME_MAX + 1])
{
    struct span text;
    if (!wire_read_bytes(files, &text))
        return false;
    snprintf(name, NAME_MAX + 1, "%.*s", SPAN_ARGS(text));
    return true;
}

enum status generations_list(const char *folder, struct arena *arena, struct generations *list,
                             struct error *error)
{
    char **names;
    TRY(file_list(path_in(folder, "generations").text, arena, &names, error));
    size_t count = 0;
    while (names[count] != NULL)
        count++;
    *list = (struct generations){arena_new(arena, count + 1, sizeof(uint64_t)), 0};
    for (size_t i = 0; i < count; i++)
        if (names[i][0] != '0' && json_uint64(span_text(names[i]), &list->numbers[list->count]))
            list->count++;
    return STATUS_OK;
}

/* A name that led out of its folder would make a restore write there. */
static bool has_plain_names(struct span files)
{
    for (char name[NAME_MAX + 1]; generation_next_file(&files, name);)
        if (name[0] == '.' || strchr(name, '.') == NULL || strchr(name, '/') != NULL)
            return false;
    return files.size == 0;
}

static bool decode(struct span bytes, struct arena *arena, struct generation *generation)
{
    struct span stored;
    struct span about;
    uint8_t hash[HASH_BYTES];
    if (!wire_read_fixed(&bytes, HASH_BYTES, &stored))
        return false;
    hash_chain(hash, NO_HASH, bytes);
    if (!span_equals(stored, span_of(hash, sizeof hash)) || !wire_read_bytes(&bytes, &about) ||
        !wire_read_varint(&bytes, &generation->keep))
        return false;
    generation->about = message_unpack(&quipu__v1__generation__descriptor, about, arena, SIZE_MAX);
    generation->files = bytes;
    return generation->about != NULL && generation->about->taken_at != NULL &&
           has_plain_names(bytes);
}

enum status generation_read(const char *folder, uint64_t number, struct arena *arena,
                            struct generation *generation, struct error *error)
{
    if (number == 0) {
        struct generations list;
        TRY(generations_list(folder, arena, &list, error));
        if (list.count == 0)
            return error_set(error, STATUS_NOT_FOUND, "there is no backup in %s", folder);
        number = list.numbers[list.count - 1];
    }
    struct path path = path_of(folder, number);
    if (!file_exists(path.text))
        return error_set(error, STATUS_NOT_FOUND, "there is no generation %" PRIu64 " in %s",
                         number, folder);
    struct buffer bytes = {0};
    enum status status = file_load(path.text, &bytes, error);
    if (status == STATUS_OK && !decode(arena_copy(arena, buffer_span(&bytes)), arena, generation))
        status = error_set(error, STATUS_DAMAGED, "%s is damaged", path.text);
    buffer_free(&bytes);
    return status;
}

int64_t generations_newest_seconds(const char *folder)
{
    struct arena arena = {0};
    struct generation newest;
    struct error ignored;
    int64_t seconds = generation_read(folder, 0, &arena, &newest, &ignored) == STATUS_OK
                          ? newest.about->taken_at->seconds
                          : 0;
    arena_free(&arena);
    return seconds;
}

static enum status save(const char *folder, const struct generation *generation,
                        struct arena *arena, struct error *error)
{
    TRY(file_make_folder(path_in(folder, "generations").text, error));
    struct buffer bytes = {0};
    buffer_extend(&bytes, HASH_BYTES);
    wire_add_bytes(&bytes, message_encode(generation->about, arena));
    wire_add_varint(&bytes, generation->keep);
    buffer_add(&bytes, generation->files);
    hash_chain(bytes.data, NO_HASH, span_from(buffer_span(&bytes), HASH_BYTES));
    enum status status =
        file_save(path_of(folder, generation->about->number).text, buffer_span(&bytes), error);
    buffer_free(&bytes);
    return status;
}

/* So that a start without the flag deletes no more than the one before. */
static enum status inherit_keep(const char *folder, struct generations list, struct arena *arena,
                                uint64_t *keep, struct error *error)
{
    struct generation earlier = {.keep = DEFAULT_KEEP};
    enum status status = STATUS_DAMAGED;
    while (status == STATUS_DAMAGED && list.count > 0)
        status = generation_read(folder, list.numbers[--list.count], arena, &earlier, error);
    *keep = earlier.keep;
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

enum status generations_add(const char *folder, struct generation *generation, struct arena *arena,
                            struct error *error)
{
    struct generations list;
    TRY(generations_list(folder, arena, &list, error));
    if (generation->keep == 0)
        TRY(inherit_keep(folder, list, arena, &generation->keep, error));
    generation->about->number = list.count > 0 ? list.numbers[list.count - 1] + 1 : 1;
    TRY(save(folder, generation, arena, error));
    /* One whose list cannot be read takes no good one's place. */
    for (uint64_t kept = 1; kept < generation->keep && list.count > 0;) {
        struct generation earlier;
        kept += generation_read(folder, list.numbers[--list.count], arena, &earlier, error) ==
                STATUS_OK;
    }
    for (size_t i = 0; i < list.count; i++)
        TRY(file_remove(path_of(folder, list.numbers[i]).text, error));
    return STATUS_OK;
}

static struct term term_of_file(const char *name)
{
    return term_of(&(struct term_key){0}, TERM_KEY, span_text(name));
}

static void note_used(struct term_map *used, struct span files)
{
    for (char name[NAME_MAX + 1]; generation_next_file(&files, name);)
        term_map_at(used, term_of_file(name));
}

/* A generation whose list is damaged cannot be restored, so it holds no file back. */
static enum status note_generation(const char *folder, uint64_t number, struct term_map *used,
                                   struct error *error)
{
    struct arena arena = {0};
    struct generation generation;
    enum status status = generation_read(folder, number, &arena, &generation, error);
    if (status == STATUS_OK)
        note_used(used, generation.files);
    arena_free(&arena);
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

static enum status sweep(const char *folder, struct term_map *used, struct arena *arena,
                         struct error *error)
{
    struct generations list;
    TRY(generations_list(folder, arena, &list, error));
    for (size_t i = 0; i < list.count; i++)
        TRY(note_generation(folder, list.numbers[i], used, error));
    char **names;
    TRY(file_list(path_in(folder, "files").text, arena, &names, error));
    for (; *names != NULL; names++)
        if (term_map_find(used, term_of_file(*names)) == NULL)
            TRY(file_remove(generation_file_path(folder, *names).text, error));
    return STATUS_OK;
}

enum status generations_sweep(const char *folder, struct span spared, struct error *error)
{
    struct arena arena = {0};
    struct term_map used = {0};
    note_used(&used, spared);
    enum status status = sweep(folder, &used, &arena, error);
    term_map_free(&used);
    arena_free(&arena);
    return status;
}
