//! The second pass: finds what a model leaves unsaid about its data.

use std::collections::{HashMap, HashSet};

use super::declare::{Declarations, Line};
use crate::model::{Plate, PlateId};
use crate::parse::ast::{Access, ExprKind, StatementKind};

#[derive(Default)]
pub struct Inferred<'a> {
    pub observed: HashSet<&'a str>,
    /// The plates of each undefined name that is indexed, as far as its uses show them.
    pub shapes: HashMap<&'a str, Vec<Option<PlateId>>>,
    /// The plate that each factor names members of.
    pub factors: HashMap<&'a str, PlateId>,
}

pub fn infer<'a>(declared: &Declarations<'a>, plates: &[Plate]) -> Inferred<'a> {
    let mut inferred = Inferred { observed: observed(declared), ..Inferred::default() };
    // In `u[g[i]] + a[g[i]]`, the later `a` shows g's plate, and g then shows u's.
    let mut learning = true;
    while learning {
        let before = inferred.facts();
        for line in &declared.lines {
            for access in line.statement.reads() {
                inferred.learn(declared, plates, line, access);
            }
        }
        learning = inferred.facts() > before;
    }
    inferred
}

/// The random variables in the `data` line, or else those that reach no other `~`.
fn observed<'a>(declared: &Declarations<'a>) -> HashSet<&'a str> {
    if let Some(names) = &declared.data {
        return names.iter().map(|name| name.text.as_str()).collect();
    }
    let (mut reached, mut observed) = (HashSet::new(), HashSet::new());
    for Line { statement, .. } in declared.lines.iter().rev() {
        let Some(target) = statement.target() else { continue };
        let (name, random) =
            (target.name.text.as_str(), matches!(statement.kind, StatementKind::Random(..)));
        if random && !reached.contains(name) {
            observed.insert(name);
        }
        if random || reached.contains(name) {
            reached.extend(statement.reads().iter().map(|access| access.name.text.as_str()));
        }
    }
    observed
}

impl<'a> Inferred<'a> {
    fn facts(&self) -> usize {
        self.factors.len() + self.shapes.values().flatten().flatten().count()
    }

    /// The first use that shows a plate decides it. Uses that disagree are reported later.
    fn learn(
        &mut self,
        declared: &Declarations<'a>,
        plates: &[Plate],
        line: &Line<'a>,
        access: &'a Access,
    ) {
        let name = access.name.text.as_str();
        for (position, subscript) in access.subscripts.iter().enumerate() {
            let factor = subscript.as_access().filter(|factor| !factor.subscripts.is_empty());
            let factor = factor.map(|factor| factor.name.text.as_str());
            let offered = match (&subscript.kind, factor) {
                (_, Some(factor)) => {
                    let namesake = plates.iter().position(|plate| plate.name == factor);
                    namesake.or(self.factors.get(factor).copied())
                }
                (ExprKind::Access(index), _) => line.find_loop(&index.name).map(|found| found.1),
                (ExprKind::All, _) => line.vector,
                _ => None,
            };
            let expected = match declared.definitions.get(name) {
                Some(known) => known.shape.as_ref().and_then(|shape| shape.get(position).copied()),
                None => {
                    let shape =
                        self.shapes.entry(name).or_insert(vec![None; access.subscripts.len()]);
                    shape.get_mut(position).and_then(|plate| {
                        *plate = plate.or(offered);
                        *plate
                    })
                }
            };
            if let (Some(factor), Some(plate)) = (factor, offered.or(expected)) {
                self.factors.entry(factor).or_insert(plate);
            }
        }
    }
}
