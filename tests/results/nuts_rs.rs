use hbm_runtime::nuts_rs::{Chain, CpuMath, DiagNutsSettings, Settings};

use crate::visits;

#[test]
fn nuts_rs_finds_the_same_posterior() {
    let model = visits(0.7);
    let (settings, mut density) = (DiagNutsSettings::default(), model.unconstrained());
    let mut chain = settings
        .new_chain(0, CpuMath::new(model.unconstrained()), &mut hbm_runtime::stream(1))
        .unwrap();
    chain.set_position(&vec![0.1; density.dimension()]).unwrap();
    let draws = (0..settings.num_tune + 20_000)
        .map(|_| density.constrain(&chain.draw().unwrap().0).unwrap());
    let draws: Vec<_> = draws.skip(settings.num_tune as usize).collect();
    let ours = model.fit_with(&hbm_runtime::Settings::default().draws(5000)).unwrap();
    let quantities: [fn(&visits::Draw) -> f64; 3] =
        [|own| own.rho, |own| own.b[1][1], |own| own.tau[0]];
    for quantity in quantities {
        let (theirs, ours) =
            (draws.iter().map(quantity).sum::<f64>() / 20_000.0, ours.estimate(quantity));
        // Theirs are taken as 5,000 effective draws.
        assert!(
            (theirs - ours.mean).abs() < 4.5 * ours.mcse.hypot(ours.sd / 5000f64.sqrt()),
            "{theirs}, not {ours}"
        );
    }
}
