//! The two predictions, against closed forms.

use hbm_runtime::{Error, Kernel, Posterior, Settings};

use crate::assert_mean;

hbm_runtime::hierarchical! {
    mu ~ Normal(0, 1);
    for j in school {
        theta[j] ~ Normal(mu + u[j], 1);
        y[j] ~ Normal(theta[j], sigma[j]);
    }
}

/// Each y is Normal(mu, √2), so mu has mean 1 and variance 1/2. Given mu, theta has mean
/// (mu + y) / 2 and variance 1/2, so school b's has mean 3 and variance 5/8.
fn fitted() -> (Model, Posterior<Draw>) {
    let both = |value| [("a", value), ("b", value)].into();
    let data = Data { y: [("b", 5.0), ("a", -1.0)].into(), sigma: both(1.0), u: both(0.0) };
    let model = Model::new(data).unwrap();
    let posterior = model.fit_with(&Settings::default().seed(1).draws(2500)).unwrap();
    (model, posterior)
}

#[test]
fn a_known_group_uses_its_own_parameters() {
    let (model, posterior) = fitted();
    let b = model.members::<SchoolPlate>().find("b").unwrap();
    let more = posterior.predict(b, &SchoolLikelihood { sigma: 2.0 }, 1).unwrap();
    assert_eq!(more.len(), 10_000);
    assert_mean(more.iter().map(|row| row.y), 3.0);
    assert_mean(more.iter().map(|row| (row.y - 3.0).powi(2)), 0.625 + 4.0);

    let exact = posterior.predict(b, &SchoolLikelihood { sigma: 1e-12 }, 1).unwrap();
    assert!(posterior.draws().zip(exact).all(|(draw, row)| (draw.theta[b] - row.y).abs() < 1e-9));
}

#[test]
fn a_new_group_has_one_fresh_parameter_for_each_draw() {
    let (_, posterior) = fitted();
    let twice = SchoolLikelihood { sigma: 2.0 }.copies(2);
    let new = posterior.predict_new(&SchoolPrior { u: 10.0 }, &twice, 1).unwrap();
    assert_mean(new.iter().map(|(school, _)| school.theta), 11.0);
    assert_mean(new.iter().map(|(_, rows)| (rows[0].y - 11.0).powi(2)), 0.5 + 1.0 + 4.0);
    assert_mean(new.iter().map(|(_, rows)| (rows[0].y - 11.0) * (rows[1].y - 11.0)), 0.5 + 1.0);

    // Two new groups have only the hyperparameter in common.
    let pairs = posterior.predict((), &SchoolPrior { u: 0.0 }.copies(2), 2).unwrap();
    assert_mean(pairs.iter().map(|pair| (pair[0].theta - 1.0) * (pair[1].theta - 1.0)), 0.5);
}

#[test]
fn nested_groups_may_be_known_or_partly_new() {
    hbm_runtime::hierarchical! {
        for j in 1..towns {
            a[j] ~ Normal(0, 10);
            for i in 1..shops[j] { b[j][i] ~ Normal(a[j], 1); y[j][i] ~ Normal(b[j][i], sd); }
        }
    }
    let model = Model::new(Data { y: vec![vec![-9.0], vec![4.0, 8.0]], sd: 1.0 }).unwrap();
    let posterior = model.fit_with(&Settings::default().seed(1)).unwrap();
    let [first, second] = [1, 2].map(|town| model.members::<TownsPlate>().find(town).unwrap());
    let shop = model.members::<ShopsPlate>().find(2).unwrap();
    let exact = TownsShopsLikelihood { sd: 1e-12 };

    let known = posterior.predict((second, shop), &exact, 1).unwrap();
    let mut rows = posterior.draws().zip(known);
    assert!(rows.all(|(draw, row)| (draw.b[second][shop] - row.y).abs() < 1e-9));
    assert!(matches!(posterior.predict((first, shop), &exact, 1), Err(Error::Mismatch(_))));

    let new_shop = posterior.predict(second, &TownsShopsPrior {}, 1).unwrap();
    let rows = posterior.draws().zip(new_shop);
    assert_mean(rows.map(|(draw, shop)| (shop.b - draw.a[second]).powi(2)), 1.0);
}
