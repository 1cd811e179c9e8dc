/* An operation's record, for people. */
#pragma once

#include "doors/cli/cli.h"

enum ow_exit ow_exit_of_record(const json_t *record);
enum ow_style ow_style_of_record(const json_t *record);

/* With --json, the record itself. Its `next` is first made fit to paste after this run. */
void ow_show_record(const struct ow_cli *cli, json_t *record);

bool ow_checks_pass(const json_t *checks);
void ow_show_check(const struct ow_terminal *terminal, const json_t *check);

/* "id 12, url https://..." */
void ow_text_add_result(struct ow_text *text, json_t *result);
