#include "service/access/certificates.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/report.h"
#include "crypto/hash.h"
#include "service/access/reloader.h"

struct certificates {
    struct pem_files files;
    struct reloader *reloader;

    /* The last reading. */
    struct pem found;
    struct error fault;

    pthread_mutex_t lock;
    struct pem in_use;
    uint64_t edition;
};

static void look(void *context, struct buffer *state)
{
    struct certificates *certificates = context;
    struct pem *found = &certificates->found;
    pem_free(found);
    certificates->fault = (struct error){0};
    if (pem_read(&certificates->files, found, &certificates->fault) != STATUS_OK) {
        buffer_add_text(state, certificates->fault.message);
        return;
    }
    uint8_t hash[HASH_BYTES] = {0};
    const char *texts[] = {found->certificate, found->key, found->authority};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash_chain(hash, hash, span_text(texts[i] != NULL ? texts[i] : ""));
    buffer_add(state, span_of(hash, sizeof hash));
}

static enum status use_found(struct certificates *certificates)
{
    TRY(certificates->fault.status);
    TRY(pem_check(&certificates->files, &certificates->found, &certificates->fault));
    pthread_mutex_lock(&certificates->lock);
    pem_free(&certificates->in_use);
    certificates->in_use = pem_copy(&certificates->found);
    certificates->edition++;
    pthread_mutex_unlock(&certificates->lock);
    return STATUS_OK;
}

static void take(void *context)
{
    struct certificates *certificates = context;
    if (use_found(certificates) == STATUS_OK)
        report(REPORT_INFO, "reloaded the TLS files");
    else
        report(REPORT_ERROR, "%s; the TLS files from before stay in use",
               certificates->fault.message);
}

enum status certificates_open(const struct pem_files *files, struct certificates **result,
                              struct error *error)
{
    struct certificates *certificates = memory_new(1, sizeof *certificates);
    certificates->files = *files;
    pthread_mutex_init(&certificates->lock, NULL);
    struct buffer state = {0};
    look(certificates, &state);
    enum status status = use_found(certificates);
    if (status == STATUS_OK) {
        certificates->reloader =
            reloader_start((struct reloading){look, take, certificates}, buffer_span(&state));
        *result = certificates;
    } else {
        *error = certificates->fault;
        certificates_close(certificates);
    }
    buffer_free(&state);
    return status;
}

void certificates_close(struct certificates *certificates)
{
    if (certificates->reloader != NULL)
        reloader_stop(certificates->reloader);
    pem_free(&certificates->found);
    pem_free(&certificates->in_use);
    pthread_mutex_destroy(&certificates->lock);
    free(certificates);
}

bool certificates_have_authority(const struct certificates *certificates)
{
    return certificates->files.authority != NULL;
}

bool certificates_copy_if_newer(struct certificates *certificates, uint64_t *edition,
                                struct pem *pem)
{
    pthread_mutex_lock(&certificates->lock);
    bool is_newer = *edition != certificates->edition;
    if (is_newer)
        *pem = pem_copy(&certificates->in_use);
    *edition = certificates->edition;
    pthread_mutex_unlock(&certificates->lock);
    return is_newer;
}
