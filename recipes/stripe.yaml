# Refunds and customers on Stripe. It keeps a key for a day, but replays a 500 as faithfully as a
# success, so each object also carries our key in its metadata, by which it is found.
with:
  api_key:
    required: true
    pattern: "[sr]k_.+"
    expected: a secret or restricted key, which starts with sk_ or rk_
  url: {type: url, default: "https://api.stripe.com"}

rate: {writes: [25/1s]}

let:
  version: 2026-07-29.dahlia
  headers: {Authorization: "Bearer {{with.api_key}}", Stripe-Version: "{{let.version}}"}
  keyed:
    Authorization: "Bearer {{with.api_key}}"
    Stripe-Version: "{{let.version}}"
    Idempotency-Key: "{{op.key}}"
  contract: {key: {scope: account, lifetime: 24h}}
  # The lists, not the search index, which lags.
  paging: {last: /id, parameter: starting_after, more: /has_more}
  ours: {/metadata/onceward: "{{op.key}}"}
  refund: {id: /id, status: {optional: /status}}
  verdicts:
    throttled:
      - {status: 400, body: {/error/code: rate_limit}}
    denied:
      - {status: 401, explain: the key is wrong or has expired; make a new one}
      - {status: 403, explain: the restricted key needs write access to this resource}
    unknown:
      - status: 4xx
        body: {/error/type: idempotency_error}
        explain: Stripe has had another request with this key, which may have been applied
      - {status: 424, explain: a service that Stripe depends on has failed}

intents:
  refund:
    description: Refund an amount of a payment, in the currency's smallest unit, such as cents.
    schema:
      type: object
      required: [payment_intent, amount]
      properties:
        payment_intent: {type: string}
        amount: {type: integer}
        reason: {enum: [duplicate, fraudulent, requested_by_customer]}
    steps:
      - name: refund
        routes:
          - name: api
            http:
              url: "{{with.url}}/v1/refunds"
              headers: "{{let.keyed}}"
              form:
                payment_intent: "{{content.payment_intent}}"
                # Required, since without it Stripe refunds all that is left.
                amount: "{{content.amount}}"
                reason: "{{content.reason?}}"
                metadata: {onceward: "{{op.key}}"}
            contract: "{{let.contract}}"
            result: "{{let.refund}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          http:
            url: "{{with.url}}/v1/refunds?limit=100&payment_intent={{content.payment_intent}}"
            headers: "{{let.headers}}"
          paging: "{{let.paging}}"
          items: /data
          match: "{{let.ours}}"
          result: "{{let.refund}}"
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      readback:
        http: {url: "{{with.url}}/v1/refunds/{{result.id}}", headers: "{{let.headers}}"}
        expect: {/amount: "{{content.amount}}", /status: {one_of: [pending, succeeded]}}
        verdicts: "{{let.verdicts}}"
    doctor:
      - http: {url: "{{with.url}}/v1/refunds?limit=1", headers: "{{let.headers}}"}
        verdicts: "{{let.verdicts}}"

  create_customer:
    description: Create a customer, with a name and optionally a mail address.
    steps:
      - name: create
        routes:
          - name: api
            http:
              url: "{{with.url}}/v1/customers"
              headers: "{{let.keyed}}"
              form:
                name: "{{content.name}}"
                email: "{{content.email?}}"
                metadata: {onceward: "{{op.key}}"}
            contract: "{{let.contract}}"
            result: {id: /id}
            verdicts: "{{let.verdicts}}"
        lookup:
          http: {url: "{{with.url}}/v1/customers?limit=100", headers: "{{let.headers}}"}
          since: {parameter: "created[gte]", format: unix}
          paging: "{{let.paging}}"
          items: /data
          match: "{{let.ours}}"
          result: {id: /id}
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      readback:
        http: {url: "{{with.url}}/v1/customers/{{result.id}}", headers: "{{let.headers}}"}
        expect: "{{let.ours}}"
        verdicts: "{{let.verdicts}}"
    doctor:
      - http: {url: "{{with.url}}/v1/customers?limit=1", headers: "{{let.headers}}"}
        verdicts: "{{let.verdicts}}"
