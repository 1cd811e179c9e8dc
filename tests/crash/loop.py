"""One fault at the Nth call, for every N."""
import itertools
from collections.abc import Callable
from random import Random

from crash.callers import Answer, Caller
from crash.machine import Call, Fault, Strike
from support.waiting import wait_for


class Broken(AssertionError):
    """A promise was not kept."""


def require(holds: object, promise: str) -> None:
    if not holds:
        raise Broken(promise)


class Trial:
    """Three lives: one with the fault, one after it, and one after a further power cut."""

    def __init__(self, caller: Caller, strike: Strike) -> None:
        self._caller = caller
        self._machine = caller.machine
        self._strike = strike
        self.answers: list[Answer] = []

    def run(self) -> None:
        fault, machine = self._strike.fault, self._machine
        machine.restart(self._strike)
        self._live(outlasts_fault=fault is Fault.IO_ERROR)
        if fault is Fault.POWER_CUT:
            machine.cut_power()
        elif fault is Fault.TORN_POWER_CUT:
            machine.cut_power(luck=Random(self._strike.number))
        elif fault is Fault.IO_ERROR:
            machine.cut_power_before_closing()
        else:
            machine.restart()
        self._live()
        machine.cut_power_before_closing()
        self._live()
        examined = self._caller.onceward.run("doctor")
        require(examined.status == 0, f"the ledger is damaged: {examined.output}")

    def _live(self, outlasts_fault: bool = False) -> None:
        caller = self._caller
        self._check_effects(caller.effects())
        with caller.life():
            answer = caller.ask()
            heard = [answer]
            if outlasts_fault and not answer and caller.is_running():
                heard.append(wait_for(self._ask_for_goal, "success once the disk works again"))
        effects = caller.effects()
        self._check_effects(effects)
        for each in filter(None, heard):
            self._check_answer(each, effects)
        if not self._machine.strike:
            ends = {caller.goal} if caller.can_look else {caller.goal, "unknown"}
            require(answer and answer.state in ends, f"it does not finish: {answer}")

    def _ask_for_goal(self) -> Answer | None:
        answer = self._caller.ask()
        return answer if answer and answer.state == self._caller.goal else None

    def _check_effects(self, effects: dict[str, int]) -> None:
        require(max(effects.values()) <= 1, f"a second effect: {effects}")
        for answer in self.answers:
            require(effects.get(answer.state, 1), f"{answer.state} is no longer so: {effects}")

    def _check_answer(self, answer: Answer, effects: dict[str, int]) -> None:
        earlier = [each.state for each in self.answers]
        self.answers.append(answer)
        require(effects.get(answer.state, 1), f"{answer.state} is stronger than {effects}")
        require(answer.replayed or not earlier, "an accepted operation was lost")
        if self._caller.relays and self._strike.fault.lasts:
            return
        require(answer.state == self._caller.goal or self._caller.goal not in earlier,
                "an outcome was taken back")


def run_loop(caller: Caller, fault: Fault, aims_at: Callable[[Call], bool]) -> list[Call]:
    """Returns the calls that were struck. It ends when a life has fewer calls than N."""
    machine = caller.machine
    machine.disk.load(caller.files())
    if caller.starts_with_ledger:
        caller.onceward.run("list").expect(0)
        machine.restart()
    image = machine.disk.image()
    struck: list[Call] = []
    for number in itertools.count():
        machine.restart()
        machine.disk.load(image)
        machine.calls.clear()
        caller.reset()
        trial = Trial(caller, strike := Strike(fault, aims_at, number))
        try:
            trial.run()
        except AssertionError as error:
            calls = ", ".join(f"{call} x{len(list(run))}"
                              for call, run in itertools.groupby(machine.calls))
            error.add_note(f"{fault.value} at call {number} ({strike.hit})\n"
                           f"answers: {trial.answers}\ncalls: {calls}")
            raise
        if not strike.hit:
            break
        struck.append(strike.hit)
    return struck
