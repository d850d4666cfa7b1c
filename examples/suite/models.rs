//! The eleven models of the race, each written in its textbook, centred form.

pub mod eight_schools {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5);
        tau ~ HalfCauchy(5);
        for j in school {
            theta[j] ~ Normal(mu, tau);
            y[j] ~ Normal(theta[j], sigma[j]);
        }
    }
}

pub mod rat_tumors {
    hbm_runtime::hierarchical! {
        rate ~ Uniform(0, 1);
        kappa ~ Pareto(1, 1.5);
        for j in experiment {
            theta[j] ~ Beta(rate * kappa, (1 - rate) * kappa);
            y[j] ~ Binomial(n[j], theta[j]);
        }
    }
}

pub mod segments {
    hbm_runtime::hierarchical! {
        rate ~ Uniform(0, 1);
        kappa ~ Pareto(1, 1.5);
        for j in segment {
            theta[j] ~ Beta(rate * kappa, (1 - rate) * kappa);
            y[j] ~ Binomial(n[j], theta[j]);
        }
    }
}

pub mod pumps {
    hbm_runtime::hierarchical! {
        alpha ~ Exponential(1);
        beta ~ Gamma(0.1, 1);
        for j in pump {
            theta[j] ~ Gamma(alpha, beta);
            y[j] ~ Poisson(theta[j] * hours[j]);
        }
    }
}

pub mod seeds {
    hbm_runtime::hierarchical! {
        for k in 0..4 { beta[k] ~ Normal(0, 2.5); }
        sigma ~ HalfNormal(1);
        for j in plate {
            b[j] ~ Normal(0, sigma);
            y[j] ~ Binomial(n[j], inv_logit(
                beta[0] + beta[1] * seed[j] + beta[2] * root[j] + beta[3] * seed[j] * root[j] + b[j]));
        }
    }
}

pub mod radon {
    hbm_runtime::hierarchical! {
        g0 ~ Normal(0, 10); g1 ~ Normal(0, 10); beta ~ Normal(0, 10);
        tau ~ HalfNormal(1); sigma ~ HalfNormal(1);
        for j in county { a[j] ~ Normal(g0 + g1 * uranium[j], tau); }
        for i in 1..homes { y[i] ~ Normal(a[county[i]] + beta * floor[i], sigma); }
    }
}

pub mod radon_slopes {
    hbm_runtime::hierarchical! {
        for k in 0..2 { mu[k] ~ Normal(0, 10); tau[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);
        let rho = omega[0][1];
        sigma ~ HalfNormal(1);
        for j in county { b[j][..] ~ MvNormal(mu, tau, omega); }
        for i in 1..homes { y[i] ~ Normal(b[county[i]][0] + b[county[i]][1] * floor[i], sigma); }
    }
}

pub mod growth {
    hbm_runtime::hierarchical! {
        mu_a ~ Normal(0, 100); mu_b ~ Normal(0, 100);
        tau_a ~ HalfNormal(25); tau_b ~ HalfNormal(25); sigma ~ HalfNormal(25);
        for j in rat { a[j] ~ Normal(mu_a, tau_a); b[j] ~ Normal(mu_b, tau_b); }
        for i in 1..weighings { y[i] ~ StudentT(4, a[rat[i]] + b[rat[i]] * (day[i] - 22), sigma); }
    }
}

pub mod election {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 5);
        for k in 0..4 { beta[k] ~ Normal(0, 5); }
        tau_state ~ HalfNormal(1);
        for j in state { a_state[j] ~ Normal(0, tau_state); }
        tau_region ~ HalfNormal(1);
        for j in region { a_region[j] ~ Normal(0, tau_region); }
        tau_age ~ HalfNormal(1);
        for j in age { a_age[j] ~ Normal(0, tau_age); }
        tau_edu ~ HalfNormal(1);
        for j in edu { a_edu[j] ~ Normal(0, tau_edu); }
        tau_age_edu ~ HalfNormal(1);
        for j in age_edu { a_age_edu[j] ~ Normal(0, tau_age_edu); }
        for i in 1..voters {
            y[i] ~ Bernoulli(inv_logit(
                alpha + beta[0] * black[i] + beta[1] * female[i] + beta[2] * black[i] * female[i]
                + beta[3] * previous[i] + a_state[state[i]] + a_region[region[i]] + a_age[age[i]]
                + a_edu[edu[i]] + a_age_edu[age_edu[i]]));
        }
    }
}

pub mod irt {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5); tau_a ~ HalfNormal(1); tau_b ~ HalfNormal(2);
        for p in person { ability[p] ~ Normal(0, 1); }
        for k in item { log_slope[k] ~ Normal(0, tau_a); difficulty[k] ~ Normal(mu, tau_b); }
        for i in 1..answers {
            y[i] ~ Bernoulli(inv_logit(exp(log_slope[item[i]]) * (ability[person[i]] - difficulty[item[i]])));
        }
    }
}

pub mod birds {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5); tau_site ~ HalfNormal(2); tau_year ~ HalfNormal(2);
        for j in site { a[j] ~ Normal(mu, tau_site); }
        for t in year { b[t] ~ Normal(0, tau_year); }
        for i in 1..counts { y[i] ~ Poisson(exp(a[site[i]] + b[year[i]])); }
    }
}

/// Calls the macro `$with` on the name of every model.
macro_rules! every_model {
    ($with:ident) => {
        $with!(eight_schools rat_tumors pumps segments seeds radon radon_slopes growth election irt birds)
    };
}
pub(crate) use every_model;
