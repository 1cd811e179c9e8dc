# Messages in one Slack channel. Slack enforces no key, so each carries ours in its metadata.
with:
  token: {required: true}
  channel:
    required: true
    pattern: "[CGD][A-Z0-9]+"
    expected: a channel's id such as C0123ABCD, shown under its details; history cannot be read by name
  markup: {default: "false", pattern: true|false, expected: true or false}
  url: {type: url, default: "https://slack.com/api"}

target: "{{with.url}}/{{with.channel}}"

# Slack takes one message a second in a channel, and short bursts.
rate: [60/1m, 10/5s]

let:
  authorization: "Bearer {{with.token}}"
  history: "{{with.url}}/conversations.history?channel={{with.channel}}&include_all_metadata=true"
  # Slack rewrites emoji, links and mentions, which leaves the text's words whole. There are none
  # to compare if it may rewrite within a word: at a symbol, a keycap, an address or a label.
  words: "{{content.text | percent | replace '%20' ' ' | replace '%0A' ' ' | replace '%2F' ' '
    | replace '%EF%B8%8F' ''
    | matches '.*([^ ]%(C2%A[9E]|E2%80%BC|E2%(8[^0]|[^8].)%..|E3%8[0A]%[9B][079D]|F0%9F%..%..)[^ ]|%E2%8(3%A3|4%B9)\
      |[^ ](%..|[_~]|[.-][.-])[[:alnum:].-]*([.][[:alpha:]]|http)|%3C%(21|23|40)[^ ]*%7C).*'
    | pick '' content.text | replace '\uFE0F' ''
    | replace ' ' ',' | replace '/' ',' | replace '&' ',' | replace '<' ',' | replace '>' ',' | list}}"
  # Slack answers 200 whatever happened. An error that is not listed, such as internal_error, may
  # have come after the message was posted.
  verdicts:
    unknown:
      - {status: 200, body: {/ok: false}}
    throttled:
      - status: 200
        body:
          /ok: false
          /error: {one_of: [ratelimited, rate_limited, message_limit_exceeded, request_timeout]}
      - status: 200
        body: {/ok: false, /error: {one_of: [org_login_required, team_added_to_org]}}
        explain: the workspace is moving into an organisation, and is closed until that is done
        wait: 1m
    rejected:
      - status: 200
        body:
          /ok: false
          /error:
            one_of: [no_text, msg_too_long, is_archived, as_user_not_supported, cannot_reply_to_message,
                     invalid_arguments, invalid_arg_name, invalid_array_arg, invalid_charset, invalid_form_data,
                     invalid_post_type, missing_post_type, invalid_metadata_format, invalid_metadata_schema,
                     metadata_too_large, invalid_blocks, invalid_blocks_format, msg_blocks_too_long,
                     markdown_text_conflict, missing_file_data, attachment_payload_limit_exceeded,
                     too_many_attachments, too_many_contact_cards, slack_connect_canvas_sharing_blocked,
                     slack_connect_file_link_sharing_blocked, slack_connect_lists_sharing_blocked]
    denied:
      - status: 200
        body:
          /ok: false
          /error: {one_of: [not_authed, invalid_auth, account_inactive, token_expired, token_revoked]}
        explain: Slack does not accept the token; install the app again for a new one
      - status: 200
        body: {/ok: false, /error: {one_of: [missing_scope, no_permission]}}
        explain: "the app needs chat:write, and channels:history or groups:history"
      - status: 200
        body: {/ok: false, /error: {one_of: [channel_not_found, not_in_channel, team_not_found]}}
        explain: "check the channel's id, and invite the app to it"
      - status: 200
        body: {/ok: false, /error: {one_of: [not_allowed_token_type, is_bot, metadata_must_be_sent_from_app]}}
        explain: "use the app's bot token, which starts with xoxb-"
      - status: 200
        body:
          /ok: false
          /error:
            one_of: [accesslimited, app_access_restricted, channel_is_limited_access, enterprise_is_restricted,
                     team_access_not_granted, messages_tab_disabled, send_on_behalf_not_allowed,
                     two_factor_setup_required, deprecated_endpoint, method_deprecated, unknown_method]
      - {status: 200, body: {/ok: false, /error: {contains: restricted_action}}}
      - {status: 200, body: {/ok: false, /error: {contains: access_denied}}}

intents:
  post_message:
    description: Post a message to the channel.
    steps:
      - name: post
        routes:
          - name: api
            http:
              url: "{{with.url}}/chat.postMessage"
              headers:
                Authorization: "{{let.authorization}}"
                Content-Type: application/json; charset=utf-8
              json:
                channel: "{{with.channel}}"
                text:  # Slack splits a longer one into several messages.
                  when: with.markup
                  then: "{{content.text | text | at_most '4000'}}"
                  else: "{{content.text | replace '&' '&amp;' | replace '<' '&lt;' | replace '>' '&gt;'
                    | at_most '4000'}}"
                mrkdwn: {when: not with.markup, then: false}
                metadata: {event_type: onceward_operation, event_payload: {key: "{{op.key}}"}}
            result: {ts: /ts}
            verdicts: "{{let.verdicts}}"
        lookup:
          http:
            url: "{{let.history}}&limit=200"
            headers: {Authorization: "{{let.authorization}}"}
          since: {parameter: oldest, format: unix, margin: 10m}
          paging: {token: /response_metadata/next_cursor, parameter: cursor}
          items: /messages
          match: {/metadata/event_payload/key: "{{op.key}}"}
          result: {ts: /ts}
          verdicts: "{{let.verdicts}}"
          ask_first: true
          always: true  # A proxy or gateway that repeats the request makes a second message.
    verify:
      readback:
        http:
          url: "{{let.history}}&latest={{result.ts}}&inclusive=true&limit=1"
          headers: {Authorization: "{{let.authorization}}"}
        expect:
          /messages/0/metadata/event_payload/key: "{{op.key}}"
          /messages/0: {mentions: ["{{op.key}}", "{{let.words}}"]}  # With the key, for a text that has no words.
        verdicts: "{{let.verdicts}}"
    doctor:
      - http: {url: "{{let.history}}&limit=1", headers: {Authorization: "{{let.authorization}}"}}
        verdicts: "{{let.verdicts}}"
