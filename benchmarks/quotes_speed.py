"""`quotes` on simulated flat JSON lines, 1% of them about prices, beside a plain json.loads loop over the same file.

    python benchmarks/quotes_speed.py [--posts 1000000] [--broken 100] [--memory]

Times are the best of some warm runs, taken in turn. `--memory` gives the command's peak memory instead (Unix only).
"""

import argparse
import json
import logging
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import pricevane

# Chatter has numbers, links and emoji, and one post in twenty names a food without a price.
CHATTER = """aku kamu hari ini mau pergi ke pasar rumah sekolah sudah belum macet banget jalan harga tiket the game was
great tonight love this song leo sana habari za asubuhi 2024 10 wkwk 😂 @teman https://example.org/a1b2c3"""
FOODS = ["ayam", "beras", "onion", "rice", "sukari"]
PRICED = [
    "Harga cabai rawit di pasar Bandung hari ini Rp{a}.{b}00/kg",
    "telor naik dari {a}rb jadi 9{b}rb sekilo",
    "Onion is selling at Rs {a}-9{b} a kg in Nashik, traders said",
    "A 2kg packet of maize flour now retails at Sh1{a}, down from Sh2{b}0",
    "Bei ya sukari ni shilingi 1{a} kwa kilo",
]


def write_posts(path: Path, posts: int, broken: int) -> None:
    draw, start = random.Random(0), datetime(2024, 1, 1)
    chatter = CHATTER.split()
    cut = set(draw.sample(range(posts), broken))
    with path.open("w", encoding="utf-8") as file:
        for row in range(posts):
            words = draw.choices(chatter, k=draw.randint(6, 22))
            if (kind := draw.random()) < 0.01:
                words = [draw.choice(PRICED).format(a=draw.randint(20, 89), b=draw.randint(0, 9)), "|", *words[:6]]
            elif kind < 0.06:
                words[3] = draw.choice(FOODS)
            moment = f"{start + timedelta(seconds=3 * row):%Y-%m-%dT%H:%M:%S}Z"
            post = {"id": str(row), "time": moment, "author": f"u{draw.randrange(posts // 5)}", "text": " ".join(words)}
            line = json.dumps(post)
            file.write((line[: len(line) // 2] if row in cut else line) + "\n")


def loads_loop(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        while True:
            with suppress(ValueError):  # set up once for each broken line, and not for each line
                for line in file:
                    json.loads(line)
                return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--broken", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--memory", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        write_posts(path, asked.posts, asked.broken)
        print(f"{asked.posts:,} posts, {path.stat().st_size / 1e6:,.0f} MB, {asked.broken:,} broken lines")
        if asked.memory:
            import resource

            subprocess.run(
                [sys.executable, "-m", "pricevane", "quotes", path, "--out", f"{folder}/q.parquet"], check=True
            )
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            print(f"peak memory {peak / 1e6:,.0f} MB")
            return
        print(f"{pricevane.quotes(path).height:,} quotations")
        logging.disable(logging.WARNING)
        times: dict[str, list[tuple[float, float]]] = {"json.loads": [], "quotes": []}
        for _ in range(asked.runs):
            for name, run in (("json.loads", loads_loop), ("quotes", pricevane.quotes)):
                wall, cpu = time.perf_counter(), time.process_time()
                run(path)
                times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    for name, each in times.items():
        print(f"{name:11} {min(each)[0]:.2f} s wall, {min(each)[1]:.2f} s CPU")
    print(f"quotes takes {min(times['quotes'])[0] / min(times['json.loads'])[0]:.2f} of the loop's wall time")


if __name__ == "__main__":
    main()
