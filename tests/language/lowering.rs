//! Links are fused into their distributions, without changing what a model means.

use hbm_runtime::graph::{Graph, Node};

use crate::assert_close;
use crate::expressions::check_gradient;

/// Whether the arguments of the statement `name` are computed by way of `operation`.
fn computes(graph: &Graph, name: &str, operation: &str) -> bool {
    let variable = graph.variables.iter().find(|variable| variable.name == name).unwrap();
    let mut nodes = variable.formulas().into_iter().flat_map(|formula| graph.subtree(formula.node));
    nodes.any(|node| matches!(graph.nodes[node], Node::Unary(found, _) if format!("{found:?}") == operation))
}

#[test]
fn exponentials_are_found_in_any_product() {
    hbm_runtime::hierarchical! {
        a ~ Normal(0, 1);
        b ~ Normal(0, 1);
        let rate = exp(a);
        first ~ Poisson(t * exp(a));
        scattered ~ Poisson(2 * rate * t / 4 / exp(b) * t);
        inverse ~ Poisson(1 / (t * rate));
        scaled ~ Poisson(b * exp(a));
        known ~ Poisson(exp(t));
    }
    for name in ["first", "scattered", "inverse"] {
        assert!(!computes(Data::graph(), name, "Exp"), "{name}");
    }
    assert!(computes(Data::graph(), "scaled", "Exp") && computes(Data::graph(), "known", "Exp"));

    let (a, b, t) = (0.4, 0.7, 1.5);
    let data = Data { first: 2, scattered: 2, inverse: 2, scaled: 2, known: 2, t };
    let (model, rate) = (Model::new(data).unwrap(), f64::exp(a));
    let means = [t * rate, rate * t * t / 2.0 / f64::exp(b), 1.0 / (t * rate), b * rate, t.exp()];
    let expected = means.iter().map(|mean| (mean * mean / 2.0).ln() - mean).sum();
    assert_close(model.log_likelihood(&Draw { a, b, rate }).unwrap(), expected);
    check_gradient(&model, &Draw { a, b, rate });
}

#[test]
fn a_logit_link_is_exact_at_any_log_odds() {
    hbm_runtime::hierarchical! {
        a ~ Normal(0, 1);
        let p = inv_logit(a);
        one ~ Bernoulli(p);
        many ~ Binomial(n, p);
    }
    let model = Model::new(Data { one: 0, many: 0, n: 3u64 }).unwrap();
    assert_close(model.log_likelihood(&Draw { a: 900.0, p: 1.0 }).unwrap(), -3600.0);
}
