"""`onceward run`, with no configuration. Each command counts its own runs in a file."""
import hashlib
import os
import pty
import signal
import subprocess
import sys

import pytest

from support.process import Outcome, Process
from support.program import Onceward
from support.waiting import wait_for

ACT = "echo x >> effects; "
HANG = ACT + "test $(wc -l < effects) = 2 || sleep 60"


def start(onceward: Onceward, script: str, *options: str, id: str = "job") -> Process:
    return onceward.start("run", "--id", id, *options, "--", "sh", "-c", script)


def run(onceward: Onceward, script: str, *options: str, id: str = "job") -> Outcome:
    return start(onceward, script, *options, id=id).wait()


def effects(onceward: Onceward) -> int:
    path = onceward.folder / "effects"
    return len(path.read_text().split()) if path.exists() else 0


def shell(onceward: Onceward, line: str) -> bytes:
    return subprocess.run(["sh", "-c", line], env={**onceward.env, "OW": str(onceward.path)},
                          cwd=onceward.folder, stdout=subprocess.PIPE, check=True).stdout


def test_a_repeat_replays_both_outputs(onceward: Onceward) -> None:
    for text in "in\n", "other":
        outcome = onceward.run("run", "--id", "job", "--", "sh", "-c",
                               ACT + "cat; echo $ONCEWARD_ID $ONCEWARD_TOKEN >&2", stdin=text,
                               env={"ONCEWARD_TOKEN": "t"}).expect(0)
        assert (outcome.stdout, outcome.stderr) == ("in\n", "job t\n")
    assert effects(onceward) == 1 and onceward.record("job")["state"] == "saved"
    assert "id_reused" in run(onceward, ACT).expect(3).stderr and effects(onceward) == 1


def test_without_dashes_no_word_is_taken_from_the_command(onceward: Onceward) -> None:
    words = ["run", "--id", "job", "sh", str(onceward.write("job.sh", ACT + 'echo "$@"'))]
    for word in "--ledger=other.db", "-h", "--", "--json", "--leger", "--id":
        assert "put -- before" in onceward.run(*words, word, "a").expect(2).output
    assert effects(onceward) == 0
    assert onceward.run(*words, "-v", "--force").expect(0).stdout == "-v --force\n"
    onceward.run(*words[:3], "--", *words[3:], "-v", "--force").expect(0)
    assert effects(onceward) == 1


def test_a_failure_is_replayed_and_stops_no_later_night(onceward: Onceward) -> None:
    assert run(onceward, ACT + "echo half; exit 42").expect(42).stderr == ""
    repeat = run(onceward, ACT + "echo half; exit 42").expect(42)
    assert repeat.stdout == "half\n" and "onceward resolve job not_applied" in repeat.stderr
    assert effects(onceward) == 1
    run(onceward, ACT + "echo half; exit 42", id="next-night").expect(42)
    onceward.run("resolve", "job", "not_applied", "--attempt", "1", "--note", "looked")
    run(onceward, ACT + "echo half; exit 42").expect(42)
    assert effects(onceward) == 3


def test_what_proves_that_nothing_was_done_frees_the_id(onceward: Onceward) -> None:
    command = ["run", "--id", "job", "--not-applied", "75", "--", "./job"]
    assert "cannot run ./job" in onceward.run(*command).expect(127).stderr
    onceward.write("job", "#!/bin/sh\nexit 75").chmod(0o700)
    onceward.run(*command).expect(75)
    onceward.write("job", "#!/bin/sh\n" + ACT)
    for _ in range(2):
        onceward.run(*command).expect(0)
    assert effects(onceward) == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_repeat_is_refused_while_it_runs_and_after_a_kill(onceward: Onceward,
                                                            number: int) -> None:
    script = ACT + "test -e again || { sleep 60 & echo $! > pid; wait; }"
    process = start(onceward, script)
    pid = wait_for(lambda: shell(onceward, "cat pid 2>/dev/null || true").strip().decode())
    onceward.write("again", "")
    run(onceward, script).expect(6)
    process.signal(number)
    process.wait()
    assert "may or may not" in run(onceward, script).expect(7).stderr and effects(onceward) == 1
    wait_for(lambda: b"sleep" not in shell(onceward, f"cat /proc/{pid}/cmdline || true"))


def test_a_time_out_is_unknown_even_if_the_command_then_exits_well(onceward: Onceward) -> None:
    script = "trap 'exit 0' TERM; " + ACT + "sleep 60 & wait"
    assert "time-out" in run(onceward, script, "--timeout", "1s").expect(7).stderr
    run(onceward, script).expect(7)
    assert effects(onceward) == 1


@pytest.mark.parametrize("check, proof, status, runs", [
    ("test -s effects", None, 0, 1), ("false", None, 7, 1), ("false", "1h", 7, 1),
    ("exit 2", "0s", 7, 1), ("no-such-program", "0s", 7, 1), ("false", "0s", 0, 2)])
def test_a_check_settles_only_what_it_proves(onceward: Onceward, check: str, proof: str | None,
                                             status: int, runs: int) -> None:
    process = start(onceward, HANG)
    wait_for(lambda: effects(onceward) == 1)
    process.kill()
    options = ["--check", check, *(["--absence-is-proof-after", proof] if proof else [])]
    for _ in range(2):
        run(onceward, HANG, *options).expect(status)
    assert effects(onceward) == runs


def test_of_many_at_once_one_runs(onceward: Onceward) -> None:
    statuses = [each.wait().status for each in [start(onceward, ACT) for _ in range(8)]]
    assert set(statuses) <= {0, 6} and effects(onceward) == 1


def test_a_large_output_is_replayed_whole_in_little_memory(onceward: Onceward) -> None:
    measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, "
               "file=open('kib', 'w'))")
    onceward.write("measure.py", measure)
    peaks = []
    for id, size in ("small", 1), ("job", 80_000_000), ("job", 80_000_000):
        got = shell(onceward, "ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1 "
                              f"{sys.executable} measure.py $OW run --id {id} -- "
                              f"sh -c '{ACT}head -c {size} /dev/urandom | tee made' | sha256sum")
        assert got[:64].decode() == hashlib.sha256(
            (onceward.folder / "made").read_bytes()).hexdigest()
        peaks.append(int((onceward.folder / "kib").read_text()))
    assert max(peaks) - peaks[0] < 50_000
    assert effects(onceward) == 2


def test_a_reader_that_stalls_changes_no_time_out(onceward: Onceward) -> None:
    for id, then in ("quick", "true"), ("slow", "sleep 2; echo x >> effects"):
        shell(onceward, f"$OW run --id {id} --timeout 1s -- "
                        f"sh -c 'head -c 100000 /dev/zero; {then}' | (sleep 2.5; cat)")
    assert [onceward.record(id)["state"] for id in ("quick", "slow")] == ["saved", "unknown"]
    assert effects(onceward) == 0


def test_a_log_keeps_its_order_and_a_daemon_keeps_nobody_waiting(onceward: Onceward) -> None:
    line = "$OW run --id a -- sh -c 'for n in 1 2 3; do echo e$n >&2; echo o$n; done' 2>&1"
    assert shell(onceward, line) == shell(onceward, line) == b"e1\no1\ne2\no2\ne3\no3\n"
    pid = int(run(onceward, "sleep 60 & echo $!").expect(0).stdout)
    os.kill(pid, signal.SIGKILL)


def test_a_command_can_ask_at_the_terminal(onceward: Onceward) -> None:
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(onceward.folder)
        os.execve(onceward.path, ["onceward", "run", "--id", "a", "--", "sh", "-c",
                                  "read -r word; echo $word > effects"], onceward.env)
    os.write(terminal, b"typed\n")
    wait_for(lambda: effects(onceward) == 1)
    assert os.waitpid(pid, 0)[1] == 0
    os.close(terminal)


def test_the_record_hides_credentials(onceward: Onceward) -> None:
    onceward.run("run", "--id", "a", "--", "true", "Authorization: Bearer s3cret-one",
                 "https://u:s3cret-two@a.example/", "--password=s3cret-three", "--token",
                 "s3cret-four", "s3cret-five", env={"API_KEY": "s3cret-five"}).expect(0)
    assert "true" in onceward.run("review", "a", "--json").stdout
    assert not [path for path in onceward.home.rglob("*")
                if path.is_file() and b"s3cret" in path.read_bytes()]


def test_another_ledger_or_folder_moves_no_other_job(onceward: Onceward) -> None:
    run(onceward, ACT + "false").expect(1)
    run(onceward, "true", "--ledger", "scratch.db", id="trial").expect(0)
    onceward.configure({"ledger": "project.db"})
    advice = run(onceward, ACT + "false").expect(1).stderr
    assert effects(onceward) == 1 and f"--ledger {onceward.home}" in advice


def test_a_new_configuration_frees_no_id(onceward: Onceward) -> None:
    run(onceward, ACT).expect(0)
    onceward.write("jobs.yaml", "limits: {}\n")
    run(onceward, "true", "--config", "jobs.yaml", id="another").expect(0)
    refusal = run(onceward, ACT, "--config", "jobs.yaml").expect(2).stderr
    onceward.write("jobs.yaml", refusal.split("`")[1])
    run(onceward, ACT, "--config", "jobs.yaml").expect(0)
    assert effects(onceward) == 1


@pytest.mark.parametrize("has_own_ledger", [False, True])
def test_dropping_or_changing_a_configuration_frees_no_id(onceward: Onceward,
                                                          has_own_ledger: bool) -> None:
    if has_own_ledger:
        run(onceward, "true", id="another").expect(0)
    for name in "a", "b":
        onceward.write(f"{name}/jobs.yaml", "limits: {}\n")
    run(onceward, ACT, "--config", "a/jobs.yaml").expect(0)
    run(onceward, ACT, "--config", "b/jobs.yaml").expect(2)
    dropped = run(onceward, ACT).expect(2 if has_own_ledger else 0)
    if has_own_ledger:
        run(onceward, ACT, *dropped.stderr.split("`")[1].split()).expect(0)
    assert effects(onceward) == 1


def test_no_id_is_freed_by_the_configurations_in_between(onceward: Onceward) -> None:
    for name in "abcd":
        onceward.write(f"{name}/jobs.yaml", "limits: {}\n")
    for name in "abc":
        run(onceward, ACT, "--config", f"{name}/jobs.yaml", id=name).expect(0)
    for options in "--config d/jobs.yaml", "":
        assert "a/onceward.db" in run(onceward, ACT, *options.split(), id="a").expect(2).stderr
    assert effects(onceward) == 3


def test_first_runs_in_several_folders_agree_on_a_ledger(onceward: Onceward) -> None:
    for name in range(8):
        onceward.write(f"{name}/onceward.yaml", "limits: {}\n")
    shell(onceward, "for n in 0 1 2 3 4 5 6 7; do"
                    " (cd $n; $OW run --id a -- sh -c 'echo x >> ../effects') & done; wait")
    assert effects(onceward) == 1


def test_an_interrupted_command_is_unknown_though_it_exits_well(onceward: Onceward) -> None:
    process = start(onceward, "trap 'exit 0' TERM; " + ACT + "sleep 60 & wait")
    wait_for(lambda: effects(onceward) == 1)
    process.signal(signal.SIGTERM)
    process.wait().expect(7)
    assert onceward.record("job")["state"] == "unknown"


def test_it_is_as_a_shell_would_run_it(onceward: Onceward) -> None:
    onceward.write("job", "(sleep 0.5; echo late; echo x >> effects) &").chmod(0o700)
    assert shell(onceward, "$OW run --id a -- ./job") == b"late\n" and effects(onceward) == 1
    assert shell(onceward, "$OW run --id b -- echo hi > /dev/full; echo $?") == b"1\n"
