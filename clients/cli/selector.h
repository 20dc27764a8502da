/* The options that choose events and their form, the same for every command that has them. */
#pragma once

#include "clients/cli/options.h"

struct selector {
    char *stream;
    char *category;
    struct name_list types;
    struct name_list tags;
};

/* Every request's `max_versions` has entries of this layout and encoding. */
struct version_caps {
    Quipu__V1__ReadRequest__MaxVersionsEntry **entries;
    size_t count;
};

option_take_fn take_version_cap; /* struct version_caps */

#define SET_VERSION_CAPS(request, caps)                                                            \
    ((request).max_versions = (void *)(caps).entries, (request).n_max_versions = (caps).count)

/* Rows for an option table. */
// clang-format off
#define SELECTOR_ROWS(selector)                                                                    \
    {"STREAM", AT_MOST_ONCE, take_name, &(selector).stream, "only this stream"},                   \
    {"--category NAME", AT_MOST_ONCE, take_name, &(selector).category,                             \
     "only streams with this name up to the first '-'"},                                           \
    {"--type TYPE", ANY_NUMBER, take_names, &(selector).types, "only events of one of these types"},\
    {"--tag TAG", ANY_NUMBER, take_names, &(selector).tags, "only events with all of these tags"}

#define START_ROWS(request)                                                                        \
    {"--after POSITION", AT_MOST_ONCE, take_number, &(request).after_position,                     \
     "only events after this position"},                                                           \
    {"--after-checkpoint C", AT_MOST_ONCE, take_name, &(request).after_checkpoint,                 \
     "only events after this checkpoint"},                                                         \
    {"--after-version N", AT_MOST_ONCE, take_number, &(request).after_version,                     \
     "only events after this version of STREAM"}

#define WITHHOLD_ROW(request)                                                                      \
    {"--withhold", AT_MOST_ONCE, take_flag, &(request).withhold_personal,                          \
     "leave personal values sealed"}

#define UPCAST_ROWS(request, caps)                                                                 \
    {"--raw", AT_MOST_ONCE, take_flag, &(request).raw, "events as stored, with no upcasting"},     \
    {"--max-version TYPE=N", ANY_NUMBER, take_version_cap, &(caps),                                \
     "upcast this type only up to version N"}
// clang-format on

/* NULL if every event is selected. */
Quipu__V1__Query *selector_query(const struct selector *selector, struct arena *arena);
