# Issues and comments in one project of Jira Cloud. It enforces no key, so each carries ours.
# Version 2 of the API takes text, where version 3 wants a tree of nodes.
with:
  url: {type: url, required: true}
  email: {required: true}
  token: {required: true}
  project: {required: true, pattern: "[A-Z][A-Z0-9_]+", expected: a project's key such as OPS}
  issue_type: {default: Task}

target: "{{with.url}}/{{with.project}}"

# The limit for one issue, which is the tightest.
rate: {writes: [20/2s, 100/30s]}

let:
  api: "{{with.url}}/rest/api/2"
  auth: {basic: {user: "{{with.email}}", password: "{{with.token}}"}}
  summary: "{{content.summary | trim | at_most '255'}}"
  comments: "{{let.api}}/issue/{{content.issue}}/comment"
  # The list of comments is not documented to give their properties, so the key is in the text.
  marker: "onceward {{op.key}}"
  verdicts:
    denied:
      - {status: 401, explain: Jira does not accept the email and the API token; tokens expire}
      - {status: 403, explain: "the account needs Browse projects, Create issues and Add comments"}
      - {status: 404, explain: "no such project or issue, or the account may not see it"}
  # Elsewhere Jira takes a bad token for no token, and goes on as it would for a stranger.
  log_in:
    http: {url: "{{let.api}}/myself", auth: "{{let.auth}}"}
    verdicts: "{{let.verdicts}}"
  doctor:
    - "{{let.log_in}}"
    - http: {url: "{{let.api}}/project/{{with.project}}", auth: "{{let.auth}}"}
      verdicts: "{{let.verdicts}}"

intents:
  create_issue:
    description: Create an issue, with a summary and a description in Jira's wiki markup.
    steps:
      - name: create
        routes:
          - name: api
            before: ["{{let.log_in}}"]
            http:
              url: "{{let.api}}/issue"
              auth: "{{let.auth}}"
              json:
                fields:
                  project: {key: "{{with.project}}"}
                  issuetype: {name: "{{with.issue_type}}"}
                  summary: "{{let.summary}}"
                  description: "{{content.description? | at_most '32767'}}"
                properties: [{key: onceward, value: {operation: "{{op.key}}"}}]
            result: {id: /id, issue: /key}
            verdicts: "{{let.verdicts}}"
        lookup:
          # Only the search lists issues. It lags, and cannot ask for a property that no app indexes.
          http:
            method: POST
            url: "{{let.api}}/search/jql"
            auth: "{{let.auth}}"
            json:
              jql: project = "{{with.project}}" AND creator = currentUser() AND created >= -14d ORDER BY created DESC
              fields: [key]
              properties: [onceward]
              maxResults: 100
          paging: {token: /nextPageToken, parameter: nextPageToken}
          items: /issues
          match: {/properties/onceward/operation: "{{op.key}}"}
          result: {id: /id, issue: /key}
          verdicts: "{{let.verdicts}}"
          ask_first: true
        provides: {url: "{{with.url}}/browse/{{result.issue}}"}
    verify:
      readback:
        http:
          url: "{{let.api}}/issue/{{result.id}}?fields=summary&properties=onceward"
          auth: "{{let.auth}}"
        # Not the description, which Jira converts to its own format and back.
        expect: {/fields/summary: "{{let.summary}}", /properties/onceward/operation: "{{op.key}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"

  comment:
    description: Comment in Jira's wiki markup on the issue with this key.
    schema:
      type: object
      required: [issue, body]
      properties: {issue: {type: string, examples: ["{{with.project}}-1"]}, body: {type: string}}
    steps:
      - name: comment
        routes:
          - name: api
            before: ["{{let.log_in}}"]
            http:
              url: "{{let.comments}}"
              auth: "{{let.auth}}"
              json: {body: "{{content.body | at_most '32700'}}\n\n{{let.marker}}"}
            result: {id: /id}
            verdicts: "{{let.verdicts}}"
        lookup:
          # Oldest first, so that a new comment moves no page.
          http: {url: "{{let.comments}}?orderBy=created&maxResults=100", auth: "{{let.auth}}"}
          paging: {offset: startAt, total: /total}
          items: /comments
          match: {/body: {contains: "{{let.marker}}"}}
          result: {id: /id}
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      readback:
        http: {url: "{{let.comments}}/{{result.id}}", auth: "{{let.auth}}"}
        expect: {/body: {contains: "{{let.marker}}"}}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"
