//! A survey with crossed, nested and interaction effects, and two unsampled states.

use hbm_runtime::rand::RngExt;
use hbm_runtime::{Input, Label, Real, Stream};

use crate::files::{Files, Style, row};
use crate::random::effects;
use crate::{Outcome, answer, recovered, timed};

hbm_runtime::hierarchical! {
    plate age_in_state = (age, state);
    alpha ~ Normal(0, 2);
    tau[k in 0..3] ~ HalfNormal(1);
    by_age[k in age] ~ SumToZero(1);
    by_education[e in education] ~ SumToZero(1);
    by_ethnicity[e in ethnicity] ~ SumToZero(1);
    beta ~ Normal(0, 1);
    by_region[r in region] ~ Normal(0, tau[0]);
    by_state[s in state] ~ Normal(by_region[region[s]], tau[1]);
    by_both[c in age_in_state] ~ Normal(0, tau[2]);
    for i in 1..respondents {
        y[i] ~ Bernoulli(inv_logit(
            alpha + beta * female[i] + by_age[age[i]] + by_education[education[i]]
            + by_ethnicity[ethnicity[i]] + by_state[state[i]] + by_both[age_in_state[i]]));
    }
}

#[derive(serde::Serialize)]
struct Cell {
    state: String,
    age: usize,
    education: usize,
    ethnicity: usize,
    female: bool,
    people: f64,
}

fn cell(number: usize) -> Cell {
    let (state, people) = (format!("S{}", number / 240), (100 + number * 7919 % 900) as f64);
    Cell {
        state,
        age: number % 4,
        education: number / 4 % 5,
        ethnicity: number / 20 % 6,
        female: number / 120 % 2 == 1,
        people,
    }
}

fn simulate(size: usize, rng: &mut Stream, files: &Files) -> std::io::Result<[Input; 2]> {
    let (by_age, by_region) = ([-0.6, -0.1, 0.2, 0.5], effects(5, 0.3, rng));
    let (by_state, by_both) = (effects(50, 0.5, rng), effects(200, 0.3, rng));
    let respondent = |_| {
        let number = rng.random_range(480..12_000);
        let (j, Cell { state, age, education, ethnicity, female, .. }) =
            (number / 240, cell(number));
        let of_place = by_region[j % 5] + by_state[j] + by_both[4 * j + age];
        let log_odds =
            0.2 + by_age[age] + 0.1 * education as f64 - 0.3 * f64::from(female) + of_place;
        row![
            state,
            age,
            education,
            ethnicity,
            female,
            u8::from(rng.random_bool(log_odds.inv_logit()))
        ]
    };
    Ok([
        files.save(
            Style::Excel,
            "state,age,education,ethnicity,female,y",
            (0..size).map(respondent),
        )?,
        files.save(Style::Typed, "State,Region", (0..50).map(|j| row![format!("S{j}"), j % 5]))?,
    ])
}

pub fn run(size: usize, rng: &mut Stream, files: &Files) -> Outcome {
    let inputs = simulate(size, rng, files)?;
    let posterior = timed("read and fit", || Model::new(Data::read(&inputs)?)?.fit())?;
    recovered(
        &posterior,
        0.1,
        &[
            ("by_age[0]", -0.6),
            ("by_age[3]", 0.5),
            ("beta", -0.3),
            ("tau[1]", 0.5),
            ("tau[2]", 0.3),
        ],
    )?;

    let census: Vec<Cell> = (0..12_000).map(cell).collect();
    let (states, people): (Vec<Label>, Vec<f64>) =
        census.iter().map(|own| (Label::from(&*own.state), own.people)).unzip();
    let prediction =
        posterior.predict_table(NewData::read(&[Input::rows(&census), inputs[1].clone()])?, 1)?;
    let mean = |by: &[Label]| {
        Ok(prediction.weighted_means(|draw| &draw.expected.y, by, &people)?.swap_remove(0).1)
    };
    let unsampled = answer("an unsampled state", || mean(&states))?;
    let nation = answer("the nation", || mean(&vec!["all".into(); census.len()]))?;
    assert!(unsampled.sd > 5.0 * nation.sd);
    // Each age in the two unsampled states.
    assert_eq!(answer("labels that the survey lacks", || Ok(prediction.new_labels().len()))?, 8);
    Ok(())
}
