"""Mastodon's statuses and media, after its API reference and its PostStatusService."""
from email import message_from_bytes

from support import Json
from support.ports import Ports
from support.web import Request, Response, json_response
from vendors.mock import Mock

TOKEN = "mastodon-good-token"
SIGNATURES = {"image/png": b"\x89PNG", "image/gif": b"GIF8"}


def error(status: int, message: str) -> Response:
    return json_response({"error": message}, status)


class Mastodon(Mock):
    """Its `effects` are the posts."""

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.media: dict[str, Json] = {}
        self.keeps_keys = True
        self.drops_as_spam = False
        self.processing_fails = False
        self._by_key: dict[str, Json] = {}

    def handle(self, request: Request) -> Response:
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return error(401, "The access token is invalid")
        if request.path == "/api/v1/apps/verify_credentials":
            return json_response({"name": "onceward"})
        if request.path == "/api/v2/media":
            return self._upload(request)
        if request.path == "/api/v1/statuses":
            return self._post(request.json, request.headers["Idempotency-Key"])
        if media := self.media.get(request.path.removeprefix("/api/v1/media/")):
            return self._progress(media)
        for status in self.effects:
            if request.path == f"/api/v1/statuses/{status['id']}":
                return json_response({**status, "text": None})
            if request.path == f"/api/v1/statuses/{status['id']}/source":
                return json_response({"id": status["id"], "text": status["text"]})
        return error(404, "Record not found")

    def _upload(self, request: Request) -> Response:
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        parts = {part.get_param("name", header="Content-Disposition"): part
                 for part in message_from_bytes(head + request.body).walk()}
        kind, content = parts["file"].get_content_type(), parts["file"].get_payload(decode=True)
        if not content.startswith(SIGNATURES[kind]):
            return error(422, "Validation failed: File content type is invalid")
        id = str(22000 + len(self.media))
        # An animation becomes a video, in the background.
        self.media[id] = {"id": id, "bytes": content, "polls_left": 2 * (kind == "image/gif"),
                          "description": parts["description"].get_payload(decode=True).decode()}
        return self._attachment(self.media[id], 202)

    def _progress(self, media: Json) -> Response:
        media["polls_left"] = max(media["polls_left"] - 1, 0)
        if self.processing_fails and not media["polls_left"]:
            return error(422, "Error processing thumbnail for uploaded media")
        return self._attachment(media, 206)

    def _attachment(self, media: Json, status_if_busy: int) -> Response:
        url = None if media["polls_left"] else f"{self.url}/media/{media['id']}"
        return json_response({"id": media["id"], "url": url}, 200 if url else status_if_busy)

    def _post(self, body: Json, key: str | None) -> Response:
        if key in self._by_key:  # Whatever the request says this time.
            return json_response(self._by_key[key])
        media_ids = body.get("media_ids", [])
        if any(self.media[id]["polls_left"] for id in media_ids):
            return error(422, "Cannot attach files that have not finished processing.")
        if len(body["status"]) > 500:
            return error(422, "Validation failed: Text character limit of 500 exceeded")
        id = str(103254962155278888 + len(self.effects))
        status = {"id": id, "url": f"{self.url}/@bot/{id}", "text": body["status"].strip(),
                  "visibility": body["visibility"],
                  "media_attachments": [{"id": id} for id in media_ids]}
        if not self.drops_as_spam:
            self.effects.append(status)
            if key and self.keeps_keys:
                self._by_key[key] = status
        return json_response(status)
