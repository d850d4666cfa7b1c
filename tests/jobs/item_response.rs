//! Graded answers, of which most are absent.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Real, Stream, rand};

use crate::files::{Files, Style, row};
use crate::random::{effects, normal};
use crate::{Outcome, answer, recovered, timed};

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

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<Input> {
    let items = (size / 100).max(12);
    let slopes: Vec<f64> =
        (0..items).map(|j| if j == 0 { 1.5 } else { normal(0.3, rng).exp() }).collect();
    let (mut answers, shifts) = (Vec::new(), effects(items, 0.5, rng));
    for person in 0..size {
        let ability = normal(1.0, rng);
        for item in rand::seq::index::sample(rng, items, (items * 15 / 100).max(6)) {
            let shift = if item == 0 { 0.0 } else { shifts[item] };
            let latent = ability - shift + rng.random::<f64>().logit() / slopes[item];
            answers.push(row![
                person,
                item,
                1 + [-1.0, 0.0, 1.2].iter().filter(|&&cut| cut < latent).count()
            ]);
        }
    }
    Ok(files.save(Style::Excel, "Person,Item,Grade", answers)?.column("y", "Grade"))
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let answers = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&[answers])?)?.fit())?;
    recovered(
        &posterior,
        0.4,
        &[("tau", 0.3), ("slope[0]", 1.5), ("cut[0][0]", -1.0), ("cut[0][2]", 1.2)],
    )?;

    answer("an item's curve: the top grade at an ability of 1", || {
        Ok(posterior.estimate(|draw| (draw.slope[0] * (1.0 - draw.cut[0][2])).inv_logit()))
    })?;
    let sheet = files.save(
        Style::Typed,
        "person,item,y",
        (0..10).map(|item| row!["new", item, 3 + item % 2]),
    )?;
    let ability = answer("a new person's ability, from ten answers", || {
        Ok(posterior.condition_on(Data::read(&[sheet])?, 1)?.estimate(|draw| draw.ability[0]))
    })?;
    assert!(ability.mean > 0.3 && ability.sd < 0.7);
    Ok(())
}
