/* Keeps a fixed number of operations in flight: a slot starts its next when its last is done. */
#pragma once

#include "tests/bench/driver/measurement.h"
#include "tests/bench/driver/system.h"

/* Connects to the system. `load` must outlive the generator. */
struct generator *generator_open(const struct system *system, const char *address,
                                 const struct load *load);

/* Gives each slot one operation, and more until it has had `rounds` in all and `seconds` have
 * passed. Then waits for those in flight. A later run goes on where this one ended. */
struct measurement generator_run(struct generator *generator, uint64_t rounds, double seconds);

void generator_close(struct generator *generator);
