//! Reads a table, fits it, and makes both predictions: `cargo run --release --example rat_tumors`.
//!
//! The data is from Tarone (1982), as in table 5.1 of Gelman et al., Bayesian Data Analysis.

hbm_runtime::hierarchical! {
    //! Tumours in 71 groups of laboratory rats.

    /// The average tumour rate across experiments.
    rate ~ Uniform(0, 1);
    /// How alike the experiments are.
    kappa ~ Pareto(1, 1.5);
    for j in experiment {
        theta[j] ~ Beta(rate * kappa, (1 - rate) * kappa);
        y[j] ~ Binomial(n[j], theta[j]);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/rat_tumors.csv");
    let model = Model::new(Data::read_csv(path)?)?;
    let posterior = model.fit()?;
    println!("{}", posterior.summary());

    let twenty_rats = ExperimentLikelihood { n: 20 };
    let last = model.members::<ExperimentPlate>().find(71).ok_or("there is no experiment 71")?;
    let known = posterior.predict(last, &twenty_rats, 1)?;
    report("experiment 71", known.iter().map(|rats| rats.y).collect());

    let new = posterior.predict_new(&ExperimentPrior {}, &twenty_rats, 2)?;
    report("a new experiment", new.iter().map(|(_, rats)| rats.y).collect());
    Ok(())
}

fn report(place: &str, mut tumours: Vec<u64>) {
    tumours.sort_unstable();
    let [low, median, high] = [5, 50, 95].map(|percent| tumours[tumours.len() * percent / 100]);
    println!("Tumours in 20 more rats in {place}: {median} (90% interval {low} to {high})");
}
