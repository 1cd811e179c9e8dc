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

let:
  authorization: "Bearer {{with.token}}"
  history: "{{with.url}}/conversations.history?channel={{with.channel}}&include_all_metadata=true"
  # Slack answers 200 whatever happened. An error that is not listed, such as internal_error, may
  # have come after the message was posted.
  verdicts:
    unknown:
      - {status: 200, body: {/ok: false}}
    throttled:
      - {status: 200, body: {/ok: false, /error: {one_of: [ratelimited, rate_limited, message_limit_exceeded]}}}
    rejected:
      - status: 200
        body:
          /ok: false
          /error: {one_of: [no_text, msg_too_long, is_archived, invalid_arguments, invalid_charset]}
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
        body: {/ok: false, /error: {one_of: [channel_not_found, not_in_channel]}}
        explain: "check the channel's id, and invite the app to it"
      - status: 200
        body: {/ok: false, /error: {one_of: [not_allowed_token_type, metadata_must_be_sent_from_app]}}
        explain: "use the app's bot token, which starts with xoxb-"
      - status: 200
        body:
          /ok: false
          /error: {one_of: [accesslimited, enterprise_is_restricted, team_access_not_granted, messages_tab_disabled]}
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
                text:
                  when: with.markup
                  then: "{{content.text | text}}"
                  else: "{{content.text | replace '&' '&amp;' | replace '<' '&lt;' | replace '>' '&gt;'}}"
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
    verify:
      readback:
        http:
          url: "{{let.history}}&latest={{result.ts}}&inclusive=true&limit=1"
          headers: {Authorization: "{{let.authorization}}"}
        # Not the text, in which Slack rewrites links and emoji.
        expect: {/messages/0/metadata/event_payload/key: "{{op.key}}"}
        verdicts: "{{let.verdicts}}"
    doctor:
      - http: {url: "{{let.history}}&limit=1", headers: {Authorization: "{{let.authorization}}"}}
        verdicts: "{{let.verdicts}}"
