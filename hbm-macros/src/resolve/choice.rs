//! Discrete variables as subscripts, and members compared with their labels.

use super::line::Line;
use super::{Meaning, Resolver};
use crate::model::{ColumnKind, Law, NodeId, PlateId};
use crate::parse::ast::{Access, Expr, Name};

impl<'a> Resolver<'a> {
    /// The first subscript in `access` that is a variable with no value chosen, and its plate.
    pub(super) fn selector<'e>(
        &self,
        line: &Line<'a>,
        access: &'e Access,
    ) -> Option<(&'e Expr, PlateId)> {
        let name = access.name.text.as_str();
        let shape = self.declared.shape_of(name).or(self.inferred.shapes.get(name).cloned())?;
        access.subscripts.iter().zip(shape).find_map(|(subscript, plate)| {
            let inner = subscript.as_access()?;
            if !self.declared.defines(&inner.name) || line.find_loop(&inner.name).is_some() {
                return self.selector(line, inner);
            }
            Some((subscript, plate?)).filter(|_| line.choice(subscript).is_none())
        })
    }

    /// `access`, as a choice among the members of `plate` by the value of `selector`.
    pub(super) fn choose(
        &mut self,
        line: &Line<'a>,
        access: &Access,
        (selector, plate): (&Expr, PlateId),
    ) -> Option<NodeId> {
        let value = self.expression(line, selector)?;
        let name = &selector.as_access()?.name;
        let [lowest, highest] = self.selector_range(name, plate)?;
        let first = self.model.plates[plate].first();
        let what = (plate, name.text.as_str(), selector.place);
        let branches = self.elements(line, what, |resolver, _, at| {
            let mut line = line.clone();
            line.chosen.push((selector, (first + at).clamp(lowest, highest) - first));
            resolver.read(&line, access)
        })?;
        let dag = &mut self.model.dag;
        Some((lowest..highest).rev().fold(branches[highest - first], |otherwise, number| {
            let number_node = dag.literal(number as f64);
            let is_picked = dag.apply("Equal", &[value, number_node]);
            dag.apply("If", &[is_picked, branches[number - first], otherwise])
        }))
    }

    /// The lowest and highest values of a variable, if each is the number of a member of `plate`.
    fn selector_range(&mut self, name: &Name, plate: PlateId) -> Option<[usize; 2]> {
        let law = self.law_of(name).filter(|law| law.is_discrete());
        let ends = law.map(|law| (law.categories(), law.ends(&self.model.dag)));
        let Some((categories, [Some(lowest), Some(highest)])) = ends else {
            let message = format!(
                "`{name}` cannot be an index; an index is a loop's, a data column, or a variable \
                 with a few known values, such as a `Categorical` or a `Bernoulli`"
            );
            return self.errors.reject(name, message);
        };
        let (first, indexed) = (self.model.plates[plate].first(), self.model.describe(&[plate]));
        let Some(last) = self.model.plates[plate].short_size().map(|size| first + size - 1) else {
            let message = format!(
                "`{name}` is a variable, so it can index only a short fixed plate such as `0..3`, \
                 and {indexed} is not one"
            );
            return self.errors.reject(name, message);
        };
        let (lowest, highest) = (lowest.ceil(), highest.floor());
        let message = match categories {
            Some(own) if own != plate => {
                format!(
                    "`{name}` picks a member of {}, not of {indexed}",
                    self.model.describe(&[own])
                )
            }
            _ if lowest < first as f64 || highest > last as f64 || lowest > highest => format!(
                "`{name}` runs from {lowest} to {highest}, but the members of {indexed} are \
                 numbered {first} to {last}"
            ),
            _ => return Some([lowest as usize, highest as usize]),
        };
        self.errors.reject(name, message)
    }

    fn law_of(&self, name: &Name) -> Option<&Law> {
        let variable = match (*self.meanings.get(name.text.as_str())?)? {
            Meaning::Latent(variable) => variable,
            Meaning::Observed(column) => match self.model.columns[column].kind {
                ColumnKind::Observed(variable) => variable,
                _ => return None,
            },
            Meaning::Let(_) => return None,
        };
        self.model.variables.get(variable)?.law()
    }

    /// The numbers of `member` and of the member of its plate that `label` names.
    pub(super) fn beside_label(
        &mut self,
        line: &Line<'a>,
        member: &Expr,
        label: &Expr,
    ) -> Option<Vec<NodeId>> {
        let (number, plate) = match member.as_name().and_then(|name| line.find_loop(name)) {
            Some((index, plate)) => (self.number(plate, index), Some(plate)),
            None => {
                let law = member.as_access().and_then(|access| self.law_of(&access.name));
                let plate = law.and_then(Law::categories);
                (self.expression(line, member)?, plate)
            }
        };
        let Some(plate) = plate.filter(|&plate| self.model.plates[plate].fixed_size().is_some())
        else {
            let message = "only a `Categorical`, or a loop's index, on a plate whose labels the \
                           model lists can be compared with a label; for data, use a column of 0s and 1s";
            return self.errors.reject(member.place.to(label.place), message);
        };
        let named = self.literal_index(label, plate)?;
        Some(vec![number, self.number(plate, named)])
    }
}
