"""Races the project against nutpie on every simulated scenario, one seed each, and prints a table.

nutpie runs in the form that suits the scenario. Where it is quick, a longer and more careful run
follows. Its last run is the reference, if that converged without a divergence.
"""

import argparse
import json
import multiprocessing
import signal
from pathlib import Path

import race  # noqa: F401  (pins this process to one core)
import engines
import nutpie, pymc  # noqa: E401, F401  (imported once, before the forks)
from cases import BY_HAND, CASES, HERE
from scoring import faults, moments, score
from simulate import SCENARIOS

LITTLE_DATA = {"few_groups", "single_rows", "no_variation", "rare_events", "unbalanced"}


def entrant(case: str, scenario: str) -> tuple[str, str]:
    fastest = json.loads((HERE / "fastest.json").read_text())[case]
    engine, form = next((e, f) for e, f in fastest if f not in BY_HAND)
    if "noncentered" in CASES[case].forms and scenario in LITTLE_DATA | {"many_rows"}:
        form = "centered" if scenario == "many_rows" else "noncentered"
    return engine if engine.startswith("nutpie") else "nutpie", form


def is_sound(row: dict) -> bool:
    return row["rhat"] <= 1.01 and row["ess"] >= 400 and row["divergences"] == 0


def run_peer(case: str, scenario: str, csv: Path, limit: int) -> None:
    engine, form = entrant(case, scenario)
    engines.nutpie_model(case, csv, form)
    signal.alarm(limit)  # ends this process
    run = engines.ENGINES[engine](case, csv, form, 1, 1000)
    signal.alarm(0)
    row = score(run, None)
    csv.with_suffix(".peer.json").write_text(json.dumps(row))
    reference = csv.with_suffix(".reference.json")
    if run.seconds < limit / 20 and not reference.exists():
        signal.alarm(limit)
        run = engines.nutpie(case, csv, form, 2, 4000, target_accept=0.99)
        signal.alarm(0)
        row = score(run, None)
    if is_sound(row) and not reference.exists():
        values = {key: list(column) for key, column in moments(run).items()}
        reference.write_text(json.dumps({"source": f"nutpie, {form}, ESS {row['ess']:.0f}"} | values))


def stored(path: Path) -> dict | None:
    return json.loads(path.read_text()) if path.exists() else None


def compare(case: str, scenario: str, csv: Path, args) -> str:
    if not args.keep_peers:
        csv.with_suffix(".peer.json").unlink(missing_ok=True)
        peer = multiprocessing.get_context("fork").Process(target=run_peer, args=(case, scenario, csv, args.limit))
        peer.start()
        peer.join()
    peer, reference = stored(csv.with_suffix(".peer.json")), stored(csv.with_suffix(".reference.json"))
    ours = score(engines.hbm(case, csv, "", args.seed, 1000), reference)
    failed = [fault for fault in faults(ours) if reference or fault != "reference"]
    # A peer that was stopped would have had no more effective draws than draws.
    rate = peer["ess_per_s"] if peer else 4000 / args.limit
    ratio = f"{'' if peer else '>'}{ours['ess_per_s'] / rate:.3g}x"
    of_peer = f"{peer['seconds']:.3g} s, {peer['divergences']} divergences" if peer else "stopped"
    checked = f"z {ours['worst_z']:.1f}" if reference else "no reference"
    gates = f"; FAILED {', '.join(failed)}" if failed else ""
    return f"{ratio:>9}  {ours['seconds']:.3g} s; peer {of_peer}; {checked}{gates}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--scenarios", default=",".join(list(SCENARIOS)[1:]), help="comma-separated")
    parser.add_argument("--data", type=Path, default=HERE / "data", help="what simulate.py wrote")
    parser.add_argument("--seed", type=int, default=1, help="of the project's fit")
    parser.add_argument("--limit", type=int, default=30, help="seconds after which the peer is stopped")
    parser.add_argument("--keep-peers", action="store_true", help="reuse the peer's last runs")
    args = parser.parse_args()
    for scenario in args.scenarios.split(","):
        for case in args.cases:
            if (csv := args.data.resolve() / scenario / f"{case}.csv").exists():
                print(f"{scenario:15}{case:15}{compare(case, scenario, csv, args)}", flush=True)


if __name__ == "__main__":
    main()
