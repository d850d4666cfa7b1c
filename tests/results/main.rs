//! What becomes of a fit: files for other tools, saving and loading, and stopping early.

mod exports;
#[cfg(feature = "nuts-rs")]
mod nuts_rs;
mod plots;
mod redrawn;
mod saving;
mod stopping;

use hbm_runtime::{Posterior, Settings};

mod visits {
    hbm_runtime::hierarchical! {
        //! It has labels, a vector, a ragged plate, and values that are imputed and predicted.
        missing x, y;
        for k in 0..2 { tau[k] ~ LogNormal(0, 0.3); }
        omega ~ Lkj(2);
        let rho = omega[0][1];
        for j in clinic {
            b[j][..] ~ MvNormal(0, tau, omega);
            for i in 1..n[j] {
                x[j][i] ~ Normal(0, 1);
                y[j][i] ~ Normal(b[j][0] + b[j][1] * x[j][i], 1);
            }
        }
    }
}

const CLINICS: [&str; 3] = ["007", "=1+1", "Zürich, <b>|\"Ost\""];

fn visits(last: f64) -> visits::Model {
    let column = |values: [Option<f64>; 5]| {
        [0, 0, 1, 2, 2].map(|j| CLINICS[j]).into_iter().zip(values).collect()
    };
    let x = column([Some(0.1), None, Some(-1.0), Some(0.5), Some(2.0)]);
    let y = column([Some(1.0), Some(0.3), Some(-2.0), None, Some(last)]);
    visits::Model::new(visits::Data { x, y }).unwrap()
}

fn short_fit() -> Posterior<visits::Draw> {
    visits(0.7).fit_with(&Settings::default().seed(5).chains(2).draws(10).retry(false)).unwrap()
}

mod schools {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1);
        tau ~ HalfNormal(1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], 1); }
    }
}

fn schools() -> schools::Model {
    schools::Model::new(schools::Data { y: vec![3.0, -1.0, 1.0] }).unwrap()
}
