//! Section 5.3 of Gelman et al., Bayesian Data Analysis: `cargo run --release --example tumour_experiments`.
//!
//! The data is from Tarone (1982), as in the book's table 5.1.

hbm_runtime::hierarchical! {
    //! Tumours in 71 groups of laboratory rats, under an improper hyperprior.

    a ~ HalfFlat;
    b ~ HalfFlat;
    factor -2.5 * ln(a + b);
    for j in experiment {
        theta[j] ~ Beta(a, b);
        y[j] ~ Binomial(n[j], theta[j]);
    }
}

fn main() -> Result<(), hbm_runtime::Error> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/rat_tumors.csv");
    let model = Model::new(Data::read_csv(path)?)?;
    println!("{}\n", model.guard());
    let posterior = model.fit()?;
    println!("a: {}", posterior.estimate(|draw| draw.a));
    println!("b: {}\n", posterior.estimate(|draw| draw.b));

    let twenty_rats = NewData { n: [(71, 20), (72, 20)].into() };
    println!("Tumours in 20 more rats:\n{}\n", posterior.predict_table(twenty_rats, 1)?.summary()?);
    println!("Each experiment left out: {}", posterior.leave_groups_out::<ExperimentPlate>()?);
    Ok(())
}
