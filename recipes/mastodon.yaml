# Posts on Mastodon. It keeps a key for an hour. There is no lookup: a post has no hidden place for
# a marker, and two posts may have one text.
with:
  url: {type: url, required: true}
  token: {required: true}
  visibility: {default: public, pattern: public|unlisted|private, expected: "public, unlisted or private"}

rate: {writes: [300/3h]}

let:
  statuses: "{{with.url}}/api/v1/statuses"
  headers: {Authorization: "Bearer {{with.token}}"}
  keyed: {Authorization: "Bearer {{with.token}}", Idempotency-Key: "{{op.key}}"}
  contract: {key: {scope: account, lifetime: 1h}}
  text: "{{content.text | trim}}"
  status: {id: /id, url: /url}
  denied:
    - {status: 401, explain: the token is wrong or was revoked; make a new one}
    - status: 403
      explain: "the token needs write:statuses, write:media and read:statuses, of an account in good standing"
  # It sends no Retry-After, and its X-RateLimit-Reset is a date.
  throttled: [{status: 429, wait: 5m}]
  verdicts:
    denied: "{{let.denied}}"
    throttled: "{{let.throttled}}"
    # Its hashtags are stored after the post.
    unknown: [{status: 422, text: Duplicate record}]
  doctor:
    - http: {url: "{{with.url}}/api/v1/apps/verify_credentials", headers: "{{let.headers}}"}
      verdicts: "{{let.verdicts}}"

intents:
  post:
    description: Post a plain text, of up to 500 characters on most servers.
    steps:
      - name: post
        reaches: delivery_started
        routes:
          - name: api
            http:
              url: "{{let.statuses}}"
              headers: "{{let.keyed}}"
              json: {status: "{{let.text}}", visibility: "{{with.visibility}}"}
            contract: "{{let.contract}}"
            result: "{{let.status}}"
            verdicts: "{{let.verdicts}}"
    verify:
      readback:
        http: {url: "{{let.statuses}}/{{result.id}}/source", headers: "{{let.headers}}"}
        expect: {/text: "{{let.text}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"

  post_picture:
    description: Post a plain text with a picture, and a description for those who cannot see it.
    schema:
      type: object
      required: [text, picture, type, description]
      properties:
        text: {type: string}
        picture:
          type: string
          contentEncoding: base64
          examples: [iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==]
        type: {enum: [image/png, image/jpeg, image/gif, image/webp]}
        description: {type: string}
    steps:
      # A repeat leaves a spare upload, which no reader sees.
      - name: upload
        routes:
          - name: api
            http:
              url: "{{with.url}}/api/v2/media"
              headers: "{{let.headers}}"
              multipart:
                description: "{{content.description}}"
                file:
                  base64: "{{content.picture}}"
                  name: "{{content.type | replace 'image/' 'picture.'}}"
                  type: "{{content.type}}"
            timeout: 2m
            contract: natural
            result: {media: /id}
            verdicts: "{{let.verdicts}}"
      # An animation is converted in the background, and cannot be attached until then.
      - name: process
        job:
          http: {url: "{{with.url}}/api/v1/media/{{result.media}}", headers: "{{let.headers}}"}
          verdicts: {applied: [422], denied: "{{let.denied}}", throttled: "{{let.throttled}}"}
          done: {/url: {present: true}}
          failed: {/error: {present: true}}
          patience: 10m
      - name: post
        reaches: delivery_started
        routes:
          - name: api
            http:
              url: "{{let.statuses}}"
              headers: "{{let.keyed}}"
              json:
                status: "{{let.text}}"
                visibility: "{{with.visibility}}"
                media_ids: ["{{result.media}}"]
            contract: "{{let.contract}}"
            result: "{{let.status}}"
            verdicts: "{{let.verdicts}}"
    verify:
      readback:
        http: {url: "{{let.statuses}}/{{result.id}}", headers: "{{let.headers}}"}
        # Older servers post without an upload that they cannot find.
        expect: {/media_attachments/0/id: "{{result.media}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"
