"""Writes simulated data for the race's cases, in their usual shapes or in a named scenario.

The usual shapes go in the data folder itself, and each other scenario in a folder of its name there.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

from cases import CASES, HERE


@dataclass(frozen=True)
class Design:
    """A case's main plate. Where a group has one row, `rows` counts its trials or its exposure."""

    groups: int
    rows: int  # in all groups together
    imbalance: float = 0  # the sd of the logarithms of the groups' sizes
    variation: float = 1  # multiplies every sd between groups
    rare: bool = False
    scale: float = 1
    shift: float = 0

    def resized(self, groups, rows_each):
        return replace(self, groups=groups, rows=round(groups * rows_each))

    def sizes(self, rng):
        """The rows in each group, at least one."""
        shares = np.exp(self.imbalance * rng.normal(size=self.groups))
        ends = np.round(np.cumsum(shares) / shares.sum() * (self.rows - self.groups))
        return 1 + np.diff(ends, prepend=0).astype(int)

    def members(self, rng):
        """Each row's group, and its position in that group, both from 0."""
        sizes = self.sizes(rng)
        return np.repeat(np.arange(self.groups), sizes), np.concatenate([np.arange(n) for n in sizes])

    def effects(self, rng, sd, count=None):
        return self.variation * sd * rng.normal(size=count or self.groups)

    def measured(self, y):
        return self.shift + self.scale * y


def labels(prefix, members):
    return [f"{prefix}{member + 1:04}" for member in members]


def successes(rng, log_odds, trials=1):
    return rng.binomial(trials, 1 / (1 + np.exp(-log_odds)))


def eight_schools(d, rng):
    sigma = 70 / np.sqrt(d.sizes(rng))
    y = rng.normal(5 + d.effects(rng, 5), sigma)
    return {"school": labels("s", range(d.groups)), "y": d.measured(y), "sigma": d.scale * sigma}


def beta_binomial(d, rng, rate, kappa):
    n = d.sizes(rng)
    rate = min(rate, 0.2 / n.mean()) if d.rare else rate
    theta = rng.beta(rate * kappa, (1 - rate) * kappa, d.groups) if d.variation else rate
    return {"y": rng.binomial(n, theta), "n": n}


def rat_tumors(d, rng):
    return {"experiment": np.arange(d.groups) + 1} | beta_binomial(d, rng, 0.14, 15)


def segments(d, rng):
    return {"segment": labels("s", range(d.groups))} | beta_binomial(d, rng, 0.04, 60)


def pumps(d, rng):
    hours = d.sizes(rng).astype(float)
    theta = rng.gamma(0.7, 1, d.groups) if d.variation else 0.7
    return {"pump": np.arange(d.groups) + 1, "y": rng.poisson(theta * hours * (0.01 if d.rare else 1)), "hours": hours}


def seeds(d, rng):
    plate, n = np.arange(d.groups), d.sizes(rng)
    seed, root = plate % 2, plate // 2 % 2
    log_odds = (-6 if d.rare else -0.5) + 0.1 * seed + 1.3 * root - 0.8 * seed * root + d.effects(rng, 0.3)
    return {"plate": plate + 1, "y": successes(rng, log_odds, n), "n": n, "seed": seed, "root": root}


def radon(d, rng):
    county, _ = d.members(rng)
    uranium, floor = rng.normal(0, 0.35, d.groups), rng.binomial(1, 0.17, d.rows)
    a = 1.5 + 0.7 * uranium + d.effects(rng, 0.16)
    y = rng.normal(a[county] - 0.65 * floor, 0.75)
    return {"county": labels("c", county), "uranium": uranium[county], "floor": floor, "y": d.measured(y)}


def radon_slopes(d, rng):
    county, _ = d.members(rng)
    floor, intercept = rng.binomial(1, 0.35, d.rows), d.effects(rng, 0.6)
    slope = -0.6 - 0.15 * intercept + d.effects(rng, 0.3)
    y = rng.normal(1 + intercept[county] + slope[county] * floor, 0.9)
    return {"county": labels("c", county), "floor": floor, "y": d.measured(y)}


def growth(d, rng):
    rat, visit = d.members(rng)
    day = 8 + 7 * ((rat + visit) % 5)
    a, b = 243 + d.effects(rng, 14), 6.2 + d.effects(rng, 0.5)
    y = a[rat] + b[rat] * (day - 22) + 4.5 * rng.standard_t(4, d.rows)
    return {"rat": rat + 1, "day": day, "y": d.measured(y)}


def election(d, rng):
    state, _ = d.members(rng)
    age, edu = rng.integers(4, size=(2, d.rows))
    factors = {"state": state, "region": state % 5, "age": age, "edu": edu, "age_edu": 4 * age + edu}
    black, female = rng.binomial(1, 0.1, d.rows), rng.binomial(1, 0.58, d.rows)
    previous = rng.normal(0.55, 0.06, d.groups).round(3)[state]
    log_odds = (-8 if d.rare else -1.5) - 1.6 * black - 0.1 * female - 0.2 * black * female + 3.5 * previous
    for members, sd in zip(factors.values(), (0.25, 0.3, 0.1, 0.2, 0.15)):
        log_odds += d.effects(rng, sd, members.max() + 1)[members]
    columns = {"black": black, "female": female, "previous": previous, "y": successes(rng, log_odds)}
    return {name: members + 1 for name, members in factors.items()} | columns


def irt(d, rng):
    person, answer = d.members(rng)
    items = max(20, d.rows // d.groups)
    item = (person + answer) % items
    slope, difficulty = np.exp(d.effects(rng, 0.4, items)), (5 if d.rare else -0.5) + d.effects(rng, 1.5, items)
    log_odds = slope[item] * (rng.normal(size=d.groups)[person] - difficulty[item])
    return {"item": item + 1, "person": person + 1, "y": successes(rng, log_odds)}


def birds(d, rng):
    site, visit = d.members(rng)
    year = (site + visit) % 9
    log_rate = (-4.5 if d.rare else 2) + d.effects(rng, 1.3)[site] + d.effects(rng, 0.15, 9)[year]
    return {"site": site + 1, "year": year + 1, "y": rng.poisson(np.exp(log_rate))}


USUAL = {
    eight_schools: Design(8, 280, imbalance=0.5),
    rat_tumors: Design(71, 1739, imbalance=0.4),
    pumps: Design(10, 350, imbalance=1.5),
    segments: Design(5000, 1_000_000, imbalance=1),
    seeds: Design(21, 831, imbalance=0.6),
    radon: Design(85, 919, imbalance=1.1),
    radon_slopes: Design(386, 12_000, imbalance=1.3),
    growth: Design(30, 150),
    election: Design(49, 11_566, imbalance=0.9),
    irt: Design(100, 2000),
    birds: Design(235, 2072),
}
MEASUREMENTS = {eight_schools, radon, radon_slopes, growth}
COUNTS = set(USUAL) - MEASUREMENTS

# Each scenario's change to a design, and the cases that it makes sense for.
SCENARIOS = {
    "usual": (lambda d: d, USUAL),
    "few_groups": (lambda d: d.resized(3, d.rows / d.groups), USUAL),
    "many_groups": (lambda d: d.resized(3000, min(d.rows / d.groups, 40)), USUAL),
    "single_rows": (lambda d: d.resized(d.groups, 1), USUAL),
    "many_rows": (lambda d: replace(d.resized(d.groups, 1000), imbalance=0), USUAL),
    "unbalanced": (lambda d: replace(d, imbalance=3), USUAL),
    "no_variation": (lambda d: replace(d, variation=0), USUAL),
    "rare_events": (lambda d: replace(d, rare=True), COUNTS),
    "huge_scale": (lambda d: replace(d, scale=1e6), MEASUREMENTS),
    "tiny_scale": (lambda d: replace(d, scale=1e-6), MEASUREMENTS),
    "far_from_zero": (lambda d: replace(d, shift=1e6), MEASUREMENTS),
}


def write(simulate, scenario: str, seed: int, folder: Path) -> None:
    # A file's draws depend on its own names, and not on what else is written.
    rng = np.random.default_rng([seed, crc32(f"{simulate.__name__} {scenario}".encode())])
    change, _ = SCENARIOS[scenario]
    text = pd.DataFrame(simulate(change(USUAL[simulate]), rng)).to_csv(index=False, float_format="%.12g")
    csv = folder / ("" if scenario == "usual" else scenario) / f"{simulate.__name__}.csv"
    if not (csv.exists() and csv.read_text() == text):
        csv.parent.mkdir(parents=True, exist_ok=True)
        csv.with_suffix(".reference.json").unlink(missing_ok=True)  # it was of other data
        csv.write_text(text)
    print(csv)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--scenario", choices=[*SCENARIOS, "all"], default="usual")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=HERE / "data", help="the data folder")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}; there are: {', '.join(CASES)}")
    scenarios = SCENARIOS if args.scenario == "all" else [args.scenario]
    jobs = [(f, name) for name in scenarios for f in USUAL if f in SCENARIOS[name][1] and f.__name__ in args.cases]
    if not jobs:
        parser.error(f"{args.scenario} applies to none of these cases")
    for simulate, scenario in jobs:
        write(simulate, scenario, args.seed, args.data)


if __name__ == "__main__":
    main()
