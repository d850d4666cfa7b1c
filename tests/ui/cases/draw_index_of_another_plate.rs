hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in county { a[j] ~ Normal(mu, tau); }
    for t in year { b[t] ~ Normal(0, 1); }
    for i in 1..rows { y[i] ~ Normal(a[county[i]] + b[year[i]], 1); }
}

fn main() -> Result<(), hbm_runtime::Error> {
    let model = Model::new(Data::read_csv("homes.csv")?)?;
    let year = model.members::<YearPlate>().find(2020).unwrap();
    let (draw, _) = model.simulate(1)?;
    println!("{}", draw.a[year]);
    Ok(())
}
