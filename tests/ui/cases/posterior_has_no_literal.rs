hbm_runtime::hierarchical! {
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, tau);
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

fn main() -> Result<(), hbm_runtime::Error> {
    let model = Model::new(Data { y: vec![1.0], sigma: vec![1.0] })?;
    let fit: hbm_runtime::Fit = (*model.fit()?).clone();
    let _ = hbm_runtime::Posterior::<Draw> { fit, draws: std::marker::PhantomData };
    Ok(())
}
