/* Takes the personal values out of a new event, and seals them under their subjects' keys. One
 * thread at a time. An Erase waits while a sealer exists, as it may hold a key. */
#pragma once

#include "crypto/keys.h"
#include "store/privacy/marks.h"

struct sealer;

struct sealer *sealer_new(struct keys *keys);
void sealer_free(struct sealer *sealer);

struct sealed_event {
    Quipu__V1__NewEvent event; /* as it is stored */
    struct span parts;
    const struct marking *marking;
};

/* `event` has been checked, and `rules` are its type's. `sealed` lasts until the next call. Makes
 * keys for new subjects. */
MUST_USE enum status sealer_seal(struct sealer *sealer, struct rules rules, struct span stream,
                                 const Quipu__V1__NewEvent *event, struct sealed_event *sealed,
                                 struct error *error);
