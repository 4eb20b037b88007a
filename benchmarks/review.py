"""The review studio under load: a real server, and reviewers who decide as fast as it lets them.

    python benchmarks/review.py [--items 50000] [--reviewers 20] [--kills 20]

It times the request for the next item with 500 items and with many, in one run. Then it checks that no item
went to two reviewers, and that each confirmed decision reaches edits.jsonl, though the server is killed: once
the work is done, and at random moments in it. Last, two reviewers send opposite decisions on one item at
once. The exit status is 1 if a check fails.
"""

import argparse
import http.client
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from skimage import data

from veredit.core.images import write_rgb
from veredit.core.journal import line_of
from veredit.core.record import Principle, Record
from veredit.core.runfolder import RunFolder
from veredit.review.guard import CSRF_HEADER
from veredit.studio import accounts, logins
from veredit.studio.project import Project

FEW = 500
ROUNDS_OF_FEW = 3  # before the large run, and again after it
ALONE = 100
RACES = 200


def make_project(path: Path, count: int, reviewers: int) -> list[str]:
    """Gives the reviewers' tokens. The records are as long as the verifier's, and share two pictures."""
    project, rng = Project(path), random.Random(count)
    write_rgb(path / "source.png", data.coffee())
    write_rgb(path / "result.png", data.coffee()[:, ::-1].copy())
    check = Principle(
        kind="keep", question="Is the rest as it was? " * 3, passed=True, evidence="It is. " * 16
    )
    with project.folder.records_path.open("wb") as file:
        for number in range(count):
            record = Record(
                id=f"edit-{number}",
                source="source.png",
                result="result.png",
                instruction=f"remove cup {number}",
                status=rng.choice(["accepted", "rejected"]),
                score=round(rng.uniform(0, 10), 2),
                principles=[check] * 12,
            )
            file.write(line_of(record))
    accounts.owner(project)
    team = [accounts.add(project.db, f"reviewer-{it}", "reviewer", qualified=True) for it in range(reviewers)]
    tokens = [logins.start(project.db, user) for user in team]
    project.db.close()
    return tokens


@dataclass
class Studio:
    process: subprocess.Popen[str]
    address: str
    cookie: str
    start_s: float

    def peak_mb(self) -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(it.split()[1]) for it in lines if it.startswith("VmHWM")) / 1024


@contextmanager
def studio(path: Path) -> Iterator[Studio]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "veredit", "review", path, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = urlsplit(json.loads(process.stdout.readline())["link"])
            connection = http.client.HTTPConnection(link.netloc)
            connection.request("GET", link.path)
            cookie = connection.getresponse().headers["set-cookie"].partition("=")[0]
            yield Studio(process, link.netloc, cookie, time.perf_counter() - start)
        finally:
            process.kill()


class Reviewer:
    def __init__(self, server: Studio, token: str) -> None:
        self.token, self._connection = token, http.client.HTTPConnection(server.address)
        self._headers = {
            "Cookie": f"{server.cookie}={token}",
            CSRF_HEADER: logins.csrf_token(token),
            "Content-Type": "application/json",
        }

    def post(self, path: str, **body: Any) -> tuple[int, Any]:
        self._connection.request("POST", f"/api/screen/{path}", json.dumps(body).encode(), self._headers)
        reply = self._connection.getresponse()
        return reply.status, json.loads(reply.read())

    def decide(self, item: dict[str, Any], decision: str) -> tuple[int, Any]:
        return self.post(f"{item['id']}/decide", version=item["version"], decision=decision)


@dataclass
class Log:
    next_ms: list[float] = field(default_factory=list)
    handed: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    confirmed: dict[str, str] = field(default_factory=dict)
    refused: int = 0

    def work(self, reviewer: Reviewer, most: int = sys.maxsize) -> None:
        """As the page does: it holds the item on show and the one after. Ends when the server does."""
        try:
            for _ in range(most):
                start = time.perf_counter()
                held = reviewer.post("next", count=2)[1]["items"]
                if not held:
                    return
                self.next_ms.append(1000 * (time.perf_counter() - start))
                for item in held:
                    self.handed[item["instruction"]].add(reviewer.token)
                decision = random.choice(["accepted", "rejected"])
                if reviewer.decide(held[0], decision)[0] == 200:
                    self.confirmed[held[0]["instruction"]] = decision
                else:
                    self.refused += 1
        except (OSError, http.client.HTTPException):
            return

    def together(self, server: Studio, tokens: list[str]) -> None:
        with ThreadPoolExecutor(len(tokens)) as pool:
            list(pool.map(self.work, [Reviewer(server, it) for it in tokens]))

    def faults(self, path: Path) -> dict[str, int]:
        """By what edits.jsonl holds once a server has started on the folder."""
        with studio(path):
            stored = {it.instruction: it.review and it.status for it in RunFolder.open(path).records()}
        return {
            "handed out twice": sum(len(it) > 1 for it in self.handed.values()),
            "lost": sum(stored.get(name) != decision for name, decision in self.confirmed.items()),
            "refused": self.refused,
        }


def screen_all(path: Path, count: int, reviewers: int) -> tuple[list[float], list[float], dict[str, int]]:
    """The times for one reviewer alone and for all together, and the faults."""
    tokens, log = make_project(path, count, reviewers), Log()
    with studio(path) as server:
        log.work(Reviewer(server, tokens[0]), ALONE)
        start = time.perf_counter()
        log.together(server, tokens)
        rate = (len(log.confirmed) - ALONE) / (time.perf_counter() - start)
        print(f"{count:,} items: first start {server.start_s:.1f} s, {rate:.0f} decisions a second, ", end="")
        print(f"{server.peak_mb():.0f} MB", flush=True)
    faults = log.faults(path) | {"undecided": count - len(log.confirmed)}
    return log.next_ms[:ALONE], log.next_ms[ALONE:], faults


def with_kills(path: Path, kills: int, reviewers: int) -> dict[str, int]:
    tokens, log = make_project(path, 600 * kills, reviewers), Log()
    for _ in range(kills):
        with studio(path) as server:
            threading.Timer(random.uniform(0.2, 1.5), server.process.kill).start()
            log.together(server, tokens)
    print(f"{kills} kills: {len(log.confirmed):,} decisions confirmed")
    return log.faults(path)


def races(path: Path) -> dict[str, int]:
    tokens, log, unclear = make_project(path, RACES, 2), Log(), 0
    with studio(path) as server, ThreadPoolExecutor(2) as pool:
        pair, decisions = [Reviewer(server, it) for it in tokens], ["accepted", "rejected"]
        for _ in range(RACES):
            item = pair[0].post("next")[1]["items"][0]
            replies = list(pool.map(Reviewer.decide, pair, [item] * 2, decisions))
            statuses = [status for status, _ in replies]
            winner = statuses.index(200)
            log.confirmed[item["instruction"]] = decisions[winner]
            told = replies[1 - winner][1].get("error", "")
            unclear += statuses[1 - winner] != 409 or f"reviewer-{winner} {decisions[winner]}" not in told
    print(f"{RACES} races: the first reviewer won {list(log.confirmed.values()).count('accepted')}")
    return {"lost": log.faults(path)["lost"], "without a clear conflict": unclear}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=50_000)
    parser.add_argument("--reviewers", type=int, default=20)
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    faults: dict[str, dict[str, int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for round, count in enumerate([FEW] * ROUNDS_OF_FEW + [arguments.items] + [FEW] * ROUNDS_OF_FEW):
            alone, together, found = screen_all(Path(scratch, str(round)), count, arguments.reviewers)
            times["alone", count] += alone
            times["together", count] += together
            faults[f"Run {round + 1}, {count:,} items"] = found
        faults["Kills"] = with_kills(Path(scratch, "kills"), arguments.kills, arguments.reviewers)
        faults["Races"] = races(Path(scratch, "races"))
    print(f"\n| Next item | {FEW} items | {arguments.items:,} items | Ratio |\n|---|---|---|---|")
    for who, title in (("alone", "One reviewer"), ("together", f"{arguments.reviewers} reviewers")):
        for share, name in ((50, "median"), (95, "95th percentile"), (99, "99th percentile")):
            few, many = (np.percentile(times[who, it], share) for it in (FEW, arguments.items))
            print(f"| {title}, {name} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |")
    print()
    for title, found in faults.items():
        print(f"{title}: {', '.join(f'{count} {name}' for name, count in found.items())}")
    sys.exit(any(any(found.values()) for found in faults.values()))


if __name__ == "__main__":
    main()
