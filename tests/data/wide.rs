//! Missing values, keys, design matrices and categories.

use hbm_runtime::DataErrorKind::{Domain, Duplicate, Header, Index, Missing, Value};
use hbm_runtime::Label;

use crate::{assert_fault, at, counties, within};

mod visits {
    hbm_runtime::hierarchical! {
        missing y, dose;
        plate person = (clinic, patient);
        b ~ Normal(0, 1);
        for j in person { a[j] ~ Normal(age[j], 1); }
        for i in 1..n {
            y[i] ~ Normal(a[person[i]] + if treated[i] { b * ln(dose[i]) } else { 0 }, sd[i]);
        }
    }
}

const VISITS: &str = "clinic,patient,age,treated,dose,sd,y\nb,10,1,0,,1,1.5\nb,9,2,1,2,1,NA\n\
                      \"a,1\",2,3,1,3,1,\nb,10,1,0,NA,1,0.5\n";

#[test]
fn blank_cells_are_missing_only_where_that_is_declared() {
    let data = read!(visits, VISITS).unwrap();
    assert_eq!(data.y, [Some(1.5), None, None, Some(0.5)]);
    assert_eq!(data.dose, [None, Some(2.0), Some(3.0), None]);
    let model = visits::Model::new(data.clone()).unwrap();
    let mut gradient = [0.0; 4];
    assert!(model.unconstrained().gradient(&[0.1; 4], &mut gradient).unwrap().is_finite());

    for cell in ["", "NA"] {
        let text = VISITS.replace("2,1,NA", &format!("2,{cell},NA"));
        assert_fault(read!(visits, text), Value, at("sd", 2), &["line 3", "add `missing sd;`"]);
    }
    let changed = |change: fn(&mut visits::Data)| {
        let mut data = data.clone();
        change(&mut data);
        visits::Model::new(data)
    };
    let phrases = ["`y[4]` needs it", "give `dose` a distribution"];
    assert_fault(changed(|data| data.treated[3] = 1.0), Missing, at("dose", 4), &phrases);
    assert_fault(changed(|data| data.dose[2] = None), Missing, at("dose", 3), &["`y[3]`"]);
    assert_fault(changed(|data| data.sd[3] = -1.0), Domain, at("sd", 4), &["`sd` is -1 in `y[4]`"]);
    assert_fault(changed(|data| data.y[0] = Some(f64::NAN)), Value, at("y", 1), &["not a finite"]);
}

#[test]
fn keys_are_ordered_part_by_part_and_never_confused() {
    let mut data = read!(visits, VISITS).unwrap();
    assert_eq!(data.age.get(("a,1", 2)), Some(&3.0));
    let model = visits::Model::new(data.clone()).unwrap();
    let members = model.members::<visits::PersonPlate>();
    let labels: Vec<_> = members.iter().map(|(_, label)| label.to_string()).collect();
    assert_eq!(labels, ["\"a,1\",2", "b,9", "b,10"]);
    assert_eq!(members.find(("b", 10)).map(|member| member.position()), Some(2));
    assert_eq!(members.find(("a", "1,2")), None);
    assert_eq!(Label::from(("Zu\u{308}rich", 1)), "Zürich,1");
    assert_ne!(Label::from(("\"a", "b\"", "c")), Label::from(("a,b", "c")));

    for label in [Label::from("b"), ("b", " ").into(), ("b", 9, 1).into(), "\"b\",9".into()] {
        data.person[1] = label;
        assert_fault(
            visits::Model::new(data.clone()),
            Value,
            at("person", 2),
            &["(clinic, patient)"],
        );
    }
    assert_fault(read!(visits, VISITS.replace("b,9", "b,")), Value, at("patient", 2), &["blank"]);
    assert_fault(read!(visits, VISITS.replace("clinic", "site")), Header, within("clinic"), &[]);
}

#[test]
fn labels_that_repeat_only_late_are_still_one_group() {
    let label = |k: usize| Label::from(format!("a long name that all of the groups share {k}"));
    let uranium = (0..5000).chain([7, 4999]).map(|k| (label(k), k as f64)).collect();
    let county = [4999, 7].map(label).into();
    let mut data = counties::Data { uranium, county, y: vec![0.0; 2], noise: 1.0 };
    let model = counties::Model::new(data.clone()).unwrap();
    let labels: Vec<_> =
        model.members::<counties::CountyPlate>().iter().map(|(_, own)| own.to_string()).collect();
    assert!(labels.len() == 5000 && labels.is_sorted());
    data.uranium.push(label(4500), 0.0);
    assert_fault(counties::Model::new(data), Duplicate, at("uranium", 5003), &["in row 4501"]);
}

mod survey {
    hbm_runtime::hierarchical! {
        missing vote;
        plate term = ["age", "income"];
        plate party = ["red", "blue"];
        for k in term { beta[k] ~ Normal(0, 1); }
        p[c in party] ~ Dirichlet(1);
        for j in town { a[j] ~ Normal(dot(u[j], beta), 1); }
        for i in 1..n {
            y[i] ~ Normal(a[town[i]] + dot(x[i], beta), 1);
            vote[i] ~ Categorical(p);
        }
    }
}

const SURVEY: &str =
    "town,income,age,u_age,u_income,vote,y\nB,10,1,5,6,blue,0\nA,20,2,7,8,,0\nB,30,3,5,6,red,0\n";

#[test]
fn a_design_matrix_is_read_from_its_terms_columns() {
    let data = read!(survey, SURVEY).unwrap();
    assert_eq!(data.x, [[1.0, 10.0], [2.0, 20.0], [3.0, 30.0]]);
    assert_eq!(data.u, [("B", 5.0), ("B", 6.0), ("A", 7.0), ("A", 8.0)].into());
    let mut spoilt = data.clone();
    spoilt.x[2][1] = f64::INFINITY;
    assert_fault(survey::Model::new(spoilt), Value, at("x", 3), &["not a finite"]);
    let fault = |from, to| read!(survey, SURVEY.replace(from, to));
    assert_fault(fault("3,5,6", "3,5,9"), Duplicate, at("u_income", 3), &["9 here and 6 in row 1"]);
    assert_fault(fault("20,2", "x,2"), Value, at("income", 2), &["line 3"]);
    assert_fault(fault(",income", ",incme"), Header, within("income"), &["is it `incme`?"]);
    assert_fault(fault("u_", "v_"), Header, within("x"), &["both it and `u`", "`x_age`"]);
}

#[test]
fn categories_may_be_given_as_labels() {
    let mut data = read!(survey, SURVEY).unwrap();
    assert_eq!(data.vote, [Some("blue".into()), None, Some("red".into())]);
    data.vote[2] = Some("blue".into());
    let model = survey::Model::new(data.clone()).unwrap();
    let draw = model.unconstrained().constrain(&[0.0, 0.0, 3.0f64.ln(), 0.0, 0.0]).unwrap();
    let expected = 2.0 * 0.25f64.ln() - 1.5 * std::f64::consts::TAU.ln();
    assert!((model.log_likelihood(&draw).unwrap() - expected).abs() < 1e-12);
    let (_, simulated) = model.simulate(1).unwrap();
    assert_eq!(simulated.vote.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, true]);
    data.vote[2] = Some("green".into());
    assert_fault(survey::Model::new(data), Index, at("vote", 3), &["`green`", "red, blue"]);
}

mod imputed {
    hbm_runtime::hierarchical! {
        missing u;
        for j in county { u[j] ~ Normal(0, 1); a[j] ~ Normal(u[j], 1); }
        for i in 1..n { y[i] ~ Normal(a[county[i]], 1); }
    }
}

#[test]
fn a_long_table_repeats_a_group_covariate_that_has_a_distribution() {
    let text = "county,u,y\na,0.5,1\nb,NA,2\na,0.5,3\nb,NA,4\n";
    let model = imputed::Model::new(read!(imputed, text).unwrap()).unwrap();
    assert_eq!(model.unconstrained().dimension(), 3);
    let error =
        read!(imputed, text.replace("a,0.5,3", "a,0.7,3")).and_then(imputed::Model::new).err();
    assert!(error.unwrap().to_string().contains("0.7 here and 0.5 in row 1"));
}
