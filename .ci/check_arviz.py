"""Checks that ArviZ opens what `examples/export.rs` wrote in a folder, and finds the same figures."""

import csv
import json
import sys
from pathlib import Path

import arviz as az
import numpy as np

folder = Path(sys.argv[1])
fit = az.from_zarr(str(folder / "fit.zarr"))
posterior, r_hat = fit.posterior, az.rhat(fit)

clinics = ["007", "7", "=SUM(A1)", "Saint-Étienne", "Zürich, Ost", "new wing"]
assert list(posterior["clinic"].values) == clinics, posterior["clinic"]
assert posterior["b"].shape == (4, 1000, 6, 2)

rows = json.loads((folder / "summary.json").read_text("utf-8"))["rows"]
assert len(rows) == sum(posterior[name][0, 0].size for name in posterior.data_vars)
for row in rows:
    name, labels = row["variable"], row["name"].partition("[")[2][:-1].split("][")
    place = {dim: [str(own) for own in posterior[dim].values].index(label) for dim, label in zip(posterior[name].dims[2:], labels)}
    assert abs(posterior[name].isel(place).mean() - row["mean"]) < 1e-10, row
    assert row["r_hat"] is None or abs(r_hat[name].isel(place) - row["r_hat"]) < 1e-8, row

with (Path(__file__).parent.parent / "examples/data/patients.csv").open(encoding="utf-8") as table:
    patients = [own for own in list(csv.reader(table, delimiter=";"))[3:] if own[2] != "NA"]
y = np.array([float(own[2].replace(",", ".")) for own in patients])
assert np.array_equal(fit.observed_data["y"].values, y)

draw = posterior.isel(chain=3, draw=999)
b, sigma = draw["b"].sel(clinic="007").values, float(draw["sigma"])
mean = b[0] + float(draw["slope"]) * np.log(120)
expected = -0.5 * ((y[0] - mean) / sigma) ** 2 - np.log(sigma * np.sqrt(2 * np.pi))
assert abs(fit.log_likelihood["y"].values[3, 999, 0] - expected) < 1e-10
assert fit.sample_stats["diverging"].dtype == bool and not fit.sample_stats["diverging"].any()
print(az.loo(fit))

if az.__version__.startswith("0."):
    stan = az.from_cmdstan(str(folder / "stan/*.csv"))
    assert np.allclose(stan.posterior["b"].values, posterior["b"].values, rtol=1e-14)
print(f"ArviZ {az.__version__} agrees on {len(rows)} rows.")
