//! The two models that the kernel tests share.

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

pub mod radon_slopes {
    hbm_runtime::hierarchical! {
        for k in 0..2 { mu[k] ~ Normal(0, 10); tau[k] ~ HalfNormal(1); }
        omega ~ Lkj(2);  // 2 by 2, shape 2
        let rho = omega[0][1];
        sigma ~ HalfNormal(1);
        for j in county { b[j][..] ~ MvNormal(mu, tau, omega); }
        for i in 1..homes { y[i] ~ Normal(b[county[i]][0] + b[county[i]][1] * floor[i], sigma); }
    }
}
