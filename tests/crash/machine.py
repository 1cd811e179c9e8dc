"""The machine under the program. It answers the questions of shim.c, and so strikes at any call."""
import errno
import os
import select
import signal
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from random import Random

from crash.disk import Disk, Image
from support.program import PROGRAM, Onceward

SHIM = PROGRAM.parent / "tests" / "crash" / "shim.so"
LEDGER = "state/ledger.db"


@dataclass(frozen=True)
class Call:
    kind: str  # write, sync, name (unlink or rename), answer (over HTTP), or send (all else)
    path: Path | None  # Of a file or folder on the disk.
    is_like_the_last: bool  # As all but the first of a commit's writes are.

    @property
    def is_on_ledger(self) -> bool:
        return self.path is not None and self.path.name.startswith(Path(LEDGER).name)

    def __str__(self) -> str:
        return f"{self.kind} {self.path.name}" if self.path else self.kind


class Fault(Enum):
    KILL = "kill"
    POWER_CUT = "power_cut"  # All that was not synced is gone.
    TORN_POWER_CUT = "torn_power_cut"  # Some of it is.
    IO_ERROR = "io_error"  # One call on the ledger fails.
    DEAD_DISK = "dead_disk"  # It and all later ones do.
    FULL_DISK = "full_disk"

    @property
    def errno(self) -> int:
        return {Fault.IO_ERROR: errno.EIO, Fault.DEAD_DISK: errno.EIO,
                Fault.FULL_DISK: errno.ENOSPC}.get(self, 0)

    @property
    def lasts(self) -> bool:
        return self in (Fault.DEAD_DISK, Fault.FULL_DISK)


@dataclass
class Strike:
    """A fault at the call of this number, counted from 0 among those that it `aims_at`."""

    fault: Fault
    aims_at: Callable[[Call], bool]
    number: int
    hit: Call | None = None
    _passed: int = 0

    def hits(self, call: Call) -> bool:
        if self.hit:
            return call.is_on_ledger and self.fault.lasts
        if self.aims_at(call):
            self.hit = call if self._passed == self.number else None
            self._passed += 1
        return self.hit is not None


class Machine:
    def __init__(self, onceward: Onceward) -> None:
        assert SHIM.is_file(), f"{SHIM} is missing: run make test-crash"
        self.disk = Disk(onceward.folder)
        # What is remembered of the ledger is on the same disk.
        onceward.env["XDG_STATE_HOME"] = str(onceward.folder / "remembered")
        self.ignores_syncs = False
        self.strike: Strike | None = None
        self.has_crashed = False
        self.calls: list[Call] = []
        self._env = onceward.env
        self._env["LD_PRELOAD"] = str(SHIM)
        self._env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        self._processes: list[int] = []  # pidfds
        self._boot()

    def restart(self, strike: Strike | None = None) -> None:
        """Ends all processes. The page cache stays."""
        self._halt()
        self.strike = strike
        self._boot()

    def cut_power(self, luck: Random | None = None) -> None:
        self.restart()
        self.disk.load(self.disk.image(luck))

    def cut_power_before_closing(self) -> None:
        """As if it had gone as the program began to close its ledger.

        Closing copies the log from the cache into the file, which would hide a log that is not
        durable."""
        image = self._before_closing
        self.restart()
        self.disk.load(image or self.disk.image())

    def close(self) -> None:
        self._halt()
        self.disk.close()

    def _boot(self) -> None:
        # A new name each time, so that a child that was just being born finds nobody and dies.
        name = self._env["CRASH_MACHINE"] = f"onceward-crash-{os.urandom(8).hex()}"
        self.has_crashed = False
        self._before_closing: Image | None = None
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind("\0" + name)
        self._listener.listen(64)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _halt(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()
        self._kill_all()

    def _kill_all(self) -> None:
        for process in self._processes:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(process, signal.SIGKILL)
        while self._processes:
            select.select([process := self._processes.pop()], [], [])
            os.close(process)

    def _serve(self) -> None:
        while True:
            try:
                asker = self._listener.accept()[0]
            except OSError:
                return
            # The asker may die at any moment, and its files with it.
            with asker, suppress(ConnectionError, ProcessLookupError, FileNotFoundError):
                if (question := asker.recv(128).split()) and not self.has_crashed:
                    pid = struct.unpack("3i", asker.getsockopt(socket.SOL_SOCKET,
                                                               socket.SO_PEERCRED, 12))[0]
                    asker.send(bytes([self._answer(pid, question[0].decode(),
                                                   *map(int, question[1:]))]))

    def _answer(self, pid: int, kind: str, descriptor: int, offset: int, length: int) -> int:
        if kind == "start":
            self._processes.append(os.pidfd_open(pid))
            return 0
        path = None
        if kind in ("write", "sync"):
            path = Path(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
            if not path.is_relative_to(self.disk.root):
                return 0
        last = self.calls[-1] if self.calls else None
        call = Call(kind, path, str(last) == str(Call(kind, path, False)))
        self.calls.append(call)
        if str(call) == "write ledger.db" and str(last) == "sync ledger.db-wal":
            self._before_closing = self.disk.image()
        if self.strike and self.strike.hits(call):
            return self._suffer(self.strike.fault, call)
        if path and kind == "write":
            self.disk.write(path, offset, length)
        elif path and not self.ignores_syncs:
            self.disk.sync(path)
        return 0

    def _suffer(self, fault: Fault, call: Call) -> int:
        if not fault.errno:
            self.has_crashed = True
            self._kill_all()
        elif call.path and call.kind == "sync":
            self.disk.fail_to_sync(call.path)
        return fault.errno
