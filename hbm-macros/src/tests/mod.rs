//! Snapshots of expansions, and input that must not break the compiler.
//! `INSTA_UPDATE=always` rewrites the snapshots.

mod documentation;
mod generate;
mod properties;

use quote::quote;

const EIGHT_SCHOOLS: &str = "
    //! Coaching effects in eight schools.

    /// Average effect across schools.
    mu ~ Normal(0, 5);
    tau ~ HalfCauchy(5);
    for j in 1..m {
        theta[j] ~ Normal(mu, tau);
        y[j] ~ Normal(theta[j], sigma[j]);
    }";

const VARYING_SLOPES: &str = r#"
    plate term = ["intercept", "slope"];
    for k in term { mu[k] ~ Normal(0, 10); tau[k] ~ HalfNormal(1); }
    omega ~ Lkj(2);
    let rho = omega[0][1];
    for j in county { b[j][..] ~ MvNormal(mu, tau, omega); }
    for i in 1..homes {
        y[i] ~ Poisson(t[i] * exp(b[county[i]]["intercept"] + b[county[i]]["slope"] * x[i]));
    }"#;

const OWN_KERNELS: &str = "
    data y, x;
    eta ~ HalfFlat;
    factor -pow(eta, 2) / self::SCALE;
    for j in 1..m {
        theta[j] ~ G(eta);
        for i in 1..n[j] { y[j][i] ~ K(if x[j][i] > 0 { theta[j] } else { 1 / 2 }); }
    }";

/// The expansion, which must be valid Rust, or None if the source is not even tokens.
fn expand(source: &str) -> Option<syn::File> {
    let expansion = super::expand(&quote!(hbm_runtime), source.parse().ok()?);
    Some(syn::parse2(expansion).expect("the expansion is a list of items"))
}

fn pretty(source: &str) -> String {
    // The documentation has snapshots of its own.
    let is_prose = |line: &&str| line.contains(r"\n");
    let code = prettyplease::unparse(&expand(source).unwrap());
    code.lines().filter(|line| !is_prose(line)).collect::<Vec<_>>().join("\n")
}

#[test]
fn expansions() {
    insta::assert_snapshot!("eight_schools", pretty(EIGHT_SCHOOLS));
    insta::assert_snapshot!("varying_slopes", pretty(VARYING_SLOPES));
    insta::assert_snapshot!("own_kernels", pretty(OWN_KERNELS));
    insta::assert_snapshot!(
        "stubs",
        pretty("for j in 1..m { y[j] ~ normal(0, -1 ^ 2); z ~ Flat }")
    );
}

#[test]
fn equal_formulas_share_their_code() {
    let expansion = pretty(
        "a ~ Normal(0, 1); b ~ Normal(0, 1);
         for i in 1..n { y[i] ~ Normal(a + b * x[i], 1); z[i] ~ Normal(b + a * ln(w[i]), exp(a)); }",
    );
    assert_eq!(expansion.matches("impl __graph::Expression").count(), 2);
    assert_eq!(expansion.matches("Code::by_row").count(), 2);
    assert_eq!(expansion.matches("Code::scalar").count(), 1);
}

#[test]
fn absurd_sizes_are_errors() {
    let fails = |mean: String, message: &str| {
        let expansion = pretty(&format!("a ~ Normal(0, 1); y ~ Normal({mean}, 1);"));
        assert!(expansion.contains(message), "{expansion}");
    };
    fails("(".repeat(1000) + "a" + &")".repeat(1000), "nested too deeply");
    fails("a + ".repeat(20_000) + "a", "too long");
    fails("- ".repeat(20_000) + "a", "too long");
    fails("if x { a } else ".repeat(2000) + "{ a }", "too long");
    fails("if ".repeat(20_000) + "a", "inner `if`");

    let doubling = (1..40).map(|k| format!("let a{k}[j] = a{0}[g[j]] + a{0}[h[j]];", k - 1));
    let source = format!(
        "for j in 1..m {{ a0[j] ~ Normal(0, 1); {} y[j] ~ Normal(a39[j], 1); }}",
        doubling.collect::<String>()
    );
    assert!(pretty(&source).contains("too large an expression"));
}

#[test]
fn lets_chain_to_any_depth() {
    let chain: String = (1..3000).map(|k| format!("let x{k} = sin(x{});", k - 1)).collect();
    let expansion = pretty(&format!("{chain} a ~ Normal(x2999, 1); y ~ Normal(a, 1);"));
    assert!(expansion.contains("pub r#x0: f64"));
}
