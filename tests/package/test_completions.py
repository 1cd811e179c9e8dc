"""The completions in the real shells, and the manual pages through a real formatter."""
import os
import re
from collections.abc import Callable
from pathlib import Path

import pytest

from package.commands import options_by_command, run

Shell = Callable[[Path, Path, list[str]], str]

# Each prints, for each line, what the shell offers at its end, and then a line with one "=".
BASH = r"""
. /usr/share/bash-completion/bash_completion
compopt() { :; } # It works only at a prompt.
_completion_loader onceward
for COMP_LINE; do
    read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
    [[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE} COMPREPLY=()
    _onceward
    printf '%s\n' "${COMPREPLY[@]}" =
done
"""
FISH = r"""
for line in $argv
    complete -C $line | string replace -r '\t.*' '' | string replace -r '^--.*=' ''
    echo =
end
"""
# zsh completes only at a prompt, so this types at one.
ZSH = r"""
zmodload zsh/zpty
zpty prompt zsh -f -i
zpty -w prompt 'source $SETUP'
zpty -r prompt seen '*<ready>*'
for line; do
    zpty -wn prompt "$line"$'\t'
    zpty -r prompt seen '*<done>*'
done
"""
ZSH_SETUP = r"""
fpath=($FUNCTIONS $fpath)
autoload -U compinit && compinit -u -D
compadd() {
    local -a found
    if [[ ${@[1,(i)(-|--)]} != *-[OAD]\ * ]]; then
        builtin compadd -O found "$@"
        print -rl -- $found >>$FOUND
    fi
    builtin compadd "$@"
}
offer() {
    zle complete-word
    print = >>$FOUND
    BUFFER=
    print '<'done'>'
}
unsetopt auto_list auto_menu
zle -N offer
bindkey '^I' offer
print '<'ready'>'
"""


def environment(prefix: Path, folder: Path) -> dict[str, str]:
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": str(folder.parent),
            "XDG_DATA_DIRS": f"{prefix}/share", "LANG": "C.UTF-8", "TERM": "xterm"}


def bash(prefix: Path, folder: Path, lines: list[str]) -> str:
    return run("bash", "-c", BASH, "bash", *lines, env=environment(prefix, folder), cwd=folder)


def fish(prefix: Path, folder: Path, lines: list[str]) -> str:
    return run("fish", "-c", FISH, *lines, env=environment(prefix, folder), cwd=folder)


def zsh(prefix: Path, folder: Path, lines: list[str]) -> str:
    setup, found = folder.parent / "setup.zsh", folder.parent / "found"
    setup.write_text(ZSH_SETUP)
    run("zsh", "-fc", ZSH, "zsh", *lines, cwd=folder,
        env={**environment(prefix, folder), "SETUP": str(setup), "FOUND": str(found),
             "FUNCTIONS": f"{prefix}/share/zsh/site-functions"})
    return found.read_text()


@pytest.mark.parametrize("shell", [bash, zsh, fish])
def test_a_shell_offers_what_fits(shell: Shell, prefix: Path, tmp_path: Path) -> None:
    folder = tmp_path / "here"
    (folder / "pages").mkdir(parents=True)
    (folder / "post.md").touch()
    expected = {
        "re": {name for name in options_by_command() if name.startswith("re")},
        "help pu": {"publish"},
        "publish po": {"post.md"},
        "publish --to blog --json po": {"post.md"},
        "publish post.md po": {"post.md"},
        "protect post.md --json post.md po": {"post.md"},
        "verify post.md po": set(),
        "publish --id po": set(),
        "status po": set(),
        "status first --config po": {"post.md"},
        "render --public p": {"pages"},
        "list --state un": {"unknown"},
        "list --state=un": {"unknown"},
        "verify post.md --skip ca": {"canonical"},
        "resolve ab": set(),
        "resolve first --note text ab": {"abandon"},
        "wrap --strict -- onceward pub": {"publish"},
        **{f"{name} --": options for name, options in options_by_command().items()},
    }
    output = shell(prefix, folder, [f"onceward {line}" for line in expected])
    offered = [{word.rstrip("/") for word in part.split()} - {"--"}
               for part in re.split(r"^=\n", output, flags=re.MULTILINE)]
    assert dict(zip(expected, offered)) == expected


def test_every_command_has_a_page_with_its_options(prefix: Path) -> None:
    folder = prefix / "share" / "man" / "man1"
    run("mandoc", "-Tlint", "-Wwarning", *folder.iterdir())

    def read(name: str) -> str:
        return re.sub(".\b", "", run("mandoc", "-Tascii", folder / f"{name}.1"))

    overview = read("onceward")
    for name, options in options_by_command().items():
        assert f"onceward-{name}(1)" in overview
        section = read(f"onceward-{name}").partition("\nOPTIONS\n")[2].partition("\nEXAMPLES\n")[0]
        assert set(re.findall(r"^ {5,7}(--[a-z-]+)", section, re.MULTILINE)) == options
    assert "--result '{\"id\": 12}'" in read("onceward-adopt")
