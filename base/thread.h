#pragma once

#include <pthread.h>

/* Starts a thread under a name of up to 15 bytes, for profilers. Aborts if the system has none to
 * give. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *context);

/* Tell ThreadSanitizer of a hand-over inside a library that it cannot see into: what a thread did
 * before it gave `token` comes before what another does after taking it. */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define THREAD_GIVES(token) __tsan_release(token)
#define THREAD_TAKES(token) __tsan_acquire(token)
#else
#define THREAD_GIVES(token) (void)(token)
#define THREAD_TAKES(token) (void)(token)
#endif
