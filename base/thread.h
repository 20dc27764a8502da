#pragma once

#include <pthread.h>

/* Starts a thread under a name of up to 15 bytes, for profilers. Aborts if the system has none to
 * give. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *context);
