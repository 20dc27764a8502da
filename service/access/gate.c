#include "service/access/gate.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "service/access/reloader.h"
#include "service/access/token_set.h"

static const struct error REVOKED = {.status = STATUS_UNAUTHENTICATED,
                                     .message = "the token was revoked"};
static const struct error NARROWED = {.status = STATUS_FORBIDDEN,
                                      .message = "the token has lost rights since the call began"};

struct gate {
    const char *path;
    struct reloader *reloader;

    /* The last reading. */
    struct buffer text;
    struct error fault;

    pthread_mutex_t lock;
    struct token_set *set;
    _Atomic uint64_t edition;
};

static void look(void *context, struct buffer *state)
{
    struct gate *gate = context;
    gate->text.size = 0;
    gate->fault = (struct error){0};
    if (token_set_read_file(gate->path, &gate->text, &gate->fault) != STATUS_OK)
        gate->text.size = 0;
    buffer_add_text(state, gate->fault.message);
    buffer_add(state, buffer_span(&gate->text));
}

static enum status use_text(struct gate *gate)
{
    struct token_set *set = token_set_parse(gate->path, buffer_span(&gate->text));
    if (gate->fault.status == STATUS_OK)
        gate->fault = set->fault;
    pthread_mutex_lock(&gate->lock);
    struct token_set *old = gate->set;
    gate->set = set;
    gate->edition++;
    pthread_mutex_unlock(&gate->lock);
    token_set_release(old);
    return gate->fault.status;
}

static void take(void *context)
{
    struct gate *gate = context;
    if (use_text(gate) == STATUS_OK)
        report(REPORT_INFO, "reloaded the tokens: %zu are valid", gate->set->count);
    else
        report(REPORT_ERROR, "reloaded the tokens: %zu are valid, and the rest are refused: %s",
               gate->set->count, gate->fault.message);
}

enum status gate_open(const char *path, struct gate **result, struct error *error)
{
    struct gate *gate = memory_new(1, sizeof *gate);
    gate->path = path;
    pthread_mutex_init(&gate->lock, NULL);
    struct buffer state = {0};
    look(gate, &state);
    enum status status = use_text(gate);
    if (status == STATUS_OK) {
        gate->reloader = reloader_start((struct reloading){look, take, gate}, buffer_span(&state));
        *result = gate;
    } else {
        *error = gate->fault;
        gate_close(gate);
    }
    buffer_free(&state);
    return status;
}

void gate_close(struct gate *gate)
{
    if (gate->reloader != NULL)
        reloader_stop(gate->reloader);
    token_set_release(gate->set);
    buffer_free(&gate->text);
    pthread_mutex_destroy(&gate->lock);
    free(gate);
}

/* Release the pass even if it has no token. */
static struct pass look_up(struct gate *gate, const uint8_t hash[HASH_BYTES])
{
    pthread_mutex_lock(&gate->lock);
    struct token_set *set = token_set_retain(gate->set);
    pthread_mutex_unlock(&gate->lock);
    const struct token *token = token_set_find(set, hash);
    return (struct pass){token != NULL ? &token->caller : NULL, token, set};
}

enum status gate_admit(struct gate *gate, struct span authorization, unsigned rights,
                       struct pass *pass, struct error *error)
{
    static const char scheme[] = "Bearer ";
    *pass = (struct pass){.caller = gate == NULL ? &CALLER_TRUSTED : NULL};
    if (gate == NULL)
        return STATUS_OK;
    if (authorization.size < sizeof scheme ||
        strncasecmp((const char *)authorization.data, scheme, strlen(scheme)) != 0)
        return error_set(error, STATUS_UNAUTHENTICATED,
                         "the server needs a token, as \"authorization: Bearer TOKEN\"");
    uint8_t hash[HASH_BYTES];
    token_hash(text_trim(span_from(authorization, strlen(scheme))), hash);
    *pass = look_up(gate, hash);
    enum status status = pass->caller != NULL ? caller_check(pass->caller, rights, error)
                                              : error_set(error, STATUS_UNAUTHENTICATED,
                                                          "the token is unknown or revoked");
    if (status != STATUS_OK)
        pass_release(pass);
    return status;
}

uint64_t gate_edition(const struct gate *gate)
{
    return gate != NULL ? gate->edition : 0;
}

const struct error *gate_objection(struct gate *gate, const struct pass *pass)
{
    if (pass->token == NULL)
        return NULL;
    struct pass now = look_up(gate, pass->token->hash);
    const struct error *objection = &REVOKED;
    if (now.caller != NULL)
        objection = caller_includes(now.caller, pass->caller) ? NULL : &NARROWED;
    pass_release(&now);
    return objection;
}

void pass_release(struct pass *pass)
{
    token_set_release(pass->set);
    *pass = (struct pass){0};
}
