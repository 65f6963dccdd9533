"""Write commands.md from the commands' own help: python docs/update_commands.py"""

from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from pricevane.cli import app

PAGE = Path(__file__).parent / "reference/commands.md"
INTRODUCTION = """# Commands

This page is made from each command's `--help` by `docs/update_commands.py`. Each command is also a Python function
of the same name. Progress and warnings go to standard error. Bad input ends with one message and exit status 2.
"""


def reference():
    sections = [INTRODUCTION]
    for name in sorted(get_command(app).commands):
        text = CliRunner().invoke(app, [name, "--help"], prog_name="pricevane", terminal_width=118).output
        sections.append(f"## {name}\n\n```text\n{text.rstrip()}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
