"""After a lost answer: contracts, lookups, and a person's word."""
import pytest

from support import Json, config
from support.program import Onceward
from support.records import verdicts
from support.service import (Behaviour, Honest, Late, Service, accept, commit_then,
                             commit_then_cut, commit_then_fail, commit_then_half_answer, cut,
                             refuse, reply)
from support.web import Response, json_response

LOOK_ONCE = {**config.QUICK_RETRY, "patience": "0ms"}
RESULT = '{"id": 1, "url": "u"}'


def looking(service: Service, contract: Json = "none", retry: Json = LOOK_ONCE,
            **lookup: Json) -> Json:
    return config.tracker(config.route(service, contract=contract),
                          lookup=config.lookup(service, **lookup), retry=retry)


def twice(honest: Honest) -> None:
    """As a gateway that retries by itself, and then loses the answer."""
    honest()
    honest()


class TestWithNothingToGoBy:
    @pytest.fixture(autouse=True)
    def configure(self, onceward: Onceward, service: Service) -> None:
        onceward.configure(config.tracker(config.route(service)))

    @pytest.mark.parametrize("loss", [
        commit_then_cut(), commit_then_fail(), commit_then_half_answer(),
        commit_then(json_response({"id": 1})),
        commit_then(Response(307, headers={"Location": "/items"})),
    ], ids=["cut", "500", "half an answer", "half a result", "redirect"])
    def test_nothing_is_sent_again(self, onceward: Onceward, service: Service,
                                   loss: Behaviour) -> None:
        service.script(loss)
        for _ in range(2):
            record = onceward.send("a").expect(7).json
            assert (record["state"], record["reached"]) == ("unknown", None)
            assert record["needs_operator"]
        assert len(service.requests) == 1

    def test_only_a_resolution_of_what_was_seen_ends_the_doubt(self, onceward: Onceward,
                                                               service: Service) -> None:
        service.script(commit_then_cut())
        onceward.send("a").expect(7)
        resolve = ["resolve", "a", "applied", "--note", "seen", "--attempt"]
        for words in ["cancel", "a"], ["retry", "a"], [*resolve, "2", "--result", RESULT]:
            assert onceward.run(*words, "--json").expect(3).json["code"] == "wrong_state"
        assert '"url"' in onceward.run(*resolve, "1", "--result", '{"id": 1}').expect(2).stderr
        onceward.run(*resolve, "1", "--result", RESULT).expect(0)
        assert onceward.send("a").expect(0).json["result"] == {"id": 1, "url": "u"}
        assert len(service.requests) == 1

    def test_what_is_abandoned_stays_so(self, onceward: Onceward, service: Service) -> None:
        service.script(cut())
        onceward.send("a").expect(7)
        onceward.run("resolve", "a", "abandon", "--attempt", "1", "--note", "no way").expect(5)
        onceward.run("retry", "a").expect(3)
        assert onceward.send("a").expect(5).json["state"] == "abandoned"
        assert len(service.requests) == 1


class TestContracts:
    def test_a_key_is_resent_until_it_is_answered(self, onceward: Onceward,
                                                  service: Service) -> None:
        service.enforces_key = True
        service.script(cut(), commit_then_cut())
        onceward.configure(config.tracker(config.route(service, contract=config.KEY_CONTRACT)))
        assert verdicts(onceward.send("a").expect(0).json) == ["unknown", "unknown", "applied"]
        assert len({write.headers["Idempotency-Key"] for write in service.writes}) == 1
        assert len(service.effects) == 1

    def test_a_key_needs_the_time_out_to_spare(self, onceward: Onceward, service: Service) -> None:
        service.script(commit_then_cut())
        brief_key = {"key": {"scope": "tracker", "lifetime": "3600001ms"}}
        onceward.configure(config.tracker(config.route(service, timeout="1h", contract=brief_key)))
        onceward.send("a").expect(7)
        assert len(service.writes) == 1

    def test_each_request_allows_so_many_sends(self, onceward: Onceward, service: Service) -> None:
        service.on_write = cut()
        onceward.configure(config.tracker(config.route(service, contract="natural")))
        for sends in 3, 6:
            assert onceward.send("a").expect(7).json["needs_operator"]
            assert len(service.writes) == sends

    @pytest.mark.parametrize("status", [403, 422])
    def test_a_later_refusal_ends_the_sending_but_not_the_doubt(
            self, onceward: Onceward, service: Service, status: int) -> None:
        service.script(commit_then_cut(), refuse(status))
        service.lagging = True
        onceward.configure(looking(service, "natural"))
        for _ in range(2):
            assert onceward.send("a").expect(7).json["state"] == "unknown"
        service.lagging = False
        assert onceward.send("a").expect(0).json["result"]["id"] == 1
        assert len(service.writes) == 2


class TestLookups:
    @pytest.mark.parametrize("contract", ["none", "natural"])
    def test_it_runs_first_and_reads_every_page(self, onceward: Onceward, service: Service,
                                                contract: str) -> None:
        service.page_size = 1
        service.add({"key": "another"})
        service.script(commit_then_cut())
        onceward.configure(looking(service, contract))
        record = onceward.send("a").expect(0).json
        assert (verdicts(record), record["result"]["id"]) == (["unknown"], 2)
        assert len(service.writes) == 1

    def test_no_match_proves_nothing(self, onceward: Onceward, service: Service) -> None:
        service.script(late := Late())
        onceward.configure(looking(service))
        assert onceward.send("a").expect(7).json["needs_operator"] and service.reads
        late.land()
        onceward.run("resume", "a").expect(0)
        assert len(service.writes) == 1

    def test_it_goes_on_while_patience_lasts(self, onceward: Onceward, service: Service) -> None:
        service.script(commit_then_cut())
        service.script_reads(refuse(500), refuse(200, body=[]), cut())
        onceward.configure(looking(service, retry=config.QUICK_RETRY))
        onceward.send("a").expect(0)
        assert (len(service.writes), len(service.reads)) == (1, 4)

    @pytest.mark.parametrize("answer, after, sends", [
        (accept(), "0ms", 2), (accept(), "1h", 1), (refuse(500), "0ms", 1), (refuse(404), "0ms", 1),
        (refuse(200, body={}), "0ms", 1),
    ], ids=["whole", "too early", "500", "404", "no list"])
    def test_declared_absence_needs_a_whole_list_and_its_time(
            self, onceward: Onceward, service: Service, answer: Behaviour, after: str,
            sends: int) -> None:
        service.script(cut())
        service.on_read = answer
        onceward.configure(looking(service, paging="link", absence_is_proof_after=after))
        onceward.send("a").expect(0 if sends == 2 else 7)
        assert len(service.writes) == sends

    def test_a_denied_one_stops_even_a_safe_resend(self, onceward: Onceward,
                                                   service: Service) -> None:
        service.script(cut())
        service.script_reads(refuse(403), refuse(403))
        onceward.configure(looking(service, "natural", config.QUICK_RETRY))
        for _ in range(2):
            assert onceward.send("a").expect(7).json["needs_operator"]
        assert len(service.writes) == 1
        onceward.run("resume", "a").expect(0)

    def test_further_matches_are_duplicates(self, onceward: Onceward, service: Service) -> None:
        service.script(twice)
        onceward.configure(looking(service))
        record = onceward.send("a").expect(0).json
        assert [each["id"] for each in [record["result"], *record["duplicates"]]] == [1, 2]
        assert record["needs_operator"]

    def test_always_counts_after_an_applied_answer(self, onceward: Onceward,
                                                   service: Service) -> None:
        service.script(lambda honest: [honest(), honest()][0])
        onceward.configure(looking(service, always=True))
        assert [each["id"] for each in onceward.send("a").expect(0).json["duplicates"]] == [2]

    def test_and_needs_an_operator_if_that_is_denied(self, onceward: Onceward,
                                                     service: Service) -> None:
        service.script_reads(refuse(403))
        onceward.configure(looking(service, always=True))
        record = onceward.send("a").expect(6).json
        assert (record["state"], record["needs_operator"]) == ("saved", True)
        assert "resolve" not in record["next"]
        onceward.run("resume", "a").expect(0)
        assert len(service.writes) == 1

    @pytest.mark.parametrize("write, read, state", [
        (refuse(422), accept(), "failed"), (commit_then_fail(422), accept(), "saved"),
        (commit_then_fail(422), refuse(500), "queued")], ids=["true", "false", "unchecked"])
    def test_a_rejection_is_checked_before_it_is_believed(
            self, onceward: Onceward, service: Service, write: Behaviour, read: Behaviour,
            state: str) -> None:
        service.script(write)
        service.on_read = read
        onceward.configure(looking(service))
        assert onceward.send("a").json["state"] == state
        assert len(service.writes) == 1


class TestChecks:
    def test_a_failed_check_sends_nothing_and_no_word_replaces_it(self, onceward: Onceward,
                                                                  service: Service) -> None:
        service.script(commit_then_cut())
        service.lagging = True
        onceward.configure(config.tracker(config.route(service), retry=LOOK_ONCE,
                                          verify=config.readback(service)))
        onceward.send("a").expect(7)
        assert not service.reads
        record = onceward.run("resolve", "a", "applied", "--attempt", "1", "--note", "seen",
                              "--result", RESULT, "--unchecked", "--json").expect(6).json
        assert (record["state"], record["complete"]) == ("saved", False)
        assert [(check["name"], check["ok"]) for check in record["checks"]] == [("readback", False)]
        service.lagging = False
        assert onceward.send("a").expect(0).json["state"] == "confirmed"
        assert len(service.writes) == 1

    def test_a_later_steps_rejection_pauses(self, onceward: Onceward, service: Service) -> None:
        service.script(accept(), refuse(422))
        onceward.configure(config.document({"tracker": config.destination(
            config.step(config.route(service)),
            config.step(config.route(service, path="/items/{{result.id}}/send"), name="deliver",
                        reaches="delivery_started"))}))
        record = onceward.send("a").expect(6).json
        assert (record["state"], record["needs_operator"]) == ("saved", True)
        assert onceward.send("a").expect(0).json["state"] == "delivery_started"
        assert [write.path for write in service.writes] == ["/items", *["/items/1/send"] * 2]


def test_graphql_s_errors_are_neither_a_success_nor_an_absence(onceward: Onceward,
                                                               service: Service) -> None:
    troubled = json_response({"data": {"nodes": []}, "errors": [{"message": "Try later"}]})
    lookup = config.lookup(service, items="/data/nodes", paging="none", absence_is_proof_after="0s")
    onceward.configure(config.tracker(config.route(service, result={}), lookup=lookup,
                                      retry=config.IMPATIENT_RETRY))
    service.script(commit_then(troubled))
    service.on_read = reply(troubled)
    assert "Try later" in onceward.send("a").expect(7).json["summary"]
    assert len(service.writes) == 1
