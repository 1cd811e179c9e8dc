/* What the table of commands runs, once the words have been checked against it. */
#pragma once

#include "doors/cli/cli.h"

/* operations.c: each makes a request of the engine or a server. */
enum ow_exit ow_run_send(struct ow_cli *cli);
enum ow_exit ow_run_status(struct ow_cli *cli);
enum ow_exit ow_run_review(struct ow_cli *cli);
enum ow_exit ow_run_list(struct ow_cli *cli);
enum ow_exit ow_run_action(struct ow_cli *cli); /* The command's name is the action's. */
enum ow_exit ow_run_resolve(struct ow_cli *cli);
enum ow_exit ow_run_correct(struct ow_cli *cli);
enum ow_exit ow_run_adopt(struct ow_cli *cli);
enum ow_exit ow_run_release(struct ow_cli *cli);

/* Adds --version and --distinct-from to a request. */
void ow_copy_submit_options(const struct ow_cli *cli, json_t *body);

/* Adds the options that narrow a list to its filter. */
void ow_copy_filters(const struct ow_cli *cli, json_t *filter);

/* takeover.c: `adopt`, unless it is given one subject and its result. */
enum ow_exit ow_run_takeover(struct ow_cli *cli);

/* revise.c */
enum ow_exit ow_run_revision(struct ow_cli *cli);

/* Each has a file of its name. */
enum ow_exit ow_run_audit(struct ow_cli *cli);
enum ow_exit ow_run_doctor(struct ow_cli *cli);
enum ow_exit ow_run_export(struct ow_cli *cli);
enum ow_exit ow_run_init(struct ow_cli *cli);
enum ow_exit ow_run_login(struct ow_cli *cli);
enum ow_exit ow_run_protect(struct ow_cli *cli);
enum ow_exit ow_run_proxy(struct ow_cli *cli);
enum ow_exit ow_run_publish(struct ow_cli *cli);
enum ow_exit ow_run_retry(struct ow_cli *cli);
enum ow_exit ow_run_run(struct ow_cli *cli);
enum ow_exit ow_run_verify(struct ow_cli *cli);

/* drill.c */
enum ow_exit ow_run_drill(struct ow_cli *cli);
enum ow_exit ow_run_drill_worker(struct ow_cli *cli);

/* upkeep.c */
enum ow_exit ow_run_backup(struct ow_cli *cli);
enum ow_exit ow_run_restore(struct ow_cli *cli);
enum ow_exit ow_run_move(struct ow_cli *cli);
enum ow_exit ow_run_prune(struct ow_cli *cli);

/* mcp.c */
enum ow_exit ow_run_mcp(struct ow_cli *cli);
enum ow_exit ow_run_wrap(struct ow_cli *cli);

/* handover.c: another part of the program does all the work. */
enum ow_exit ow_run_serve(struct ow_cli *cli);
enum ow_exit ow_run_demo(struct ow_cli *cli);
enum ow_exit ow_run_render(struct ow_cli *cli);
enum ow_exit ow_run_task(struct ow_cli *cli);
enum ow_exit ow_run_help(struct ow_cli *cli);
enum ow_exit ow_run_version(struct ow_cli *cli);
