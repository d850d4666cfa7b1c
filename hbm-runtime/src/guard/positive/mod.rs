//! Proves that Z = 0, or that Z > 0.
//!
//! A density is 0 outside its support, and where an argument is outside its domain. If one row's is
//! 0 for almost all parameters, Z = 0. If every row's is positive on a set of them that has some
//! prior mass, Z > 0.

mod fault;
mod feasible;
mod order;
mod reach;
mod search;
mod statement;

use super::analysis::{Detail, Ranges, is_observed};
use super::{Evidence, Inside, Verdict};
use crate::graph::{Node, Variable};
use fault::{Doubt, Fault};
use search::Search;
use statement::worst_fault;

/// Ok if Z > 0 is proved, and else a verdict of zero, infinite at a pole, or undecided.
pub(super) fn supports_hold(ranges: &Ranges) -> Result<Inside, Verdict> {
    let (variables, mut doubts) = (ranges.data.graph().variables, Vec::new());
    for id in 0..variables.len() {
        match examine(ranges, id) {
            Some(fault) if fault.certain => {
                return Err(Verdict::proved(Evidence::Zero, fault.explain(ranges, id)));
            }
            Some(fault) => doubts.push((id, fault)),
            None => {}
        }
    }
    // Where a prior's argument is invalid it loses mass, which no likelihood's zero makes right.
    let fatal = |id: usize| !is_observed(&variables[id]) && !calls(ranges, &variables[id]);
    let Some(&(id, worst)) = doubts.iter().min_by_key(|(id, fault)| (!fatal(*id), fault.doubt))
    else {
        return Ok(Inside::new());
    };
    let ids: Vec<_> = doubts.iter().map(|&(id, _)| id).collect();
    let has = |doubt| doubts.iter().any(|(_, fault)| fault.doubt == doubt);
    let mut search = Search::new(ranges.data, &ids);
    let settled = match fatal(id) {
        true => None,
        // A pole: the integrand is infinite on a set with some prior mass.
        _ if has(Doubt::Pole) || has(Doubt::Infinite) => search
            .pole()
            .map(|(id, fault)| Err(Verdict::proved(Evidence::Infinite, fault.explain(ranges, id)))),
        _ if !has(Doubt::Other) => {
            feasible::interior_point(ranges, &ids).or_else(|| search.interior(true).map(Ok))
        }
        _ => search.interior(has(Doubt::Moving)).map(Ok),
    };
    settled.unwrap_or_else(|| Err(Verdict::undecided(worst.explain(ranges, id))))
}

/// Reads a statement's rows one by one only if they leave a doubt when taken together.
fn examine(ranges: &Ranges, id: usize) -> Option<Fault> {
    match worst_fault(ranges, id, Detail::Hull) {
        Some(Fault { certain: false, .. }) => worst_fault(ranges, id, Detail::Rows),
        fault => fault,
    }
}

/// Whether a statement applies a function of the user's to parameters. Its range is not known.
fn calls(ranges: &Ranges, variable: &Variable) -> bool {
    let (data, graph) = (ranges.data, ranges.data.graph());
    let mut nodes = variable.formulas().into_iter().flat_map(|formula| graph.subtree(formula.node));
    nodes.any(|node| matches!(graph.nodes[node], Node::Call(..)) && !data.is_known(node))
}
