//! Models on both sides of each boundary between a finite, a zero and an infinite evidence.

// Tarone (1982), as tabulated by Gelman et al., Bayesian Data Analysis, table 5.1.
const TUMORS: [u64; 71] = [
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1,
    5, 2, 5, 3, 2, 7, 7, 3, 3, 2, 9, 10, 4, 4, 4, 4, 4, 4, 4, 10, 4, 4, 4, 5, 11, 12, 5, 5, 6, 5,
    6, 6, 6, 6, 16, 15, 15, 9, 4,
];
const RATS: [u64; 71] = [
    20, 20, 20, 20, 20, 20, 20, 19, 19, 19, 19, 18, 18, 17, 20, 20, 20, 20, 19, 19, 18, 18, 25, 24,
    23, 20, 20, 20, 20, 20, 20, 10, 49, 19, 46, 27, 17, 49, 47, 20, 20, 13, 48, 50, 20, 20, 20, 20,
    20, 20, 20, 48, 19, 19, 19, 22, 46, 49, 20, 20, 23, 19, 22, 20, 20, 20, 52, 46, 47, 24, 14,
];

cases! {
    proper_eight_schools: Proved Finite {
        mu ~ Normal(0, 5); tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } {
        y: vec![28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0],
        sigma: vec![15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0],
    }

    proper_rats: Proved Finite {
        mean ~ Uniform(0, 1); kappa ~ Pareto(1, 1.5);
        for j in 1..m {
            theta[j] ~ Beta(mean * kappa, (1 - mean) * kappa);
            y[j] ~ Binomial(n[j], theta[j]);
        }
    } { y: TUMORS.into(), n: RATS.into() }

    proper_pumps: Proved Finite {
        alpha ~ Exponential(1); beta ~ Gamma(0.1, 1);
        for j in 1..m { theta[j] ~ Gamma(alpha, beta); y[j] ~ Poisson(theta[j] * t[j]); }
    } {
        y: vec![5, 1, 5, 14, 3, 19, 1, 1, 4, 22],
        t: vec![94.3, 15.7, 62.9, 126.0, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5],
    }

    proper_logit_normal_binomial: Proved Finite {
        mu ~ Normal(0, 1.5); tau ~ HalfNormal(1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Binomial(n[j], inv_logit(theta[j])); }
    } { y: vec![2, 7, 0, 6, 9], n: vec![10, 12, 8, 15, 9] }

    proper_single_group: Proved Finite {
        mu ~ Normal(0, 5); tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } { y: vec![28.0], sigma: vec![15.0] }

    proper_underflow: Proved Finite {
        mu ~ Normal(0, 1);
        for j in 1..m { theta[j] ~ Normal(mu, 1); y[j] ~ Normal(theta[j], 1); }
    } { y: vec![99.0, 100.0, 102.0] }

    proper_separated_logistic: Proved Finite {
        a ~ Normal(0, 2.5); b ~ Normal(0, 2.5);
        for i in 1..rows { y[i] ~ Binomial(1, inv_logit(a + b * x[i])); }
    } { x: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], y: vec![0, 0, 0, 1, 1, 1] }

    support_thin: Proved Finite {
        eta ~ Normal(0, 10);
        for j in 1..m {
            theta[j] ~ Uniform(eta - 1, eta + 1);
            y[j] ~ Uniform(theta[j] - 0.5, theta[j] + 0.5);
        }
    } { y: vec![40.0, 42.999] }

    nn_flat_m1: Proved Infinite {
        mu ~ Flat; tau ~ HalfFlat;
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } { y: vec![28.0], sigma: vec![15.0] }

    nn_flat_m3: Proved Finite {
        mu ~ Flat; tau ~ HalfFlat;
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } { y: vec![28.0, 8.0, -3.0], sigma: vec![15.0, 10.0, 16.0] }

    nn_inverse_tau: Proved Infinite {
        mu ~ Flat; tau ~ Power(-1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } {
        y: vec![28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0],
        sigma: vec![15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0],
    }

    nn_almost_inverse_tau: Proved Finite {
        mu ~ Flat; tau ~ Power(-0.99);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } {
        y: vec![28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0],
        sigma: vec![15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0],
    }

    bb_five_halves_rats: Proved Finite {
        a ~ HalfFlat; b ~ HalfFlat; factor -2.5 * ln(a + b);
        for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(n[j], theta[j]); }
    } { y: TUMORS.into(), n: RATS.into() }

    bb_five_halves_all_extreme: Proved Infinite {
        a ~ HalfFlat; b ~ HalfFlat; factor -2.5 * ln(a + b);
        for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(n[j], theta[j]); }
    } { y: vec![0, 5, 0, 8], n: vec![6, 5, 7, 8] }

    bb_flat_ab: Proved Infinite {
        a ~ HalfFlat; b ~ HalfFlat;
        for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(n[j], theta[j]); }
    } { y: TUMORS.into(), n: RATS.into() }

    bb_flat_logit_log: Proved Infinite {
        u ~ Flat; v ~ Flat; let a = inv_logit(u) * exp(v); let b = (1 - inv_logit(u)) * exp(v);
        for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(n[j], theta[j]); }
    } { y: TUMORS.into(), n: RATS.into() }

    gp_flat_both: Proved Infinite {
        alpha ~ HalfFlat; beta ~ HalfFlat;
        for j in 1..m { theta[j] ~ Gamma(alpha, beta); y[j] ~ Poisson(theta[j] * t[j]); }
    } {
        y: vec![5, 1, 5, 14, 3, 19, 1, 1, 4, 22],
        t: vec![94.3, 15.7, 62.9, 126.0, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5],
    }

    gp_flat_rate_total_2: Proved Finite {
        alpha ~ Exponential(1); beta ~ HalfFlat;
        for j in 1..m { theta[j] ~ Gamma(alpha, beta); y[j] ~ Poisson(theta[j] * t[j]); }
    } { y: vec![0, 1, 1], t: vec![1.0, 1.0, 1.0] }

    lmm_conditions_hold: Proved Finite {
        mu ~ Flat; v ~ HalfFlat; w ~ HalfFlat;
        for j in 1..m { theta[j] ~ Normal(mu, sqrt(v)); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sqrt(w)); }
    } { g: vec![1, 1, 2, 2, 3, 4], y: vec![1.25, 2.0, -0.5, 0.75, 3.5, 6.0] }

    lmm_joint_scale_diverges: Proved Infinite {
        mu ~ Flat; v ~ HalfFlat; w ~ HalfFlat;
        for j in 1..m { theta[j] ~ Normal(mu, sqrt(v)); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sqrt(w)); }
    } { g: vec![1, 1, 2, 3, 4], y: vec![1.25, 2.0, -0.5, 3.5, 6.0] }

    lmm_hidden_plateau: Proved Infinite {
        mu ~ Flat; v ~ Power(-1); w ~ Power(-1);
        for j in 1..m { theta[j] ~ Normal(mu, sqrt(v)); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sqrt(w)); }
    } {
        g: vec![1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4],
        y: vec![-600.25, -600.0, -599.5, 0.25, 0.0, -0.5, 550.0, 550.5, 549.75, 1300.0, 1300.25, 1299.5],
    }

    lmm_no_replication: Proved Infinite {
        mu ~ Flat; v ~ Power(-0.5); w ~ Power(-1);
        for j in 1..m { theta[j] ~ Normal(mu, sqrt(v)); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sqrt(w)); }
    } { g: vec![1, 2, 3, 4], y: vec![1.25, -0.5, 3.5, 6.0] }

    glm_complete_separation: Proved Infinite {
        a ~ Flat; b ~ Flat;
        for i in 1..rows { y[i] ~ Binomial(1, inv_logit(a + b * x[i])); }
    } { x: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], y: vec![0, 0, 0, 1, 1, 1] }

    glm_overlap: Proved Finite {
        a ~ Flat; b ~ Flat;
        for i in 1..rows { y[i] ~ Binomial(1, inv_logit(a + b * x[i])); }
    } { x: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], y: vec![0, 0, 1, 0, 1, 1] }

    glm_poisson_all_zero: Proved Infinite {
        a ~ Flat;
        for i in 1..rows { y[i] ~ Poisson(exp(a)); }
    } { y: vec![0, 0, 0, 0] }

    glm_poisson_one_count: Proved Finite {
        a ~ Flat;
        for i in 1..rows { y[i] ~ Poisson(exp(a)); }
    } { y: vec![0, 0, 1, 0] }

    linear_rank_deficient: Proved Infinite {
        b0 ~ Flat; b1 ~ Flat; b2 ~ Flat;
        for i in 1..rows { y[i] ~ Normal(b0 + b1 * x1[i] + b2 * x2[i], 1); }
    } {
        x1: vec![1.0, 2.0, 3.0, 4.0, 5.0],
        x2: vec![3.0, 5.0, 7.0, 9.0, 11.0],
        y: vec![1.1, 1.9, 3.2, 3.8, 5.3],
    }

    linear_nearly_deficient: Proved Finite {
        b0 ~ Flat; b1 ~ Flat; b2 ~ Flat;
        for i in 1..rows { y[i] ~ Normal(b0 + b1 * x1[i] + b2 * x2[i], 1); }
    } {
        x1: vec![1.0, 2.0, 3.0, 4.0, 5.0],
        x2: vec![3.0, 5.0, 7.0, 9.0, 11.000000001],
        y: vec![1.1, 1.9, 3.2, 3.8, 5.3],
    }

    unseen_flat_parameter: Proved Infinite {
        data y, sigma; c ~ Flat; d ~ Normal(c, 1); mu ~ Normal(0, 5); tau ~ HalfCauchy(5);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma[j]); }
    } { y: vec![28.0, 8.0, -3.0], sigma: vec![15.0, 10.0, 16.0] }

    ridge_hyperbola: Likely Infinite {
        a ~ Flat; b ~ Normal(0, 1); y ~ Normal(a * b, 1);
    } { y: 2.0 }

    ridge_narrowing: Likely Finite {
        a ~ Flat; b ~ Flat; y ~ Normal(b * (1 + a * a), 1);
    } { y: 2.0 }

    scale_tied: Proved Infinite {
        mu ~ Normal(0, 10); sigma ~ HalfNormal(1);
        for i in 1..rows { y[i] ~ Normal(mu, sigma); }
    } { y: vec![1.5, 1.5] }

    scale_tie_broken: Proved Finite {
        mu ~ Normal(0, 10); sigma ~ HalfNormal(1);
        for i in 1..rows { y[i] ~ Normal(mu, sigma); }
    } { y: vec![1.5, 1.501] }

    scale_tied_inverse_gamma: Proved Finite {
        mu ~ Normal(0, 10); v ~ InverseGamma(0.001, 0.001);
        for i in 1..rows { y[i] ~ Normal(mu, sqrt(v)); }
    } { y: vec![1.5, 1.5] }

    scale_every_group_tied: Proved Infinite {
        mu ~ Normal(0, 5); tau ~ HalfNormal(2); sigma ~ Exponential(1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sigma); }
    } { g: vec![1, 1, 2, 2, 3, 3], y: vec![1.5, 1.5, 0.25, 0.25, 3.0, 3.0] }

    scale_one_group_tied_shared: Proved Finite {
        mu ~ Normal(0, 5); tau ~ HalfNormal(2); sigma ~ Exponential(1);
        for j in 1..m { theta[j] ~ Normal(mu, tau); }
        for i in 1..rows { y[i] ~ Normal(theta[g[i]], sigma); }
    } { g: vec![1, 1, 2, 2, 3, 3], y: vec![1.5, 1.5, 0.25, 1.0, 3.0, 2.5] }

    scale_saturated_tied: Proved Infinite {
        mu ~ Normal(0, 5); tau ~ HalfNormal(2); sigma ~ HalfNormal(2);
        for j in 1..m { theta[j] ~ Normal(mu, tau); y[j] ~ Normal(theta[j], sigma); }
    } { y: vec![1.5, 1.5, 1.5] }

    scale_exact_regression: Proved Infinite {
        a ~ Normal(0, 10); b ~ Normal(0, 10); sigma ~ Exponential(1);
        for i in 1..rows { y[i] ~ Normal(a + b * x[i], sigma); }
    } { x: vec![0.0, 1.0, 2.0, 3.0], y: vec![1.0, 3.0, 5.0, 7.0] }

    student_ties_df2: Proved Infinite {
        mu ~ Normal(0, 10); sigma ~ HalfNormal(1);
        for i in 1..rows { y[i] ~ StudentT(2, mu, sigma); }
    } { y: vec![1.5, 1.5, 1.5, 1.5, 4.0] }

    pole_gamma_at_zero: Proved Infinite {
        a ~ Exponential(1);
        for i in 1..rows { y[i] ~ Gamma(a, 1); }
    } { y: vec![0.0, 0.8] }

    pole_gamma_near_zero: Proved Finite {
        a ~ Exponential(1);
        for i in 1..rows { y[i] ~ Gamma(a, 1); }
    } { y: vec![0.001, 0.8] }

    pole_exponential_heavy_rate: Proved Infinite {
        r ~ HalfCauchy(1); y ~ Exponential(r);
    } { y: 0.0 }

    zero_count_above_n: Proved Zero {
        a ~ Exponential(1); b ~ Exponential(1);
        for j in 1..m { theta[j] ~ Beta(a, b); y[j] ~ Binomial(n[j], theta[j]); }
    } { y: vec![2, 11, 4], n: vec![10, 10, 10] }

    zero_despite_flat: Proved Zero {
        data y, t; c ~ Flat; alpha ~ Exponential(1); beta ~ Exponential(1);
        for j in 1..m { theta[j] ~ Gamma(alpha, beta); y[j] ~ Poisson(theta[j] * t[j]); }
    } { y: vec![3, 2], t: vec![1.0, 0.0] }

    support_disjoint: Proved Zero {
        eta ~ Normal(0, 10);
        for j in 1..m {
            theta[j] ~ Uniform(eta - 1, eta + 1);
            y[j] ~ Uniform(theta[j] - 0.5, theta[j] + 0.5);
        }
    } { y: vec![0.0, 3.5] }

    support_touching: Proved Zero {
        eta ~ Normal(0, 10);
        for j in 1..m {
            theta[j] ~ Uniform(eta - 1, eta + 1);
            y[j] ~ Uniform(theta[j] - 0.5, theta[j] + 0.5);
        }
    } { y: vec![0.0, 3.0] }

    support_pairwise_only: Proved Zero {
        a ~ Normal(0, 10); b ~ Normal(0, 10);
        for i in 1..rows { y[i] ~ Uniform(a + b * x[i] - 0.5, a + b * x[i] + 0.5); }
    } { x: vec![0.0, 1.0, 2.0], y: vec![0.0, 2.0, 0.0] }
}
