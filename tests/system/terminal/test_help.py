"""--help, the man page and the completion scripts, through the programs that use them."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def commands(lake):
    listed = lake.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listed, re.MULTILINE)


def test_every_command_and_option_is_described(lake):
    page = subprocess.run(
        ["man", "--warnings", "--no-hyphenation", "--local-file", "-"],
        input=lake.run("help", "--man").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    manual = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    assert {"run", "shell", "serve", "vacuum"} < set(commands(lake))
    for command in commands(lake):
        text = lake.run(command, "--help").stdout
        assert f"tarn {command}" in text.split("Examples:")[1]
        for word in [f"tarn {command}", *re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)]:
            assert word in " ".join(page.stdout.split()) and word in manual


@pytest.mark.parametrize(
    "shell",
    [
        "bash --rcfile <(tarn completion bash; echo 'PS1=\"ready> \"')",
        'tarn completion zsh >_tarn; echo \'PS1="ready> "; fpath+=$HOME; autoload compinit; '
        "compinit -uD' >.zshrc; zsh",
        "fish --no-config -C 'tarn completion fish | source; set fish_autosuggestion_enabled 0; "
        'function fish_prompt; echo "ready> "; end\'',
    ],
    ids=["bash", "zsh", "fish"],
)
def test_completion(lake, terminal, shell):
    lake.script("")
    shown = terminal(shell)
    shown.wait("ready>")
    for typed, completed in [
        ("tarn che", "check"),
        ("--syn", "--syntax"),
        ("--dialect u", "usql"),
        ("scr", "script.usql"),
    ]:
        shown.type(typed + "\t")
        shown.wait(completed)
