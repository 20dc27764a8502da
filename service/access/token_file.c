#include "service/access/token_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "service/access/token_set.h"

struct edit {
    const char *path;
    int file; /* locked */
    struct stat about;
    struct buffer text;
};

/* Whoever held the lock before may have put another file in this one's place. */
static enum status begin(struct edit *edit, int flags, struct error *error)
{
    struct stat present;
    do {
        if (edit->file >= 0)
            close(edit->file);
        edit->file = open(edit->path, O_RDONLY | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
        if (edit->file < 0 || flock(edit->file, LOCK_EX) != 0 ||
            fstat(edit->file, &edit->about) != 0 || stat(edit->path, &present) != 0)
            return error_system(error, "cannot open %s", edit->path);
    } while (present.st_ino != edit->about.st_ino);
    return token_set_read_file(edit->path, &edit->text, error);
}

/* The server must still be able to read a file that root has changed. */
static bool write_draft(int draft, const struct stat *like, struct span text)
{
    return file_write_at(draft, text, 0) && fchown(draft, like->st_uid, like->st_gid) == 0 &&
           fchmod(draft, like->st_mode & ACCESSPERMS) == 0 && fsync(draft) == 0;
}

static enum status commit(const struct edit *edit, struct span text, struct error *error)
{
    char *target = realpath(edit->path, NULL);
    if (target == NULL)
        return error_system(error, "cannot open %s", edit->path);
    struct buffer name = {0};
    buffer_printf(&name, "%s.XXXXXX", target);
    int draft = mkostemp(buffer_text(&name), O_CLOEXEC);
    enum status status = draft >= 0 && write_draft(draft, &edit->about, text)
                             ? file_replace(buffer_text(&name), target, error)
                             : error_system(error, "cannot write a new %s", edit->path);
    if (draft >= 0 && status != STATUS_OK)
        unlink(buffer_text(&name));
    if (draft >= 0)
        close(draft);
    buffer_free(&name);
    free(target);
    return status;
}

static void end(struct edit *edit)
{
    if (edit->file >= 0)
        close(edit->file);
    buffer_free(&edit->text);
}

static enum status check_addition(const struct edit *edit, const char *name, struct error *error)
{
    struct token_set *set = token_set_parse(edit->path, buffer_span(&edit->text));
    *error = set->fault;
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->tokens[i].caller.name, name) == 0)
            error_describe(error, STATUS_INVALID,
                           "%s has a token \"%s\" already: revoke it, or choose another name",
                           edit->path, name);
    token_set_release(set);
    return error->status;
}

static void add_line(struct buffer *text, const struct token *token)
{
    if (text->size > 0 && text->data[text->size - 1] != '\n')
        buffer_add_byte(text, '\n');
    char hash[2 * HASH_BYTES + 1];
    hash_hex(hash, span_of(token->hash, sizeof token->hash));
    buffer_printf(text, "%s %s", token->caller.name, hash);
    token_add_rights(&token->caller, text);
    buffer_add_byte(text, '\n');
}

enum status token_file_add(const char *path, const struct token *token, struct error *error)
{
    struct edit edit = {.path = path, .file = -1};
    enum status status = begin(&edit, O_CREAT, error);
    if (status == STATUS_OK)
        status = check_addition(&edit, token->caller.name, error);
    if (status == STATUS_OK) {
        add_line(&edit.text, token);
        status = commit(&edit, buffer_span(&edit.text), error);
    }
    end(&edit);
    return status;
}

enum status token_file_remove(const char *path, const char *name, struct error *error)
{
    struct edit edit = {.path = path, .file = -1};
    struct buffer kept = {0};
    enum status status = begin(&edit, 0, error);
    for (struct span text = buffer_span(&edit.text); text.size > 0;) {
        struct span line = token_next_line(&text);
        if (!span_is(token_line_name(line), name))
            buffer_add(&kept, line);
    }
    if (status == STATUS_OK && kept.size == edit.text.size)
        status = error_set(error, STATUS_NOT_FOUND, "%s has no token \"%s\"", path, name);
    if (status == STATUS_OK)
        status = commit(&edit, buffer_span(&kept), error);
    buffer_free(&kept);
    end(&edit);
    return status;
}
