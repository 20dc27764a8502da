#include "service/access/token_set.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"

struct candidate {
    struct token token; /* first, so that a candidate sorts as its token does */
    size_t line;
    bool is_repeated;
};

typedef int order_fn(const void *left, const void *right);

static int by_hash(const void *left, const void *right)
{
    return memcmp(((const struct token *)left)->hash, ((const struct token *)right)->hash,
                  HASH_BYTES);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct token *)left)->caller.name,
                  ((const struct token *)right)->caller.name);
}

enum status token_set_read_file(const char *path, struct buffer *text, struct error *error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return error_system(error, "cannot read %s", path);
    if (!S_ISREG(file.st_mode))
        return error_set(error, STATUS_INVALID, "%s is not a regular file", path);
    if ((file.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return error_set(error, STATUS_INVALID,
                         "others than its owner may write %s: give it the mode 600", path);
    return file_read_small(path, text, error);
}

static void note_fault(struct token_set *set, const char *path, size_t line, const char *cause)
{
    if (set->fault.status == STATUS_OK)
        error_describe(&set->fault, STATUS_INVALID, "%s, line %zu: %s", path, line, cause);
}

/* There is no telling which of two such lines is meant, so neither counts. */
static void mark_repeats(struct token_set *set, const char *path, struct buffer *candidates,
                         order_fn *order, const char *cause)
{
    struct candidate *all = BUFFER_ITEMS(candidates, struct candidate);
    size_t count = BUFFER_COUNT(candidates, struct candidate);
    if (count > 1)
        qsort(all, count, sizeof *all, order);
    for (size_t i = 1; i < count; i++) {
        if (order(&all[i - 1], &all[i]) == 0) {
            all[i - 1].is_repeated = all[i].is_repeated = true;
            note_fault(set, path, all[i].line, cause);
        }
    }
}

struct token_set *token_set_parse(const char *path, struct span text)
{
    struct token_set *set = memory_new(1, sizeof *set);
    set->references = 1;
    struct buffer candidates = {0};
    for (size_t number = 1; text.size > 0; number++) {
        struct span line = token_next_line(&text);
        struct candidate candidate = {.line = number};
        struct error error;
        if (token_line_name(line).size == 0)
            continue;
        if (token_parse(line, &set->arena, &candidate.token, &error) == STATUS_OK)
            *BUFFER_PUSH(&candidates, struct candidate) = candidate;
        else
            note_fault(set, path, number, error.message);
    }
    mark_repeats(set, path, &candidates, by_name, "another line has the same name");
    mark_repeats(set, path, &candidates, by_hash, "another line has the same hash");

    size_t count = BUFFER_COUNT(&candidates, struct candidate);
    struct token *tokens = arena_new(&set->arena, count, sizeof *tokens);
    for (size_t i = 0; i < count; i++)
        if (!BUFFER_ITEMS(&candidates, struct candidate)[i].is_repeated)
            tokens[set->count++] = BUFFER_ITEMS(&candidates, struct candidate)[i].token;
    set->tokens = tokens;
    buffer_free(&candidates);
    return set;
}

struct token_set *token_set_retain(struct token_set *set)
{
    set->references++;
    return set;
}

void token_set_release(struct token_set *set)
{
    if (set == NULL || --set->references > 0)
        return;
    arena_free(&set->arena);
    free(set);
}

const struct token *token_set_find(const struct token_set *set, const uint8_t hash[HASH_BYTES])
{
    /* The time that this takes can tell of hashes only, which lead to no token. */
    struct token wanted;
    memcpy(wanted.hash, hash, HASH_BYTES);
    return bsearch(&wanted, set->tokens, set->count, sizeof wanted, by_hash);
}
