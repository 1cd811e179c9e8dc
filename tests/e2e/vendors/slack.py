"""chat.postMessage and conversations.history, after Slack's API description and metadata guide."""
import re
import time

from support import Json
from support.web import Request, Response, json_response
from vendors.mock import Mock

TOKEN = "xoxb-good"
CHANNEL = "C0123ABCD"
EMOJI = {"🎉": "tada", "⚠\ufe0f": "warning", "1\ufe0f\u20e3": "one", "™": "tm",
         "ℹ\ufe0f": "information_source"}
TEXT_MAX = 4000


def error(code: str) -> Response:
    return json_response({"ok": False, "error": code})


def stored(text: str) -> str:
    """As the guide to formatting has it: entities, names for emoji, and links in brackets."""
    def rewrite(found: re.Match[str]) -> str:
        if found["mention"]:
            return f"<{found['mention']}>"
        if found["name"]:
            return f"<{'mailto:' if '@' in found[0] else 'http://'}{found[0]}|{found[0]}>"
        return f"<{found[0]}>" if found["url"] else found[0]

    text = re.sub("&(?!amp;|lt;|gt;)", "&amp;", text.strip())
    text = re.sub(r"<(?P<mention>[@#]\w+)\|.*?>|<.*?>|(?P<url>https?://[!-~]+)"
                  r"|(?P<name>(\w+@)?\w+(\.\w+)*\.(com|org))", rewrite, text, flags=re.ASCII)
    for emoji, name in EMOJI.items():
        text = text.replace(emoji, f":{name}:")
    return text


class Slack(Mock):
    def add(self, **fields: Json) -> Json:
        stamp = f"{int(time.time())}.{len(self.effects):06}"
        self.effects.append({"type": "message", "ts": stamp, **fields})
        return self.effects[-1]

    def handle(self, request: Request) -> Response:
        arguments = request.json if request.body else request.query
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return error("invalid_auth")
        if arguments.pop("channel") != CHANNEL:
            return error("channel_not_found")
        if request.path == "/conversations.history":
            return self._history(arguments)
        assert request.path == "/chat.postMessage"
        if not arguments["text"].strip():
            return error("no_text")
        text = stored(arguments["text"])[:10 * TEXT_MAX]
        for start in range(0, len(text), TEXT_MAX):
            message = self.add(**{**arguments, "text": text[start:start + TEXT_MAX]})
        return json_response({"ok": True, "channel": CHANNEL, "ts": message["ts"],
                              "message": message})

    def _history(self, query: dict[str, str]) -> Response:
        oldest, latest = query.get("oldest", "0"), query.get("latest", "9")
        messages = [message for message in reversed(self.effects)
                    if oldest < message["ts"] < latest
                    or (query.get("inclusive") == "true" and message["ts"] in (oldest, latest))]
        if query.get("include_all_metadata") != "true":
            messages = [{**message, "metadata": {}} for message in messages]
        start = int(query.get("cursor", "+0=").removeprefix("+").removesuffix("="))
        end = start + min(int(query.get("limit", 100)), 999)
        cursor = f"+{end}=" if end < len(messages) else ""  # Base64 needs encoding in a URL.
        return json_response({"ok": True, "messages": messages[start:end], "has_more": bool(cursor),
                              "response_metadata": {"next_cursor": cursor}})
