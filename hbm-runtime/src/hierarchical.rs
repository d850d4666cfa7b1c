//! The macro that users call.

/// Compiles a hierarchical model into `Data`, `Draw`, `Model` and its typed kernels, as items of
/// the enclosing module or function. `docs/language.md` in the repository is the reference.
///
/// ```
/// hbm_runtime::hierarchical! {
///     mu ~ Normal(0, 5);
///     tau ~ HalfCauchy(5);
///     for j in 1..m {
///         theta[j] ~ Normal(mu, tau);
///         y[j] ~ Normal(theta[j], sigma[j]);
///     }
/// }
///
/// # fn main() -> Result<(), hbm_runtime::Error> {
/// let data = Data { y: vec![28., 8., -3., 7.], sigma: vec![15., 10., 16., 11.] };
/// let posterior = Model::new(data)?.fit()?;
/// assert!(posterior.draws().all(|draw| draw.tau > 0.0));
/// # Ok(())
/// # }
/// ```
#[macro_export]
macro_rules! hierarchical {
    ($($model:tt)*) => {
        $crate::__compile! { $crate $($model)* }
    };
}
