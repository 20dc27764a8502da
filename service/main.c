/* quipud: opens the store, serves it until a signal comes, and closes it. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/report.h"
#include "crypto/master.h"
#include "crypto/random.h"
#include "service/access/token_command.h"
#include "service/grpc_log.h"
#include "service/http/http.h"
#include "service/methods.h"
#include "service/options.h"
#include "service/transport/server.h"
#include "store/backup/backup.h"
#include "store/integrity/integrity.h"

/* For jemalloc, which stands in for glibc's allocator: those heaps fragment, and creep upwards. A
 * thread of its own hands freed memory back to the kernel. Each arena keeps some, so there are few.
 * Huge pages, which many systems give unasked, would take a tenth more memory. */
const char *malloc_conf =
    "background_thread:true,max_background_threads:1,dirty_decay_ms:2000,narenas:2,thp:never";

/* Before any thread starts, so that all inherit the mask and only `sigwait` sees the signals. */
static sigset_t prepare_to_serve(void)
{
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    /* Tables and connections together soon pass the usual soft limit of 1,024 files. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return stop_signals;
}

/* The ports are open while the store recovers, so that health can say "not serving". */
static enum status serve_until_signal(struct service *service, struct http *http,
                                      const struct options *options,
                                      const struct store_settings *store_settings,
                                      const sigset_t *stop_signals, struct error *error)
{
    struct address address = options->listen;
    char text[ADDRESS_TEXT_BYTES];
    address_format(&address, text);
    struct server_settings settings = {text, options->keepalive_seconds * 1000};
    struct server *server;
    TRY(server_start(service, &settings, &server, &address.port, error));
    struct store *store;
    if (store_open(store_settings, &store, error) != STATUS_OK) {
        server_stop(server);
        return error->status;
    }
    service->store = store;
    http_set_store(http, store);

    address_format(&address, text);
    printf("listening on %s\n", text);
    fflush(stdout);
    sigwait(stop_signals, &(int){0});
    report(REPORT_INFO, "stopping");
    http_set_store(http, NULL);
    server_stop(server);
    store_close(store);
    return STATUS_OK;
}

/* Points `*key` to `room` with the key in it, or to nothing if the source is the data folder. */
static enum status load_key(struct key_source source, struct secret *room,
                            const struct secret **key, struct error *error)
{
    *key = source.file != NULL || source.command != NULL ? room : NULL;
    if (source.file != NULL)
        return master_read_file(source.file, room, error);
    return source.command != NULL ? master_read_command(source.command, room, error) : STATUS_OK;
}

static enum status serve(const struct options *options, const struct store_settings *settings,
                         struct error *error)
{
    sigset_t stop_signals = prepare_to_serve();
    budget_set(options->memory_bytes);
    grpc_log_adopt();
    struct service service = {
        .methods = METHODS, .method_count = METHOD_COUNT, .started_at = instant_now()};
    struct http *http = NULL;
    int holder;
    TRY(address_reserve(&options->listen, &holder, error));
    enum status status = access_open(&options->access, &service.gate, &service.certificates, error);
    if (status == STATUS_OK && !options->http.is_off)
        status = http_start(&service, &options->http.address, &http, error);
    close(holder);
    if (status == STATUS_OK)
        status = serve_until_signal(&service, http, options, settings, &stop_signals, error);
    http_stop(http);
    access_close(service.gate, service.certificates);
    return status;
}

static enum status run_command(const struct options *options, struct secret keys[2],
                               struct error *error)
{
    if (options->command == COMMAND_LIST_BACKUPS)
        return backup_list(options->backup_dir, stdout, error);
    if (options->command == COMMAND_RESTORE)
        return backup_restore(options->backup_dir, options->generation, options->data, stdout,
                              error);
    if (options->command == COMMAND_FORGET_BACKUPS)
        return backup_forget(options->data, stdout, error);
    if (options->command == COMMAND_REPAIR)
        return repair_store(options->data,
                            options->drop_after.is_given ? &options->drop_after.position : NULL,
                            stdout, error);

    struct store_settings settings = {.folder = options->data,
                                      .backup_folder = options->backup_dir,
                                      .backup_keep = options->backup_keep,
                                      .floor_bytes = options->min_free_bytes};
    TRY(load_key(options->master_key, &keys[0], &settings.master_key, error));
    if (options->command == COMMAND_SERVE)
        return serve(options, &settings, error);
    if (options->command == COMMAND_GIVE_UP_KEYS)
        return store_give_up_keys(&settings, options->lost_keys, stdout, error);

    const struct secret *next;
    TRY(load_key(options->new_master_key, &keys[1], &next, error));
    TRY(store_rotate_key(&settings, next, error));
    puts("The keys are under the new master key. Destroy every copy of the old one.");
    return STATUS_OK;
}

static enum status run(const struct options *options, struct error *error)
{
    umask(S_IRWXG | S_IRWXO);
    /* A core dump would hold keys and personal data that no erasure reaches. */
    if (prctl(PR_SET_DUMPABLE, 0) != 0)
        return error_system(error, "cannot turn core dumps off");
    TRY(random_start(error));
    struct secret *keys = secret_memory_new(2 * sizeof *keys);
    enum status status = run_command(options, keys, error);
    secret_memory_free(keys);
    return status;
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "token") == 0)
        return token_command(count - 1, arguments + 1);
    struct options options;
    struct error error;
    if (options_parse(count, arguments, &options, &error) != STATUS_OK) {
        fprintf(stderr, "quipud: %s\nTry \"quipud --help\".\n", error.message);
        return EXIT_USAGE;
    }
    if (options.wants_help) {
        options_print_help(options.command, stdout);
    } else if (options.wants_version) {
        puts("quipud " QUIPU_VERSION);
    } else if (run(&options, &error) != STATUS_OK) {
        fprintf(stderr, "quipud: %s\n", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
