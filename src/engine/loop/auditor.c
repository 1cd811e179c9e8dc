#include "engine/loop/auditor.h"

#include "base/json.h"
#include "engine/loop/job.h"

#define PAGE "4"
#define LOOK_BACK_MS (5 * OW_SECOND_MS) /* At another's round, or after a fault of the ledger. */
#define LEASE_MS (10 * OW_MINUTE_MS)

static const struct ow_actor actor = {OW_NOTICE_CALLER, OW_ROLE_OPERATOR};

struct ow_auditor {
    struct ow_engine *engine;
    const struct ow_destination *destination;
    struct event *timer;
    json_t *page; /* Of ow_view_articles(): the one at hand, or just done; else NULL. */
    size_t out;
};

struct audit_job {
    struct ow_job job;          /* It keeps the page that was just done, if any. */
    struct ow_auditor *auditor; /* Only for the loop. */
    const struct ow_destination *destination;
    int64_t wake_at; /* If there is no page to do. */
};

static int64_t number_in(const json_t *round, const char *key)
{
    return json_integer_value(json_object_get(round, key));
}

/* `round` is {began_at}, and until it is over {worker, lease_end_at, after?}. */
static enum ow_code advance(struct audit_job *own, json_t *round, struct ow_error *err)
{
    struct ow_transaction *tx = &own->job.tx;
    int64_t worker = number_in(round, "worker");
    bool is_mine = worker == ow_store_worker(tx->store);
    if (worker && !is_mine && tx->now < number_in(round, "lease_end_at") &&
        ow_store_worker_lives(tx->store, worker))
        return OW_OK;
    if (is_mine && own->job.kept) {
        json_object_del(round, "after");
        ow_json_set_text(round, "after", ow_json_text(own->job.kept, "next"));
        worker = json_object_get(round, "after") ? worker : 0;
    }
    if (!worker) {
        json_object_del(round, "worker");
        int64_t due_at = number_in(round, "began_at") + own->destination->audit_ms;
        if (tx->now < due_at) {
            own->wake_at = due_at;
            return OW_OK;
        }
        json_object_set_new(round, "began_at", json_integer(tx->now));
    }
    json_object_set_new(round, "worker", json_integer(ow_store_worker(tx->store)));
    json_object_set_new(round, "lease_end_at", json_integer(tx->now + LEASE_MS));
    json_t *filter = json_pack("{ss ss ss*}", "destination", own->destination->name, "limit", PAGE,
                               "after", ow_json_text(round, "after"));
    enum ow_code code =
        ow_view_articles(tx, &(struct ow_query){.actor = actor, .filter = filter}, err);
    json_decref(filter);
    return code;
}

static enum ow_code take_page(struct ow_job *job, struct ow_error *err)
{
    struct audit_job *own = (struct audit_job *)job;
    /* Under no destination, which would count as in use. */
    const struct ow_subject place = {"", "audits", own->destination->name};
    json_t *round = NULL;
    enum ow_code code = ow_store_subject(job->tx.store, &place, &round, err);
    if (code == OW_OK)
        code = advance(own, round, err);
    if (code == OW_OK)
        code = ow_store_set_subject(job->tx.store, &place, round, err);
    json_decref(round);
    return code;
}

static void wake_at(struct ow_auditor *auditor, int64_t at)
{
    /* The timer does not count the time that the machine sleeps. */
    struct timeval delay = ow_timeval(ow_earlier(ow_later(at - ow_now(), 0), OW_HOUR_MS));
    evtimer_add(auditor->timer, &delay);
}

static void rechecked(void *context, const struct ow_reply *reply)
{
    struct ow_auditor *auditor = context;
    if (reply->err->code == OW_UNAVAILABLE) { /* The page is to be done again. */
        json_decref(auditor->page);
        auditor->page = NULL;
    }
    if (--auditor->out == 0)
        wake_at(auditor, auditor->page ? 0 : ow_now() + LOOK_BACK_MS);
}

static void recheck_page(struct ow_job *job, const struct ow_error *err)
{
    const struct audit_job *own = (struct audit_job *)job;
    struct ow_auditor *auditor = own->auditor;
    if (job->engine->stopping)
        return;
    if (err->code != OW_OK || !job->tx.document) {
        wake_at(auditor, own->wake_at ? own->wake_at : ow_now() + LOOK_BACK_MS);
        return;
    }
    auditor->page = json_incref(job->tx.document);
    const json_t *articles = json_object_get(auditor->page, "articles");
    const struct ow_listener listener = {.reply = rechecked, .context = auditor};
    json_t *body = json_pack("{sb}", "audit", true);
    for (size_t i = 0; i < json_array_size(articles); i++) {
        const json_t *article = json_array_get(articles, i);
        const struct ow_reference reference = {ow_json_text(article, "caller"),
                                               ow_json_text(article, "id")};
        if (!ow_article_is_auditable(article))
            continue;
        auditor->out++;
        ow_engine_act(job->engine, &actor, &reference, "recheck", body, &listener);
    }
    json_decref(body);
    if (auditor->out == 0)
        wake_at(auditor, 0);
}

static void wake(evutil_socket_t unused, short events, void *context)
{
    static const struct ow_job_kind kind = {sizeof(struct audit_job), take_page, recheck_page,
                                            NULL};
    (void)unused, (void)events;
    struct ow_auditor *auditor = context;
    if (auditor->engine->stopping)
        return;
    struct audit_job *own = ow_job_new(auditor->engine, &kind, NULL);
    own->auditor = auditor;
    own->destination = auditor->destination;
    own->job.kept = auditor->page;
    auditor->page = NULL;
    ow_job_run(&own->job, OW_WRITES);
}

void ow_auditors_start(struct ow_engine *engine)
{
    const struct ow_config *config = engine->config;
    engine->auditors = ow_alloc(config->destination_count + 1, sizeof *engine->auditors);
    struct ow_auditor *auditor = engine->auditors;
    for (size_t i = 0; i < config->destination_count; i++) {
        if (config->destinations[i].audit_ms == 0)
            continue;
        *auditor = (struct ow_auditor){.engine = engine,
                                       .destination = &config->destinations[i],
                                       .timer = ow_must(evtimer_new(engine->loop, wake, auditor))};
        wake_at(auditor++, 0);
    }
}

void ow_auditors_free(struct ow_engine *engine)
{
    for (struct ow_auditor *auditor = engine->auditors; auditor && auditor->timer; auditor++) {
        event_free(auditor->timer);
        json_decref(auditor->page);
    }
    free(engine->auditors);
}
