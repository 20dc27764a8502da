#pragma once

/* Debian builds Abseil with its deadlock detector on, which puts one lock for the whole process
 * around each that gRPC takes. This turns it off, as in other builds. Before gRPC starts. */
void abseil_stop_debugging(void);
