//! Sales by store, product and week, with extra zeros, and censored when stock runs out.

use super::*;

hbm_runtime::hierarchical! {
    alpha ~ Normal(0, 2);
    tau[k in 0..3] ~ HalfNormal(0.5);
    shape ~ Exponential(0.1);
    zeros ~ Beta(1, 4);
    a[s in store] ~ Normal(0, tau[0]);
    b[p in product] ~ Normal(0, tau[1]);
    w[t in week] ~ RandomWalk(tau[2]);
    for i in 1..rows {
        sold[i] ~ NegBinomial(exp(alpha + a[store[i]] + b[product[i]] + w[week[i]]), shape)
            .zero_inflated(zeros)
            .right_censored(sold[i] >= stock[i]);
    }
}

pub fn simulate(size: usize, rng: &mut Stream) -> Data {
    let (stores, products, weeks) = if size < 100_000 { (20, 15, 20) } else { (100, 100, 104) };
    let (a, b, steps) =
        (effects(stores, 0.4, rng), effects(products, 0.6, rng), effects(weeks, 0.1, rng));
    let w: Vec<f64> = (1..=weeks).map(|week| steps[..week].iter().sum()).collect();
    let row = |_| {
        let [store, product, week] =
            [stores, products, weeks].map(|count| rng.random_range(0..count));
        let (mean, stock) =
            ((1.5 + a[store] + b[product] + w[week]).exp(), rng.random_range(8..30));
        let wanted =
            if rng.random_bool(0.2) { 0 } else { poisson(gamma(4.0, 4.0 / mean, rng), rng) };
        (store, product, week, stock as f64, wanted.min(stock))
    };
    let rows: Vec<_> = (0..size).map(row).collect();
    Data {
        store: each(&rows, |row| row.0.into()),
        product: each(&rows, |row| row.1.into()),
        week: each(&rows, |row| row.2.into()),
        stock: each(&rows, |row| row.3),
        sold: each(&rows, |row| row.4),
    }
}

recovers!(4000, 1000000, within 0.4: shape = 4.0, zeros = 0.2, tau[0] = 0.4, tau[1] = 0.6, tau[2] = 0.1);
