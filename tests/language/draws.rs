//! A draw's fields, and the members that index them.

use hbm_runtime::{Error, Settings};

hbm_runtime::hierarchical! {
    plate term = ["intercept", "slope"];
    for j in county {
        for k in term { b[j][k] ~ Normal(0, 1); }
        let level[j] = b[j]["intercept"] + b[j]["slope"];
        for i in 0..n[j] { y[j][i] ~ Normal(level[j], 1); let fitted[j][i] = level[j] + i; }
    }
}

fn model() -> Model {
    Model::new(Data { y: [("10", 1.0), ("9", 2.0), ("10", 3.0)].into() }).unwrap()
}

#[test]
fn members_are_in_level_order_and_index_each_level() {
    let model = model();
    let counties = model.members::<CountyPlate>();
    let labels: Vec<_> =
        counties.iter().map(|(member, label)| (member.position(), label.to_string())).collect();
    assert_eq!(labels, [(0, "9".to_owned()), (1, "10".to_owned())]);
    assert_eq!(counties.find("11"), None);
    assert_eq!(model.members::<NPlate>().iter().len(), 2);

    let (ten, slope) =
        (counties.find(10).unwrap(), model.members::<TermPlate>().find("slope").unwrap());
    let (draw, _) = model.simulate(1).unwrap();
    assert_eq!(draw.level[ten], draw.b[1][0] + draw.b[ten][slope]);
    assert_eq!(*draw.fitted[0], [draw.level[0]]);
    assert_eq!(*draw.fitted[ten], [draw.level[1], draw.level[1] + 1.0]);
}

#[test]
fn draws_share_the_posteriors_memory_until_they_are_changed() {
    let posterior = model().fit_with(&Settings::default().seed(1).draws(10)).unwrap();
    let first = || posterior.draws().next().unwrap();
    let (mut changed, kept) = (first(), first());
    assert_eq!(changed.level.as_ptr(), kept.level.as_ptr());
    changed.level[1] += 1.0;
    assert_eq!(*changed.level, [kept.level[0], kept.level[1] + 1.0]);
    assert_eq!(first(), kept);
}

#[test]
fn a_draw_of_another_size_is_an_error() {
    let model = model();
    let (mut draw, _) = model.simulate(1).unwrap();
    draw.b = vec![vec![0.0; 3], vec![0.0]].into();
    let Err(Error::Mismatch(reason)) = model.log_joint(&draw) else { panic!("it was accepted") };
    assert_eq!(reason, "`b` does not have one value for each member of `term`");
}
