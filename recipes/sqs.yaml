# Messages on an Amazon SQS FIFO queue. It has no lookup and no read-back: to read a message is to
# take it from its consumer.
with:
  queue:
    required: true
    pattern: 'https?://.+\.fifo'
    expected: the URL of a FIFO queue, which ends in .fifo; a standard queue enforces no key
  region: {required: true, pattern: "[a-z0-9-]+", expected: a region such as eu-west-1}
  access_key: {required: true}
  secret_key: {required: true}
  session_token: {}
  url: {type: url, default: "https://sqs.{{with.region}}.amazonaws.com"}

target: "{{with.queue}}"

# A FIFO queue's limit, without batches or high throughput.
rate: 300/1s

intents:
  send_message:
    description: Put a message on the queue. Messages of one group are delivered in order.
    steps:
      - name: send
        reaches: delivery_started
        routes:
          - name: api
            http:
              url: "{{with.url}}/"
              headers:
                Content-Type: application/x-amz-json-1.0
                X-Amz-Target: AmazonSQS.SendMessage
              auth:
                sigv4:
                  service: sqs
                  region: "{{with.region}}"
                  access_key: "{{with.access_key}}"
                  secret_key: "{{with.secret_key}}"
                  session_token: "{{with.session_token?}}"
              json:
                QueueUrl: "{{with.queue}}"
                MessageBody: "{{content.body | text}}"
                MessageGroupId: "{{content.group? | or 'onceward' | text}}"
                MessageDeduplicationId: "{{op.key}}"
            contract: {key: {scope: "{{with.queue}}", lifetime: 5m}}
            result: {id: /MessageId}
            verdicts:
              throttled:
                # RequestThrottled, ThrottlingException and KmsThrottled.
                - {status: 400-599, body: {/__type: {contains: Throttl}}}
              denied:
                - {status: 403, explain: "check the keys, this machine's clock and the permission sqs:SendMessage"}
                - {status: 400, body: {/__type: {contains: AccessDenied}}}
                - {status: 400, body: {/__type: {contains: InvalidSecurity}}}
