"""Show mkdocstrings the public names as help() shows them. `takes` makes their options at run time."""

import inspect
import re

import griffe

import pricevane


class AsAtRunTime(griffe.Extension):
    def on_package(self, *, pkg, **_):
        for name in pricevane.__all__:
            running = getattr(pricevane, name)
            written = pkg[f"{running.__module__.removeprefix('pricevane.')}.{name}"]
            _describe(written, running)
            if inspect.isclass(running):
                _keep_public_members(written, running)
            pkg.set_member(name, griffe.Alias(name, written))


def _keep_public_members(written, running):
    """A result's other members are for the bulletin and the monitor."""
    tables = getattr(running, "TABLES", None)
    for name in list(written.members):
        member = getattr(running, name, None)
        public = inspect.getdoc(member) if tables is None else name in tables or hasattr(member, "options")
        if name.startswith("_") or not public or not written.members[name].docstring or name == "findings":
            del written.members[name]
            continue
        if tables and name in tables:  # written as a method, and used as an attribute
            written.set_member(name, griffe.Attribute(name, lineno=written.members[name].lineno))
        _describe(written.members[name], member)


def _describe(written, running):
    text = (inspect.getdoc(running) or "").replace("\nExample:\n", "\nExamples:\n")
    if inspect.isclass(running):  # Panel and Prediction list their fields
        text = re.sub(r"^([a-z_, ]+): ", r"- **\1**: ", text, flags=re.MULTILINE)
    written.docstring = griffe.Docstring(text, parent=written, parser="google")
    if hasattr(running, "options"):
        parameters = inspect.signature(running).parameters.values()
        written.parameters = griffe.Parameters(*map(_parameter, parameters))


def _parameter(running):
    return griffe.Parameter(
        running.name,
        annotation=running.annotation if isinstance(running.annotation, str) else "Any",
        kind=griffe.ParameterKind[running.kind.name.lower()],
        default=None if running.default is running.empty else repr(running.default),
    )
