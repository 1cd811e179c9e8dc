"""EC2 and SQS, after AWS's API models and its pages on idempotency and Signature Version 4.

Unlike the emulator in tests/real, these check signatures, enforce ClientToken, and can lag.
"""
import hashlib
import hmac
import re
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from support import Json
from support.ports import Ports
from support.web import Request, Response, json_response
from vendors.mock import Mock

KEYS = {"region": "eu-west-1", "access_key": "AKIDGOOD", "secret_key": "good/secret+key"}
QUEUE = "https://sqs.example/123456789012/jobs.fifo"


def is_signed(request: Request, service: str) -> bool:
    parts = re.fullmatch(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), "
                         r"Signature=(\w+)", request.headers["Authorization"])
    assert parts
    access_key, scope, signed, signature = parts.groups()
    names = signed.split(";")
    required = {"host", *(name.lower() for name in request.headers if name.startswith("X-Amz-"))}
    if not required <= set(names) or any(name not in request.headers for name in names):
        return False
    canonical = "\n".join([request.method, request.path, "",
                           *(f"{name}:{request.headers[name]}" for name in sorted(names)), "",
                           signed, hashlib.sha256(request.body).hexdigest()])
    stamp = request.headers["X-Amz-Date"]
    key = ("AWS4" + KEYS["secret_key"]).encode()
    for part in stamp[:8], KEYS["region"], service, "aws4_request":
        key = hmac.digest(key, part.encode(), "sha256")
    text = f"AWS4-HMAC-SHA256\n{stamp}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    return (access_key, signature) == (KEYS["access_key"],
                                       hmac.digest(key, text.encode(), "sha256").hex())


def as_xml(value: Json) -> str:
    if isinstance(value, list):
        return "".join(f"<item>{as_xml(item)}</item>" for item in value)
    if isinstance(value, dict):
        return "".join(f"\n<{name}>{as_xml(child)}</{name}>" for name, child in value.items())
    return escape(value)


def ec2_answer(root: str, value: Json, status: int = 200) -> Response:
    return Response(status, f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://ec2.'
                            f'amazonaws.com/doc/2016-11-15/">{as_xml(value)}</{root}>'.encode())


def ec2_error(status: int, code: str) -> Response:
    return ec2_answer("Response", {"Errors": {"Error": {"Code": code, "Message": "No."}}}, status)


def form(request: Request) -> dict[str, str]:
    return dict(parse_qsl(request.body.decode(), strict_parsing=True))


class Ec2(Mock):
    lagging_reads = 0  # This many reads see no instance.
    empty_pages = 0  # A filtered listing may have pages with no match before the one that has it.
    state = "running"

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.is_write = lambda request: form(request)["Action"] == "RunInstances"

    def handle(self, request: Request) -> Response:
        if not is_signed(request, "ec2"):
            return ec2_error(401, "AuthFailure")
        return (self._run if self.is_write(request) else self._describe)(form(request))

    def _run(self, fields: dict[str, str]) -> Response:
        token = fields["ClientToken"]
        if token not in [instance["clientToken"] for instance in self.effects]:
            tags = [{"key": name, "value": fields[field.removesuffix("Key") + "Value"]}
                    for field, name in fields.items() if field.endswith(".Key")]
            self.effects.append({"instanceId": f"i-{len(self.effects):017x}", "clientToken": token,
                                 "instanceType": fields["InstanceType"], "tagSet": tags})
        return ec2_answer("RunInstancesResponse", {"instancesSet": [
            {**instance, "instanceState": {"name": "pending"}}
            for instance in self.effects if instance["clientToken"] == token]})

    def _describe(self, fields: dict[str, str]) -> Response:
        visible = [] if self.lagging_reads > 0 else self.effects
        self.lagging_reads -= 1
        if "InstanceId.1" in fields:
            found = [each for each in visible if each["instanceId"] == fields["InstanceId.1"]]
            if not found:
                return ec2_error(400, "InvalidInstanceID.NotFound")
        elif "Filter.1.Name" not in fields:
            found = visible
        else:
            page = int(fields.get("NextToken", "&0").removeprefix("&"))
            if page < self.empty_pages:
                return ec2_answer("DescribeInstancesResponse",
                                  {"reservationSet": [], "nextToken": f"&{page + 1}"})
            tag = {"key": fields["Filter.1.Name"].removeprefix("tag:"),
                   "value": fields["Filter.1.Value.1"]}
            found = [each for each in visible if tag in each["tagSet"]]
        return ec2_answer("DescribeInstancesResponse", {"reservationSet": [
            {"instancesSet": [{**each, "instanceState": {"name": self.state}}]} for each in found]})


def sqs_error(status: int, name: str) -> Response:
    return json_response({"__type": f"com.amazonaws.sqs#{name}", "message": "No."}, status)


class Sqs(Mock):
    def handle(self, request: Request) -> Response:
        if not is_signed(request, "sqs"):
            return sqs_error(403, "SignatureDoesNotMatch")
        assert request.headers["X-Amz-Target"] == "AmazonSQS.SendMessage"
        assert request.headers["Content-Type"] == "application/x-amz-json-1.0"
        message = request.json
        assert all(isinstance(value, str) for value in message.values())
        if message["QueueUrl"] != QUEUE:
            return sqs_error(400, "QueueDoesNotExist")
        known = [each["MessageDeduplicationId"] for each in self.effects]
        if message["MessageDeduplicationId"] not in known:
            self.effects.append(message)
        return json_response({"MessageId": f"message-{len(self.effects)}"})
