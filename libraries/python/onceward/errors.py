"""What the library raises, and what a guarded function raises to say that it did nothing."""
from typing import Any


class Error(Exception):
    """From a guarded function, it means that this call did not run it."""


class Unavailable(Error):
    """Onceward cannot be started or reached, or cannot use its ledger."""


class Refused(Error):
    """Onceward changed nothing. `code` says why, and `problem` is its whole answer."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.code: str = problem["code"]

    def __str__(self) -> str:
        return str(self.problem["detail"])


class Held(Refused):
    """It could repeat the operation `held_by`, whose `state` is None if it was not disclosed."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.held_by: str | None = problem.get("held_by")
        self.state: str | None = problem.get("operation", {}).get("state")

    def __str__(self) -> str:
        look = f"See `onceward status {self.held_by}`." if self.held_by else ""
        advice = self.problem.get("operation", {}).get("next", look)
        return f"{super().__str__().rstrip('.')}. {advice}".rstrip()


class NoResult(Error):
    """The call `id` has had its effect, but the ledger has no value to return for it."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.id = id

    def __str__(self) -> str:
        return f"{self.id} was applied earlier, and its result is not kept. Treat it as done."


class NotApplied(Exception):
    """Raise it when it is certain that nothing was done. A repeat then runs the function."""

    _reported_at = float("-inf")


class Denied(NotApplied):
    """Likewise, when the service forbade it. The same text is then barred at other doors."""
