"""What the source declares, for the tests that must leave none of it out."""
import re
from pathlib import Path

COMMANDS = Path(__file__).resolve().parents[2] / "src" / "command"


def commands() -> set[str]:
    sources = "".join(path.read_text(encoding="utf-8") for path in COMMANDS.rglob("*.c"))
    return set(re.findall(r"^const Command (\w+)_command = ", sources, re.M))


def plots() -> set[str]:
    return set(re.findall(r'^    \{"(\w+)", "', (COMMANDS / "plot" / "kinds.c").read_text(encoding="utf-8"), re.M))
