"""This module writes a first configuration from the address that a user pastes."""

import json
import re
from pathlib import Path

from adapters.kinds import KINDS
from adapters.setup import InitOptions, Starter
from bot.actions.kinds import permissions
from bot.common import wording


def write_starter(address: str, products: list[str], login: str | None, ca_file: Path | None) -> tuple[str, str]:
    """Return the text of the file, and advice on what to do next."""
    address = re.sub(r"^git@([^:/]+):", r"\1/", address.strip())
    options = InitOptions(address, products, login, str(ca_file.absolute()) if ca_file else None)
    kind, starter = _identify(options)
    environment = wording.environment()
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False)
    values = {"kind": kind, "url": None, "mode": "review", "login": login, "ca_file": options.ca_file} | starter.values
    values["permissions"] = permissions()
    own = environment.from_string(starter.template.read_text(encoding="utf-8")).make_module(values)
    templates = (environment.get_template(f"setup/{name}") for name in ("triagist.toml", "advice.txt"))
    text, advice = (each.render(values, own=own) for each in templates)
    return f"{text}\n", advice.strip()


def _identify(options: InitOptions) -> tuple[str, Starter]:
    """No request is sent if any kind recognises the address by itself."""
    for name, kind in KINDS.items():
        if starter := kind.recognise(options):
            return name, starter
    guesses = [(name, starter) for name, kind in KINDS.items() if (starter := kind.guess(options))]
    return max(guesses, key=lambda guess: guess[1].confidence)
