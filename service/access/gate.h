/* From a bearer token to its rights, for any protocol. It follows the tokens file: only what that
 * holds now gives access, so a line that cannot be read gives none. Any thread; only opening and
 * closing block. */
#pragma once

#include "store/caller.h"

/* NULL is a gate that lets everyone do everything. */
struct gate;

/* What a request was let in with. A zeroed one is none. */
struct pass {
    const struct caller *caller; /* lasts until the pass is released */
    const struct token *token;
    struct token_set *set;
};

/* Refuses a file with any fault. Borrows `path`. */
MUST_USE enum status gate_open(const char *path, struct gate **gate, struct error *error);
void gate_close(struct gate *gate);

/* `authorization` is the value of that header, or empty. With STATUS_UNAUTHENTICATED or
 * STATUS_FORBIDDEN there is no pass. */
MUST_USE enum status gate_admit(struct gate *gate, struct span authorization, unsigned rights,
                                struct pass *pass, struct error *error);

/* Changes with the tokens. Whoever holds a pass for long must then ask `gate_objection`. */
uint64_t gate_edition(const struct gate *gate);

/* NULL if the pass still holds. Otherwise why it does not, which lasts for good. */
const struct error *gate_objection(struct gate *gate, const struct pass *pass);

void pass_release(struct pass *pass);
