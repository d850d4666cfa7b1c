//! The smallest whole program: `cargo run --release --example eight_schools`.

mod schools {
    hbm_runtime::hierarchical! {
        //! Coaching effects in eight schools (Rubin 1981).

        /// Average effect across schools.
        mu ~ Normal(0, 5);
        tau ~ HalfCauchy(5);
        for j in 1..m {
            theta[j] ~ Normal(mu, tau);
            y[j] ~ Normal(theta[j], sigma[j]);
        }
    }
}

fn main() -> Result<(), hbm_runtime::Error> {
    let data = schools::Data {
        y: vec![28., 8., -3., 7., -1., 1., 18., 12.],
        sigma: vec![15., 10., 16., 11., 9., 11., 10., 18.],
    };
    let posterior = schools::Model::new(data)?.fit()?;
    println!("{}", posterior.summary());
    Ok(())
}
