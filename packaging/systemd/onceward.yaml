# yaml-language-server: $schema=/usr/share/onceward/onceward.schema.json
# The configuration of onceward.service. After a change: systemctl reload onceward
# Put credentials in /etc/onceward/environment, as NAME=VALUE, and write ${NAME} here.
# The service can write only below /var/lib/onceward, so give paths in full.

ledger: /var/lib/onceward/onceward.db
listen: 127.0.0.1:7411

# With no callers, only the server's own user may submit; others need the token in LEDGER.token.
# callers:
#   ci: {token: "${CI_TOKEN}", may: [blog]}
#   editor: {token: "${EDITOR_TOKEN}", may: ["*"], roles: [approver, operator]}

# With no destinations, there is one: `site`, a small blog on 127.0.0.1:7412.
# destinations:
#   blog:
#     recipe: wordpress
#     with: {url: "https://blog.example", user: bot, password: "${WP_PASSWORD}"}
