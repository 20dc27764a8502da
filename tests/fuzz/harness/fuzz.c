#include "tests/fuzz/harness/fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "crypto/random.h"

struct error error;

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\nThe last error: %s: %s\n", file, line,
            condition, error.field, error.message);
    abort();
}

bool is_refused(enum status status)
{
    if (status == STATUS_OK)
        return false;
    CHECK(error.status == status && status != STATUS_SYSTEM && error.message[0] != '\0');
    CHECK(text_is_utf8(span_text(error.message)) && text_is_utf8(span_text(error.field)));
    return true;
}

size_t take_choice(struct span *input, size_t count)
{
    if (input->size == 0)
        return 0;
    size_t choice = input->data[0] % count;
    *input = span_from(*input, 1);
    return choice;
}

struct span take_part(struct span *input, uint8_t separator, struct arena *arena)
{
    size_t size = 0;
    while (size < input->size && input->data[size] != separator)
        size++;
    size_t padding = -size % sizeof(uint64_t);
    uint8_t *copy = (uint8_t *)arena_allocate(arena, padding + size) + padding;
    memcpy(copy, input->data, size);
    *input = span_from(*input, smaller(size + 1, input->size));
    return span_of(copy, size);
}

void damage(struct buffer *bytes, struct span edits)
{
    enum {
        FLIP,
        ZERO,
        COPY,
        CUT,
        KINDS,
        EDIT_BYTES = 5,
        COPIED_BYTES = 256
    };
    for (; edits.size >= EDIT_BYTES && bytes->size > 0; edits = span_from(edits, EDIT_BYTES)) {
        size_t offset = (size_t)(edits.data[1] << 8 | edits.data[2]) % bytes->size;
        size_t operand = (size_t)(edits.data[3] << 8 | edits.data[4]);
        size_t left = bytes->size - offset;
        size_t source = operand % bytes->size;
        switch (edits.data[0] % KINDS) {
        case FLIP:
            bytes->data[offset] ^= (uint8_t)operand;
            break;
        case ZERO:
            memset(bytes->data + offset, 0, smaller(operand, left));
            break;
        case COPY:
            memmove(bytes->data + offset, bytes->data + source,
                    smaller(COPIED_BYTES, smaller(left, bytes->size - source)));
            break;
        default:
            bytes->size = offset;
        }
    }
}

/* Files */

static char *folder;

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    if (folder == NULL) {
        folder = file_path(getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp", "fuzz-XXXXXX");
        CHECK(mkdtemp(folder) != NULL && atexit(remove_folder) == 0);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void scratch_write(const char *name, struct span bytes)
{
    int file = open(scratch_path(name), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    CHECK(file >= 0 && file_write_at(file, bytes, 0) && ftruncate(file, (off_t)bytes.size) == 0);
    close(file);
}

int fsync(int fd)
{
    (void)fd;
    return 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

/* Random numbers */

static _Atomic uint64_t draws;

static void draw_bytes(void *bytes, size_t size)
{
    uint64_t seed[randombytes_SEEDBYTES / sizeof(uint64_t)] = {draws++};
    randombytes_buf_deterministic(bytes, size, (const uint8_t *)seed);
}

static uint32_t draw_number(void)
{
    uint32_t number;
    draw_bytes(&number, sizeof number);
    return number;
}

/* What libFuzzer calls */

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    static randombytes_implementation repeatable = {.random = draw_number, .buf = draw_bytes};
    randombytes_set_implementation(&repeatable);
    CHECK_OK(random_start(&error));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    error = (struct error){0};
    fuzz(span_of(data, size), &arena);
    arena_free(&arena);
    return 0;
}
