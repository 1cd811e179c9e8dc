# Mail. SMTP has no key, so a message in doubt is looked for by its Message-ID, and never resent.
with:
  url: {type: url, required: true}
  from: {required: true}
  user: {}
  password: {secret: true}
  mailpit: {type: url}
  imap: {type: url}
  imap_user: {default: "{{with.user?}}"}
  imap_password: {secret: true, default: "{{with.password?}}"}

let:
  id: "{{op.key}}@{{with.from | domain}}"
  in_mailpit: {url: "{{with.mailpit?}}/api/v1/search?query=message-id:{{op.key}}"}
  in_imap:
    url: "{{with.imap?}}"
    user: "{{with.imap_user?}}"
    password: "{{with.imap_password?}}"
    # A search is for any part of a header, so the angle brackets make it exact.
    search: {Message-ID: "<{{let.id}}>"}

intents:
  send:
    description: >-
      Send a plain-text mail. Each of `to`, `cc`, `bcc` and `reply_to` is an address, or several with
      commas between them.
    schema:
      type: object
      properties:
        to: {type: string}
        cc: {type: string}
        bcc: {type: string}
        reply_to: {type: string}
        subject: {type: string}
        text: {type: string}
      required: [to, subject, text]
    steps:
      - name: send
        reaches: delivery_started
        routes:
          - name: smtp
            before:
              - if: "{{content.html | or content.attachments | or ''}}"
                refuse: >-
                  the mail would go without its `html` or `attachments`, which this recipe does not
                  send. Put all in `text`
              - if: >-
                  {{content.Cc | or content.CC | or content.Bcc | or content.BCC | or content.replyTo | or content.reply-to | or content.Reply-To | or ''}}
                refuse: the mail would go without some addresses. Spell their fields `cc`, `bcc` and `reply_to`
            smtp:
              url: "{{with.url}}"
              user: "{{with.user?}}"
              password: "{{with.password?}}"
              from: "{{with.from}}"
              to: "{{content.to}}"
              cc: "{{content.cc?}}"
              bcc: "{{content.bcc?}}"
              reply_to: "{{content.reply_to?}}"
              subject: "{{content.subject}}"
              text: "{{content.text}}"
              message_id: "{{let.id}}"
            timeout: 2m
        lookup:
          when: with.imap
          then: {imap: "{{let.in_imap}}", items: /messages, ask_first: true}
          else:
            when: with.mailpit
            http: "{{let.in_mailpit}}"
            items: /messages
            match: {/MessageID: "{{let.id}}"}
            ask_first: true
        provides: {message_id: "{{let.id}}"}
    verify:
      when: with.imap
      then:
        readback: {imap: "{{let.in_imap}}", expect: {/found: true}}
      else:
        when: with.mailpit
        readback: {http: "{{let.in_mailpit}}", expect: {/messages/0/MessageID: "{{let.id}}"}}
    doctor:
      when: not with.imap
      then:
        when: with.mailpit
        then:
          - http: "{{let.in_mailpit}}"
            verdicts: {rejected: [{status: 404, explain: "no Mailpit answers here. Check `mailpit`"}]}
            result: {messages: /messages}
