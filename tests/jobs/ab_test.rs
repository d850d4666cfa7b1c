//! An A/B test by segment, in which some segments lack an arm and counts reach 10⁸.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Real, Stream, rand_distr};

use crate::files::{Files, Style, row};
use crate::random::normal;
use crate::{Outcome, answer, recovered, timed};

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

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<[Input; 2]> {
    let (mut arms, mut traffic) = (Vec::new(), Vec::new());
    for segment in 0..size {
        let (country, device) =
            (format!("C{}", segment / 4), ["phone", "tablet", "desktop", "TV"][segment % 4]);
        let baseline = normal(0.5, rng);
        let lift = 0.1 - 0.2 * baseline + normal(0.2 * 0.75f64.sqrt(), rng);
        let n = 10f64.powf(rng.random_range(-0.5..8.0)) as u64;
        for treated in [false, true].into_iter().take(if segment % 20 == 0 { 1 } else { 2 }) {
            let p = (-3.0 + baseline + lift * f64::from(treated)).inv_logit();
            let y = rng.sample(rand_distr::Binomial::new(n, p).unwrap());
            arms.push(row![country, device, treated.to_string().to_uppercase(), n, y]);
        }
        traffic.push(row![country, device, n]);
    }
    let arms = files.save(Style::Excel, "Country,Device,Treated,Visits,Orders", arms)?;
    Ok([
        arms.column("n", "Visits").column("y", "Orders"),
        files.save(Style::Typed, "country,device,traffic", traffic)?,
    ])
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let inputs = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&inputs)?)?.fit())?;
    let truths = [
        ("mu[baseline]", -3.0),
        ("mu[lift]", 0.1),
        ("tau[baseline]", 0.5),
        ("tau[lift]", 0.2),
        ("omega[baseline][lift]", -0.5),
    ];
    recovered(&posterior, 0.08, &truths)?;

    answer("segments with P(lift > 0) above 95%", || {
        let mut wins = vec![0; size];
        for draw in posterior.draws() {
            wins.iter_mut()
                .zip(draw.b.iter())
                .for_each(|(wins, b)| *wins += usize::from(b[1] > 0.0));
        }
        Ok(wins.iter().filter(|&&wins| 20 * wins > 19 * posterior.draw_count()).count())
    })?;
    answer("traffic-weighted lift", || Ok(posterior.estimate(|draw| draw.weighted_lift)))?;
    let unseen = files.save(
        Style::Excel,
        "country,device,treated,n,traffic",
        [row!["Atlantis", "phone", 1, 1000, 1]],
    )?;
    let lift = answer("an unseen segment's lift", || {
        posterior
            .predict_table(NewData::read(&[unseen])?, 1)?
            .estimate(|draw| draw.parameters.b[0][1])
    })?;
    assert!((lift.sd - 0.2).abs() < 0.05);
    Ok(())
}
