"""One command, asked through Python, HTTP and the command line."""

import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2 as httpx
from processes import COMMAND, daemon, environment

import topicloom
from topicloom.daemon.commands.command import parameters_of
from topicloom.daemon.store import Store

PAGE = 100
COMMANDS = {command.name: (command, method) for command, method in Store.commands().items()}
INTERFACES = ("Python", "HTTP", "command line")


@dataclass
class Question:
    command: str
    given: dict = field(default_factory=dict)  # by the names of the method's parameters
    shown: str = ""  # after the command's name, where it is asked in several ways

    @property
    def name(self):
        return f"{self.command} {self.shown}".strip()

    @property
    def parameters(self):
        return {each.name: each for each, *_ in parameters_of(COMMANDS[self.command][1])}

    def options(self, cut):
        """A list with no limit of its own gets that of HTTP."""
        limit = self.parameters.get("limit")
        return ({"limit": PAGE} if limit and limit.default is None else {}) | self.given | cut

    def as_words(self, options):
        words = self.command.split()
        for name, parameter in self.parameters.items():
            flag = [f"--{name.replace('_', '-')}"] * (parameter.kind is parameter.KEYWORD_ONLY)
            if (value := options.get(name)) is True:
                words += flag
            elif value is not None:
                words += [*flag, str(value[0] if isinstance(value, list) else value)]
        return words


@dataclass
class Asker:
    store: Store
    client: httpx.Client

    def milliseconds(self, interface, question, cut=None):
        """None where the command is not served over HTTP."""
        (command, method), options = COMMANDS[question.command], question.options(cut or {})
        words, began = question.as_words(options), time.perf_counter()
        if interface == "Python":
            method(self.store, **options)
        elif interface == "command line":
            env = environment(self.store.path)
            ran = subprocess.run([*COMMAND, *words], env=env, capture_output=True, text=True)
            assert not ran.returncode, ran.stderr
        elif command.access == "local":
            return None
        else:
            answer = self.client.post("/api/" + command.name.replace(" ", "/"), json=options)
            assert answer.is_success, answer.text
        return 1000 * (time.perf_counter() - began)


def client_of(address):
    return httpx.Client(
        base_url=address, headers={"Authorization": "Bearer benchmark"}, timeout=600
    )


@contextmanager
def beside_daemon(path):
    with topicloom.open(path) as store, daemon(path) as (_, address), client_of(address) as client:
        store.tick(flush=True)
        yield Asker(store, client)
