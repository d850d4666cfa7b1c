//! Seeded properties of the whole compiler.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use quote::ToTokens;

use super::generate::{Generated, models};
use super::{EIGHT_SCHOOLS, OWN_KERNELS, VARYING_SLOPES, expand};
use crate::differentiate::adjoints;
use crate::errors::Errors;
use crate::lower::{Program, Step};
use crate::model::Node;

/// What the generated models leave out.
const VECTORS: &str = r#"
    plate kind = ["low", "high"];
    plate cell = (g, h);
    p[k in kind] ~ Dirichlet(1); cut[k in 0..3] ~ Normal(0, 1).ordered(); omega ~ Lkj(2);
    u[j in cell] ~ Icar(1, from, to);
    for j in cell {
        c[j] ~ Categorical(p);
        b[j][..] ~ MvStudentT(4, p, s[..], omega);
        w[j][t in 1..n[j]] ~ Ar1(0.5, 1);
        for t in 1..n[j] { r[j][t] ~ OrderedLogistic(w[j][t] + u[j] + b[j][c[j]], cut); }
        counts[j][..] ~ Multinomial(trials[j], softmax(b[j]));
        y[j] ~ if c[j] == "low" { Mixture(p => Normal(b[j], 1)) } else { Cauchy(sum(u), 1) };
    }"#;

fn config(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    ProptestConfig { cases, rng_seed, failure_persistence, ..ProptestConfig::default() }
}

/// A model's words, with each bracket and separator a word of its own.
fn words(source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.contains("//")).collect::<String>();
    let spaced = "()[];,".chars().fold(code, |code, mark| code.replace(mark, &format!(" {mark} ")));
    spaced.replace("..", " .. ").split_whitespace().map(String::from).collect()
}

/// A valid model, with a few words replaced by others of its own, doubled or dropped.
fn mangled() -> impl Strategy<Value = String> {
    let written = select(&[EIGHT_SCHOOLS, VARYING_SLOPES, OWN_KERNELS, VECTORS, VECTORS][..]);
    let source = prop_oneof![3 => written.prop_map(String::from), 1 => models().prop_map(|model| model.source)];
    let edits = prop::collection::vec((any::<(Index, Index)>(), 0..8), 1..3);
    (source, edits).prop_map(|(source, edits)| {
        let mut words = words(&source);
        let is_operand = |word: &str| word == ".." || word.starts_with(char::is_alphanumeric);
        let places = |keep: &dyn Fn(&str) -> bool| {
            (0..words.len()).filter(|&at| keep(&words[at])).collect::<Vec<_>>()
        };
        let (operands, loose) =
            (places(&is_operand), places(&|word| !word.contains(['(', ')', '[', ']', '{', '}'])));
        for ((to, from), kind) in edits {
            match kind {
                0 => words[*to.get(&loose)].clear(),
                1 => {
                    words[*to.get(&loose)] =
                        format!("{} {}", words[*to.get(&loose)], words[*from.get(&loose)])
                }
                _ => words[*to.get(&operands)] = words[*from.get(&operands)].clone(),
            }
        }
        words.join(" ")
    })
}

/// A smooth stand-in for each operation, as only the way that they are joined is under test here.
fn stand_in(step: &Step, operands: &[f64]) -> f64 {
    match step {
        Step::Apply("If", _) => operands[if operands[0] > 0.0 { 1 } else { 2 }],
        _ => operands
            .iter()
            .zip([1.0, -0.7])
            .map(|(operand, weight)| operand * weight)
            .sum::<f64>()
            .sin(),
    }
}

fn run(program: &Program, inputs: &[f64]) -> Vec<f64> {
    let mut values: Vec<f64> = Vec::new();
    for step in &program.steps {
        values.push(match *step {
            Step::Input { position, .. } => inputs[position],
            Step::Constant(Node::Literal(bits)) => f64::from_bits(bits),
            _ => stand_in(step, &step.operands().iter().map(|&at| values[at]).collect::<Vec<_>>()),
        });
    }
    values
}

/// The derivative of `function` by one of its arguments.
fn difference(function: impl Fn(&[f64]) -> f64, at: &[f64], by: usize) -> f64 {
    let moved = |step: f64| {
        let mut at = at.to_vec();
        at[by] += step;
        function(&at)
    };
    (moved(1e-6) - moved(-1e-6)) / 2e-6
}

/// Each step's slope, by following the adjoints as the emitted code does.
fn slopes(program: &Program, values: &[f64]) -> Vec<f64> {
    let mut slopes = vec![f64::NAN; values.len()];
    for adjoint in adjoints(program) {
        let passed = adjoint.terms.iter().map(|term| {
            let reader = &program.steps[term.reader];
            let operands: Vec<_> = reader.operands().iter().map(|&at| values[at]).collect();
            let by = term.output.unwrap_or(0) + usize::from(matches!(reader, Step::Apply("If", _)));
            slopes[term.reader] * difference(|operands| stand_in(reader, operands), &operands, by)
        });
        slopes[adjoint.step] = if adjoint.terms.is_empty() { 1.0 } else { passed.sum() };
    }
    slopes
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn mangled_models_expand_to_valid_rust_and_name_their_mistakes(source in mangled()) {
        let expansion = expand(&source).to_token_stream().to_string();
        prop_assert!(!expansion.is_empty() && !expansion.contains("cannot work out"), "{source}");
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn random_models_compile_to_adjoints_that_match_differences(
        Generated { source, .. } in models(),
        inputs in prop::collection::vec(-2.0..2.0, 64),
    ) {
        let mut errors = Errors::default();
        let (_, model) = crate::checked(source.parse().unwrap(), &mut errors);
        prop_assert!(errors.is_empty(), "{source}\n{:?}", errors.into_vec());
        for program in &crate::lower::model(model).programs {
            let slopes = slopes(program, &run(program, &inputs));
            for (step, slope) in program.steps.iter().zip(slopes) {
                let Step::Input { position, has_slope: true } = *step else { continue };
                let expected = difference(|inputs| run(program, inputs)[program.steps.len() - 1], &inputs, position);
                prop_assert!((slope - expected).abs() < 1e-6, "{slope} is not {expected} in {source}");
            }
        }
    }
}

#[test]
fn the_vectors_that_get_mangled_are_valid() {
    assert!(!super::pretty(VECTORS).contains("compile_error"));
}

/// `tests/models/generated.rs` compiles these for real.
#[test]
fn the_committed_batch_is_the_generators() {
    let mut runner = TestRunner::new(config(1));
    let case = |number| {
        let Generated { source, kernels } = models().new_tree(&mut runner).unwrap().current();
        format!(
            "case! {{ model_{number} [{}]\n    {}\n}}\n",
            kernels.join(", "),
            source.replace('\n', "\n    ")
        )
    };
    let batch = format!(
        "// Written by the tests of hbm-macros.\n\n{}",
        (1..=12).map(case).collect::<Vec<_>>().join("\n")
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/models/generated.in");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(path, &batch).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), batch);
}
