/* A second opinion on JSON, from Jansson. It is kept apart, as its names clash with ours. */
#pragma once

#include "base/span.h"

enum opinion {
    PEER_NO,
    PEER_YES,
    PEER_UNSURE /* it cannot hold huge numbers, half a surrogate pair, or a NUL in a key */
};

enum opinion peer_accepts(struct span text);

/* It compares numbers as doubles. */
enum opinion peer_equals(struct span left, struct span right);
