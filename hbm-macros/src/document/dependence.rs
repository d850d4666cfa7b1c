//! What each statement's distribution is conditional on, with every `let` seen through.

use super::math::{Atom, EVERY, Formula, TIMES, bracketed, commas, formula, sign};
use super::notation;
use super::outline::{Line, Outline};
use crate::model::{ColumnKind, Index, Joint, Model, Node, Role, Variable};
use crate::parse::ast::StatementKind;

#[derive(Default)]
pub struct Reads {
    /// Parameters and observations.
    pub parents: Vec<Atom>,
    /// Those of the parents and of the known values that differ from one term to the next.
    pub varying: Vec<Atom>,
    /// Whether it reads its own index as a number.
    pub reads_index: bool,
}

struct Reader<'a> {
    model: &'a Model,
    line: &'a Line<'a>,
    reads: Reads,
}

pub fn reads(model: &Model, line: &Line, variable: &Variable) -> Reads {
    let mut reader = Reader { model, line, reads: Reads::default() };
    for node in model.dag.walk(variable.roots()) {
        let indices = model.dag[node].indices();
        match model.dag[node] {
            Node::Latent(read, _) => reader.note(&model.variables[read].name.text, indices, true),
            Node::Column(column, _) => reader.column(column, indices),
            Node::Size(plate, _) => reader.note(&model.plates[plate].name, indices, false),
            Node::Number(..) => {
                reader.reads.reads_index |=
                    matches!(indices, [own @ Index::Loop(_)] if reader.varies(own));
                indices.iter().for_each(|index| reader.factor(index));
            }
            _ => {}
        }
    }
    if let Some(correlation) = variable.joint().and_then(Joint::correlation) {
        reader.note(&model.variables[correlation].name.text, &[], true);
    }
    reader.reads
}

impl Reader<'_> {
    fn column(&mut self, column: usize, indices: &[Index]) {
        let column = &self.model.columns[column];
        self.note(&column.name.text, indices, matches!(column.kind, ColumnKind::Observed(_)));
    }

    fn factor(&mut self, index: &Index) {
        if let Index::Factor(column, inner) = index {
            self.column(*column, inner);
        }
    }

    fn note(&mut self, name: &str, indices: &[Index], is_random: bool) {
        // A censoring condition may read the observation itself.
        if self.line.statement.target().is_some_and(|target| target.name.text == name) {
            return;
        }
        let atom = self.subscripted(name, indices);
        // What is read through a factor differs only because the factor does.
        let varies = indices.iter().any(|own| matches!(own, Index::Loop(_)) && self.varies(own));
        let Reads { parents, varying, .. } = &mut self.reads;
        for (list, belongs) in [(parents, is_random), (varying, varies)] {
            list.extend((belongs && !list.contains(&atom)).then(|| atom.clone()));
        }
        indices.iter().for_each(|index| self.factor(index));
    }

    fn varies(&self, index: &Index) -> bool {
        matches!(index, Index::Loop(depth) if *depth < self.line.product_loops().len())
    }

    /// A read of fixed elements counts as one of the whole vector.
    fn subscripted(&self, name: &str, indices: &[Index]) -> Atom {
        let subscript = |index: &Index| match index {
            Index::Loop(depth) if self.varies(index) => Atom::name(self.line.loops[*depth].index),
            Index::Factor(column, inner) => {
                self.subscripted(&self.model.columns[*column].name.text, inner)
            }
            _ => EVERY,
        };
        let mut subscripts: Vec<Formula> = indices.iter().map(|own| vec![subscript(own)]).collect();
        while subscripts.pop_if(|last| *last == [EVERY]).is_some() {}
        Atom::Name(name.to_owned(), subscripts)
    }
}

/// The joint density, and then its factors, those under the same products together.
pub fn factorisation(outline: &Outline, is_proper: bool) -> (Formula, Vec<Formula>) {
    let density = |inside| formula![Atom::name("p"), bracketed(inside)];
    let mut groups: Vec<(Formula, Vec<Formula>)> = vec![Default::default()];
    let mut names = Vec::new();
    for (line, variable) in outline.variables() {
        let term = match (&variable.role, &line.statement.kind) {
            (Role::Derived(_), _) => continue,
            (_, StatementKind::Factor(_, value)) => {
                formula![Atom::word("exp"), bracketed(notation::expression(value))]
            }
            _ => {
                names.push(vec![Atom::name(&variable.name.text)]);
                let parents = reads(outline.model, line, variable).parents;
                let bar = Vec::from_iter((!parents.is_empty()).then(|| sign("∣")));
                density(formula![line.symbol(), bar, commas(parents.into_iter().map(Vec::from))])
            }
        };
        let products: Formula = line.product_loops().iter().map(|own| own.product()).collect();
        match groups.iter_mut().find(|(own, _)| *own == products) {
            Some((_, terms)) => terms.push(term),
            None => groups.push((products, vec![term])),
        }
    }
    let groups = groups.into_iter().filter(|(_, terms)| !terms.is_empty());
    (
        formula![density(commas(names)), sign(if is_proper { "=" } else { "∝" })],
        groups.map(|(products, terms)| formula![products, terms.join(&TIMES)]).collect(),
    )
}
