#!/usr/bin/env python3
"""Write the benchmark's supplier feed: make_feed.py ROWS FILE [SEED]. It loads with setup.yaml's `bench` config."""

import csv
import random
import sys
from pathlib import Path

HEADER = [
    "SKU",
    "Style Name",
    "Description",
    "Brand",
    "Colour",
    "Region",
    "Materials",
    "Width",
    "Height",
    "Gewicht",
    "Volume",
    "Launch",
    "Active",
    "Eco",
    "Price",
    "Cost",
    "EAN",
    "gender",
    "age",
    "notes",
]
WORDS = [
    "oak",
    "pine",
    "linen",
    "steel",
    "wool",
    "glass",
    "chair",
    "table",
    "lamp",
    "soft",
    "solid",
    "nordic",
    "classic",
    "round",
    "compact",
    "woven",
    "matte",
]


def make_row(number: int, rng: random.Random) -> list[object]:
    return [
        f"S{number // 4:07d}-{number % 4:02d}",
        f"{' '.join(rng.choices(WORDS, k=3))}  {number}",
        f"<p>{' '.join(rng.choices(WORDS, k=14))} &amp; <b>{number}</b></p>",
        f"brand {rng.randrange(200)}",
        rng.choice(["Midnight", "RED", "white", "Navy"]),
        rng.choice(["North America", "Europe"]),
        "|".join(rng.sample(WORDS[:6], 2)),
        f"{rng.randrange(10, 2000) / 10} cm",
        f"{rng.randrange(10, 900) / 10} in",
        f"{rng.randrange(1, 5000) / 100} kg",
        f"{rng.randrange(1, 200)} cl",
        f"{rng.randrange(1, 29):02d}.{rng.randrange(1, 13):02d}.202{rng.randrange(7)}",
        rng.choice(["yes", "ja", "no"]),
        rng.choice(["TRUE", "false"]),
        rng.randrange(100, 99999) / 100,
        rng.randrange(100, 9999) / 100,
        f"{rng.randrange(10**12):013d}",
        rng.choice("MF"),
        rng.randrange(60),
        "x",
    ]


def main(rows: str, path: str, seed: str = "1") -> None:
    rng = random.Random(int(seed))
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        writer.writerows(make_row(number, rng) for number in range(int(rows)))


if __name__ == "__main__":
    main(*sys.argv[1:])
