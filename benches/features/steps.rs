//! Every step from data to output, to be compared between sizes.

use hbm_runtime::Error;

use crate::models::radon;
use crate::{Failure, homes, settings, timed};

pub fn each(rows: usize, counties: usize) -> Result<(), Failure> {
    let data = homes(rows, counties);
    let radon::Data { floor, county, uranium, .. } = data.clone();
    let model = timed("bind", || radon::Model::new(data)).0?;
    let _ = timed("guard", || model.guard());
    let mut density = model.unconstrained();
    let (point, mut gradient) = (vec![0.1; density.dimension()], vec![0.0; density.dimension()]);
    timed("100 gradients", || {
        (0..100).try_for_each(|_| density.gradient(&point, &mut gradient).map(drop))
    })
    .0?;
    let posterior = timed("fit of 400 draws", || model.fit_with(&settings().draws(100))).0?;
    timed("summary", || posterior.summary());
    timed("evidence", || posterior.log_evidence()).0?;
    let new = radon::NewData { floor, county, uranium };
    timed("prediction", || Ok::<_, Error>(posterior.predict_table(new, 1)?.summary()?.len())).0?;
    timed("LOO", || posterior.loo()).0?;
    let folder = tempfile::tempdir()?;
    timed("Stan CSV", || posterior.stan_csv().write_to(folder.path().join("stan"))).0?;
    timed("save", || posterior.save(folder.path().join("fit"))).0?;
    timed("report", || posterior.report());
    Ok(())
}
