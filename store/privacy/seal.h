/* Takes the personal values out of a new event, and seals them under their subjects' keys. One
 * thread at a time. An Erase waits while a sealer exists, as it may hold a key. */
#pragma once

#include "crypto/keys.h"
#include "store/log/submission.h"
#include "store/privacy/marks.h"

struct sealer;

/* Payloads and sealed parts go into `arena`. */
struct sealer *sealer_new(struct keys *keys, struct arena *arena);
void sealer_free(struct sealer *sealer);

struct sealed_event {
    Quipu__V1__NewEvent event; /* as it is stored */
    const struct marking *marking;
};

/* `rules` are the event's type's. `sealed` lasts until the next call. Makes keys for new subjects.
 * A stream's drafts come in their order, from one array. Those that need sealed parts have them
 * after `sealer_end_stream`, which must follow whether this fails or not. */
MUST_USE enum status sealer_seal(struct sealer *sealer, struct rules rules, struct span stream,
                                 const struct checked_event *checked, struct draft *draft,
                                 struct sealed_event *sealed, struct error *error);
void sealer_end_stream(struct sealer *sealer);
