"""Times ArviZ's LOO on the file that the `loo ROWS FILE` job wrote, and compares the results."""

import sys
import time

import arviz as az
import numpy as np

rows = np.fromfile(sys.argv[1], "<f8").reshape(-1, 4002)
logs = np.ascontiguousarray(rows[:, 2:].T).reshape(4, 1000, -1)
data = az.from_dict({"x": logs[..., 0]}, log_likelihood={"y": logs})
start = time.perf_counter()
loo = az.loo(data, pointwise=True, reff=1)
print(f"ArviZ takes {time.perf_counter() - start:.3f} s")
for name, ours, theirs in [("elpd", rows[:, 0], loo.loo_i), ("k", rows[:, 1], loo.pareto_k)]:
    print(f"{name} differs by at most {np.abs(ours - theirs.values).max():.1e}")
