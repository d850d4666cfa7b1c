//! Sales by store, product and week, with extra zeros, and censored when stock runs out.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Label, Stream};

use crate::files::{Files, Style, row};
use crate::random::{effects, gamma, poisson};
use crate::{Outcome, answer, recovered, timed};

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

/// The stores, products and weeks.
fn counts(size: usize) -> [usize; 3] {
    if size < 100_000 { [20, 15, 20] } else { [100, 100, 104] }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<Input> {
    let [stores, products, weeks] = counts(size);
    let (a, b, steps) =
        (effects(stores, 0.4, rng), effects(products, 0.6, rng), effects(weeks, 0.1, rng));
    let w: Vec<f64> = (1..=weeks).map(|week| steps[..week].iter().sum()).collect();
    let sale = |_| {
        let [store, product, week] = counts(size).map(|count| rng.random_range(0..count));
        let (mean, stock) =
            ((1.5 + a[store] + b[product] + w[week]).exp(), rng.random_range(8..30));
        let wanted =
            if rng.random_bool(0.2) { 0 } else { poisson(gamma(4.0, 4.0 / mean, rng), rng) };
        row![store, product, week, stock, wanted.min(stock)]
    };
    files.save(Style::Excel, "Store,Product,Week,Stock,Sold", (0..size).map(sale))
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let sales = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&[sales])?)?.fit())?;
    recovered(
        &posterior,
        0.4,
        &[("shape", 4.0), ("zeros", 0.2), ("tau[0]", 0.4), ("tau[1]", 0.6), ("tau[2]", 0.1)],
    )?;

    // The last store is one that has not opened yet.
    let [stores, products, weeks] = counts(size);
    let shelves =
        || (0..=stores).flat_map(|store| (0..products).map(move |product| [store, product]));
    let next = shelves().map(|[store, product]| row![store, product, weeks + 3, 0]);
    let next = NewData::read(&[files.save(Style::Excel, "store,product,week,stock", next)?])?;
    let forecast = posterior.predict_table(next, 1)?;
    let regions: Vec<Label> = shelves().map(|[store, _]| Label::from(store / 10)).collect();
    let totals = timed("next month's demand by region", || {
        forecast.weighted_totals(|draw| &draw.drawn.sold, &regions, &vec![1.0; regions.len()])
    })?;
    answer("the first region", || Ok(&totals[0].1))?;
    let new = answer("the new store", || Ok(&totals[totals.len() - 1].1))?;
    assert!(new.sd / new.mean > totals[0].1.sd / totals[0].1.mean);
    Ok(())
}
