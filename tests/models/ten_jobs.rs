//! The models of ten jobs that users bring.

pub mod meta_analysis {
    hbm_runtime::hierarchical! {
        plate moderator = ["year", "dose"];
        mu ~ Normal(0, 1);
        b[k in moderator] ~ Normal(0, 1);
        tau ~ Normal(0, 0.5).truncated(0, _);
        for j in study {
            theta[j] ~ Normal(mu + dot(x[j], b), tau);
            y[j] ~ Normal(theta[j], se[j]);
        }
    }
}

pub mod ab_test {
    hbm_runtime::hierarchical! {
        plate segment = (country, device);
        plate effect = ["baseline", "lift"];
        for k in effect { mu[k] ~ Normal(0, 2); tau[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);
        for j in segment { b[j][..] ~ MvNormal(mu, tau, omega); }
        for i in 1..arms {
            y[i] ~ Binomial(n[i], inv_logit(b[segment[i]]["baseline"] + b[segment[i]]["lift"] * treated[i]));
        }
        let weighted_lift = sum(traffic[..] * b[..]["lift"]) / sum(traffic);
    }
}

pub mod hospitals {
    hbm_runtime::hierarchical! {
        plate risk = ["age", "severity"];
        alpha ~ Normal(0, 2);
        beta[k in risk] ~ Normal(0, 1);
        gamma ~ Normal(0, 1);
        tau ~ HalfNormal(1);
        for j in hospital { a[j] ~ Normal(alpha + gamma * ln(beds[j]), tau); }
        for i in 1..admissions { died[i] ~ Bernoulli(inv_logit(a[hospital[i]] + dot(x[i], beta))); }
    }
}

pub mod poststratification {
    hbm_runtime::hierarchical! {
        plate age_in_state = (age, state);
        alpha ~ Normal(0, 2);
        tau[k in 0..3] ~ HalfNormal(1);
        by_age[k in age] ~ SumToZero(1);
        by_region[r in region] ~ Normal(0, tau[0]);
        by_state[s in state] ~ Normal(by_region[region[s]], tau[1]);
        by_both[c in age_in_state] ~ Normal(0, tau[2]);
        for i in 1..respondents {
            y[i] ~ Bernoulli(inv_logit(alpha + by_age[age[i]] + by_state[state[i]] + by_both[age_in_state[i]]));
        }
    }
}

pub mod small_areas {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 1);
        spatial_sd ~ HalfNormal(1);
        local_sd ~ HalfNormal(1);
        u[j in area] ~ Icar(spatial_sd, from, to);
        for j in area {
            v[j] ~ Normal(0, local_sd);
            let risk[j] = exp(alpha + u[j] + v[j]);
            cases[j] ~ Poisson(expected[j] * risk[j]).left_censored(suppressed[j]);
        }
    }
}

pub mod credibility {
    hbm_runtime::hierarchical! {
        a ~ Exponential(0.1); b ~ Exponential(0.1);
        c ~ Exponential(0.1); d ~ Exponential(0.1);
        shape ~ Exponential(0.1);
        for j in fleet { frequency[j] ~ Gamma(a, b); rate[j] ~ Gamma(c, d); }
        for i in 1..years { claims[i] ~ Poisson(exposure[i] * frequency[fleet[i]]); }
        for i in 1..losses { size[i] ~ Gamma(shape, rate[claimant[i]]); }
    }
}

pub mod item_response {
    hbm_runtime::hierarchical! {
        tau ~ HalfNormal(0.5);
        ability[p in person] ~ Normal(0, 1);
        for j in item {
            slope[j] ~ LogNormal(0, tau);
            cut[j][k in 0..3] ~ Normal(0, 2).ordered();
        }
        for i in 1..answers {
            y[i] ~ OrderedLogistic(slope[item[i]] * ability[person[i]], slope[item[i]] * cut[item[i]]);
        }
    }
}

pub mod demand {
    hbm_runtime::hierarchical! {
        alpha ~ Normal(0, 2);
        tau[k in 0..3] ~ HalfNormal(0.5);
        shape ~ Exponential(0.1);
        zeros ~ Beta(1, 4);
        a[s in store] ~ Normal(0, tau[0]);
        b[p in product] ~ Normal(0, tau[1]);
        w[t in week] ~ RandomWalk(tau[2]);
        for i in 1..rows {
            sold[i] ~ NegBinomial(exp(alpha + a[store[i]] + b[product[i]] + w[week[i]]), shape)
                .zero_inflated(zeros)
                .right_censored(sold[i] >= stock[i]);
        }
    }
}

pub mod failures {
    hbm_runtime::hierarchical! {
        missing upper;
        shape ~ Gamma(2, 1);
        scale ~ LogNormal(2, 1);
        kappa ~ Gamma(2, 0.1);
        frailty[j in site] ~ Gamma(kappa, kappa);
        for i in 1..units {
            t[i] ~ Weibull(shape, scale * pow(frailty[site[i]], -1 / shape))
                .truncated(entry[i], _)
                .right_censored(working[i])
                .interval_censored(inspected[i], upper[i]);
        }
    }
}

pub mod biomarker {
    hbm_runtime::hierarchical! {
        missing y;
        plate person = (clinic, patient);
        plate term = ["intercept", "slope"];
        for k in term { mu[k] ~ Normal(0, 5); between[k] ~ HalfNormal(1); within[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);
        sigma ~ HalfNormal(1);
        df ~ Gamma(2, 0.1);
        for c in clinic { g[c][k in term] ~ Normal(mu[k], between[k]); }
        for j in person { b[j][..] ~ MvNormal(g[clinic[j]], within, omega); }
        for i in 1..visits {
            y[i] ~ StudentT(df, b[person[i]]["intercept"] + b[person[i]]["slope"] * time[i], sigma);
        }
    }
}
