//! Models whose pages differ in kind.

/// Three levels, with a ragged plate.
pub mod nested {
    hbm_runtime::hierarchical! {
        //! Test scores of pupils, in schools, in districts.

        /// The mean score.
        mu ~ Normal(0, 10);
        tau_district ~ HalfNormal(2);
        tau_school ~ HalfNormal(2);
        sigma ~ HalfNormal(2);
        for d in district { a[d] ~ Normal(mu, tau_district); }
        for j in school {
            /// A school's mean.
            b[j] ~ Normal(a[district[j]], tau_school);
            for i in 1..n[j] { y[j][i] ~ Normal(b[j], sigma); }
        }
    }
}

/// Crossed plates, and a long predictor.
pub mod crossed {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 5);
        for k in 0..3 { beta[k] ~ Normal(0, 5); }
        tau_state ~ HalfNormal(1);
        for s in state { a_state[s] ~ Normal(0, tau_state); }
        tau_age ~ HalfNormal(1);
        for g in age { a_age[g] ~ Normal(0, tau_age); }
        for i in 1..voters {
            y[i] ~ Bernoulli(inv_logit(
                alpha + beta[0] * urban[i] + beta[1] * female[i] + beta[2] * urban[i] * female[i]
                + a_state[state[i]] + a_age[age[i]]));
        }
    }
}

/// Vectors, and text that must stay text.
pub mod hostile {
    hbm_runtime::hierarchical! {
        //! <script>document.title = "run"</script> costs 5% & $3, or "\input{nothing}" <img src=x>

        plate term = ["<script>&\"'", "$5% \\end{x}"];
        missing y;
        for k in term {
            /// </td></table><script>document.title = "run"</script> 5% & $3 \relax | `a<b` θ ≥ 0
            mu[k] ~ Normal(0, 10);
            tau[k] ~ HalfNormal(1);
        }
        omega ~ Lkj(2);
        sigma ~ HalfNormal(1);
        for j in clinic { b[j][..] ~ MvNormal(mu, tau, omega); }
        for i in 1..visits {
            let eta[i] = b[clinic[i]]["<script>&\"'"] + b[clinic[i]]["$5% \\end{x}"] * dose[i];
            y[i] ~ Normal(eta[i], sigma);
        }
    }
}

/// An improper prior, and any number of groups.
pub mod rates {
    hbm_runtime::hierarchical! {
        a ~ HalfFlat;
        b ~ HalfFlat;
        factor -2.5 * ln(a + b);
        for j in 1..m {
            theta[j] ~ Beta(a, b);
            y[j] ~ Binomial(n[j], theta[j]);
        }
    }
}

/// Most of the rest of the language.
pub mod wide {
    hbm_runtime::hierarchical! {
        plate kind = ["slow", "fast"];
        plate cell = (region, device);
        share[k in kind] ~ Dirichlet(2);
        centre[k in kind] ~ Normal(0, 5).ordered();
        shape ~ Normal(1, 1).truncated(0, _);
        rho ~ Uniform(-1, 1);
        p0 ~ Beta(1, 1e-6);
        w[t in week] ~ Ar1(rho, sqrt(pow(shape, 2) / 2));
        for j in cell {
            group[j] ~ Categorical(share);
            u[j] ~ if robust[j] { Cauchy(centre[group[j]], 1) } else { Normal(centre[group[j]], 1) };
            for t in week {
                sold[j][t] ~ Poisson(exp(u[j] + w[t] - abs(price[j][t] - 1))).zero_inflated(p0);
            }
            life[j] ~ Weibull(shape, exp(-u[j] * (dot(x[j], centre) + 1))).right_censored(working[j]);
        }
    }
}
