//! A whole model with its hierarchy of locations multiplied out.
//!
//! Each parameter that is used only linearly, and has a location, is written as that location plus
//! a deviation. This change of variables has Jacobian 1, and leaves each observation's location as
//! a sum of flat coefficients, of independent deviations, and of other terms.

use super::spread::{Part, exponents};
use super::{
    Affine, Atom, Design, Echelon, Entries, Factor, Location, Ranges, Reduced, Spread, Unknown,
    constant, factors, is_improper, is_one_of, is_root, reads, relevant, scattered,
};
use crate::distributions::{
    Cauchy, Flat, HalfFlat, Laplace, LogNormal, Logistic, Normal, StudentT,
};
use crate::graph::{Law, Node, NodeId, Role, Scalar, Shape, Unary, Variable, VariableId};
use crate::guard::exact::{Dyadic, Ring};

/// What a parameter's columns stand for.
#[derive(Clone)]
pub(in crate::guard) enum Kind {
    Flat,
    /// Flat on half of the line.
    HalfFlat,
    /// Normal deviations, with this sd.
    Normal(Spread),
    /// Deviations of a known shape and scale, whose density is at least a multiple of a Normal one.
    Heavy,
    /// Anything else. Its prior reads no flat coefficient and no deviation.
    Other,
}

/// An observation with a location, or a count with a link.
pub(in crate::guard) struct Statement<'a> {
    pub id: VariableId,
    pub law: &'static Scalar,
    pub y: &'a [f64],
    pub design: Design,
    /// The scale of its noise, if it has one of that form.
    pub noise: Option<Spread>,
}

impl Statement<'_> {
    /// The function of y that its location is compared with, if that is not y itself.
    pub fn link(&self) -> Option<Unary> {
        self.law.family.is::<LogNormal>().then_some(Unary::Ln)
    }
}

/// Normal vectors that are used only linearly, and all have one vector of sds.
pub(in crate::guard) struct Correlated {
    pub id: VariableId,
    pub sd: VariableId,
    pub correlation: VariableId,
}

/// A position in [`Linear::statements`], and a row of that statement.
pub(in crate::guard) type Row = (u32, u32);

/// A parameter that sds are powers of.
#[derive(Clone)]
pub(in crate::guard) struct Scaling {
    pub power: f64,
    /// α and β, for that power.
    pub exponents: [Dyadic; 2],
}

pub(in crate::guard) struct Linear<'a> {
    pub ranges: &'a Ranges<'a>,
    pub statements: Vec<Statement<'a>>,
    /// The observations that have no location.
    pub others: Vec<VariableId>,
    pub correlated: Vec<Correlated>,
    /// The rest are by variable.
    pub kinds: Vec<Kind>,
    pub scalings: Vec<Option<Scaling>>,
    /// The scale of deviations that are not Normal, whose density is at most its reciprocal.
    pub widths: Vec<Option<Spread>>,
    /// Whether it is read other than as a coefficient, in a [`Spread`], or in its own `factor`.
    pub tangled: Vec<bool>,
    uses: Vec<Uses>,
}

#[derive(Clone, Default)]
struct Uses {
    nonlinear: bool,
    /// For each use as a coefficient, the parameters that multiply it.
    multipliers: Vec<Vec<NodeId>>,
}

impl<'a> Linear<'a> {
    /// None if a standard Normal is multiplied by different scales, or is also used nonlinearly.
    pub fn of(ranges: &'a Ranges<'a>) -> Option<Self> {
        let graph = ranges.data.graph();
        let (count, relevant) = (graph.variables.len(), relevant(ranges.data));
        let mut linear = Self {
            ranges,
            statements: Vec::new(),
            others: Vec::new(),
            correlated: Vec::new(),
            kinds: vec![Kind::Other; count],
            scalings: vec![None; count],
            widths: vec![None; count],
            tangled: vec![false; count],
            uses: vec![Uses::default(); count],
        };
        // Backwards, so that every use of a parameter is seen before its prior.
        for id in (0..count).rev().filter(|&id| relevant[id]) {
            let variable = &graph.variables[id];
            match &variable.role {
                _ if ranges.data.rows(variable.shape) == 0 => {}
                Role::ObservedVector(..) => linear.observe_other(id),
                Role::Observed(column, law) => linear.observe(id, law, ranges.data.column(*column)),
                Role::Factor(term) => {
                    reads(graph, term.node).for_each(|read| linear.uses[read].nonlinear = true);
                }
                Role::Latent(_) => linear.kinds[id] = linear.classify(id, variable)?,
                Role::Predicted(_) | Role::Derived(_) => {}
            }
        }
        linear.statements.reverse();
        Some(linear)
    }

    fn observe(&mut self, id: VariableId, law: &'static Scalar, y: &'a [f64]) {
        let (data, shape) = (self.ranges.data, self.ranges.data.graph().variables[id].shape);
        let Some(Location { at, scale }) = Location::of(law) else { return self.observe_other(id) };
        let form = self.form(law.arguments[at].node);
        let design = Design::among(data, shape, &form, self.statements.len());
        let rest = (0..law.arguments.len()).filter(|&k| k != at && Some(k) != scale);
        rest.for_each(|k| self.tangle(law.arguments[k].node));
        let noise = scale.and_then(|k| self.spread(shape, &[law.arguments[k].node]));
        self.statements.push(Statement { id, law, y, design, noise });
    }

    fn observe_other(&mut self, id: VariableId) {
        let formulas = self.ranges.data.graph().variables[id].formulas();
        formulas.iter().for_each(|formula| self.tangle(formula.node));
        self.others.push(id);
    }

    fn classify(&mut self, id: VariableId, variable: &Variable) -> Option<Kind> {
        let (data, formulas) = (self.ranges.data, variable.formulas());
        let Uses { nonlinear, multipliers } = std::mem::take(&mut self.uses[id]);
        let multiplier = multipliers.first().cloned().unwrap_or_default();
        let rescaled = !multiplier.is_empty();
        if multipliers.iter().any(|other| *other != multiplier) || (nonlinear && rescaled) {
            return None;
        }
        self.tangled[id] |= nonlinear && !multipliers.is_empty();
        let (family, at) = match &variable.role {
            _ if nonlinear => (None, None),
            Role::Latent(Law::Scalar(law)) if law.family.is::<Flat>() => return Some(Kind::Flat),
            Role::Latent(Law::Scalar(law)) if law.family.is::<HalfFlat>() => {
                return Some(Kind::HalfFlat);
            }
            Role::Latent(Law::Scalar(law)) => {
                (Some(law.family), Location::of_shift(law).map(|location| location.at))
            }
            Role::Latent(Law::MvStudentT { .. }) => (None, Some(1)),
            Role::Latent(Law::MvNormal { sd, correlation, .. }) => {
                let sd = self.sds_along_a_vector(variable.shape, sd.node);
                self.correlated.extend(sd.map(|sd| Correlated {
                    id,
                    sd,
                    correlation: *correlation,
                }));
                (None, Some(0))
            }
            _ => (None, None),
        };
        if let Some(at) = at {
            let mean = self.form(formulas[at].node);
            self.statements.iter_mut().for_each(|seen| seen.design.expand(data, id, &mean));
        }
        if family.is_some_and(|family| family.is::<Normal>()) {
            let sd = [&[formulas[1].node], &multiplier[..]].concat();
            return Some(self.spread(variable.shape, &sd).map_or(Kind::Other, Kind::Normal));
        }
        let rest: Vec<_> = (0..formulas.len()).filter(|&k| Some(k) != at).collect();
        rest.iter().for_each(|&k| self.tangle(formulas[k].node));
        let fixed = rest.iter().all(|&k| data.is_known(formulas[k].node));
        let shift =
            variable.scalar_law().and_then(Location::of_shift).filter(|_| !nonlinear && !fixed);
        if let Some(k) = shift.and_then(|shift| shift.scale) {
            self.widths[id] = self.spread(variable.shape, &[formulas[k].node]);
        }
        let heavy = family.is_some_and(|f| is_one_of!(f, Cauchy, StudentT, Laplace, Logistic));
        Some(if fixed && heavy { Kind::Heavy } else { Kind::Other })
    }

    /// The parameter, if each element of a vector has a power of its own element of one as its sd.
    fn sds_along_a_vector(&mut self, shape: Shape, node: NodeId) -> Option<VariableId> {
        let data = self.ranges.data;
        let length = data.rows(&shape[shape.len() - 1..]);
        let [Part { read: Some((id, elements)), .. }] = &self.spread(shape, &[node])?.0[..] else {
            return None;
        };
        let in_turn = (0..data.rows(shape)).all(|row| elements[row] as usize == row % length);
        (in_turn && data.slots(*id).len() == length).then_some(*id)
    }

    fn tangle(&mut self, node: NodeId) {
        for read in reads(self.ranges.data.graph(), node) {
            (self.tangled[read], self.uses[read].nonlinear) = (true, true);
        }
    }

    /// A location's affine form, in which a scale times a standard Normal is one deviation.
    fn form(&mut self, node: NodeId) -> Affine {
        let (data, graph) = (self.ranges.data, self.ranges.data.graph());
        let mut form = Affine::of(data, node);
        for term in &mut form.terms {
            let Atom::Value(atom) = term.atom else { continue };
            let (known, mut unknown): (Vec<_>, Vec<_>) =
                factors(data, atom).into_iter().partition(|&factor| data.is_known(factor));
            let standard = unknown.iter().position(|&factor| self.is_centred(factor));
            let coefficient = unknown.swap_remove(standard.unwrap_or(0));
            let scalar = |&factor: &NodeId| {
                graph.subtree(factor).into_iter().all(|node| match graph.nodes[node] {
                    Node::Latent(_, indices) => indices.is_empty(),
                    Node::Column(..) | Node::Size(..) | Node::Number(..) => false,
                    _ => true,
                }) && Spread::of(self.ranges, &[], factor).is_some()
            };
            let rescales = standard.is_some() && unknown.len() == 1 && unknown.iter().all(scalar);
            match graph.nodes[coefficient] {
                Node::Latent(id, _) if unknown.is_empty() || rescales => {
                    term.atom = Atom::Value(coefficient);
                    term.factors.extend(known.into_iter().map(Factor::Times));
                    self.uses[id].multipliers.push(unknown.clone());
                    let reads = unknown.iter().flat_map(|&factor| reads(graph, factor));
                    reads.for_each(|read| self.uses[read].nonlinear = true);
                }
                _ => self.tangle(atom),
            }
        }
        form
    }

    /// Whether a node reads a Normal with mean 0 and a known sd.
    fn is_centred(&self, node: NodeId) -> bool {
        let data = self.ranges.data;
        let Node::Latent(id, _) = data.graph().nodes[node] else { return false };
        let variable = &data.graph().variables[id];
        variable.scalar_law().filter(|_| is_root(data, variable)).is_some_and(|law| {
            law.family.is::<Normal>()
                && constant(data, variable.shape, law.arguments[0].node) == Some(0.0)
        })
    }

    /// The product of `nodes`, if each parameter in it has known exponents and one power throughout.
    fn spread(&mut self, shape: Shape, nodes: &[NodeId]) -> Option<Spread> {
        let of = |&node: &NodeId| Spread::of(self.ranges, shape, node);
        let product = nodes.iter().map(of).reduce(|a, b| a?.times(&b?)).flatten();
        let spread = product.filter(|spread| {
            spread.0.iter().all(|part| {
                let Some((id, _)) = part.read else { return true };
                self.uses[id].nonlinear = true;
                if self.scalings[id].is_none() {
                    let scaling = |exponents| Scaling { power: part.power, exponents };
                    self.scalings[id] = exponents(self.ranges, id, part.power).map(scaling);
                }
                self.scalings[id].as_ref().is_some_and(|scaling| scaling.power == part.power)
            })
        });
        if spread.is_none() {
            nodes.iter().for_each(|&node| self.tangle(node));
        }
        spread
    }

    /// Whether all that is improper is flat coefficients, and scales with known exponents.
    pub fn is_otherwise_proper(&self) -> bool {
        let graph = self.ranges.data.graph();
        let scale = |id: VariableId| self.scalings[id].is_some();
        graph.variables.iter().enumerate().all(|(id, variable)| match &variable.role {
            _ if self.ranges.data.rows(variable.shape) == 0 => true,
            Role::Factor(term) => reads(graph, term.node).all(scale),
            _ => {
                !is_improper(variable)
                    || scale(id)
                    || matches!(self.kinds[id], Kind::Flat | Kind::HalfFlat)
            }
        })
    }

    /// A column's kind, and its element.
    pub fn kind(&self, column: Unknown) -> (&Kind, usize) {
        let parameter = column.parameter(self.ranges.data);
        parameter.map_or((&Kind::Other, 0), |(id, element)| (&self.kinds[id], element))
    }

    /// Whether a column is flat on the whole line or on half of it.
    pub fn is_flat(&self, column: Unknown) -> bool {
        matches!(self.kind(column).0, Kind::Flat | Kind::HalfFlat)
    }

    /// Whether the flat priors allow any distance in this direction.
    pub fn can_go_on(&self, direction: &Entries<Dyadic>) -> bool {
        let is_whole = |column| matches!(self.kind(column).0, Kind::Flat);
        direction.iter().all(|(column, step)| step.is_positive() || is_whole(*column))
    }

    /// Those columns in order, whether or not a row has them.
    pub fn flat_columns(&self) -> Vec<Unknown> {
        let data = self.ranges.data;
        let flat = (0..self.kinds.len()).filter(|&id| self.is_flat(Unknown::of(data, id, 0)));
        let of = |id| (0..data.slots(id).len() as u32).map(move |k| Unknown::of(data, id, k));
        let mut columns: Vec<_> = flat.flat_map(of).collect();
        columns.sort_unstable();
        columns
    }

    pub fn rows(&self) -> Vec<Row> {
        let of = |(at, seen): (usize, &Statement)| {
            (0..seen.y.len() as u32).map(move |row| (at as u32, row))
        };
        self.statements.iter().enumerate().flat_map(of).collect()
    }

    /// The wanted columns of location − y in one row, times some positive number.
    pub fn row<R: Ring>(&self, (at, row): Row, wanted: impl Fn(Unknown) -> bool) -> Entries<R> {
        let statement = &self.statements[at as usize];
        statement.design.row(row as usize, statement.y[row as usize], wanted)
    }

    /// Some of `rows` that are independent in the wanted columns: at most `enough`, and nearly
    /// always as many as there are.
    pub fn independent(
        &self,
        rows: &[Row],
        enough: usize,
        wanted: impl Fn(Unknown) -> bool,
    ) -> Vec<Row> {
        let mut echelon = Echelon::new(rows.len());
        let reduced = scattered(rows.len())
            .map(|at| (rows[at], echelon.push(0, self.row(rows[at], &wanted))));
        let within = reduced.take_while(|(_, reduced)| !matches!(reduced, Reduced::OutOfWork));
        let kept = within.filter(|(_, reduced)| matches!(reduced, Reduced::Independent));
        kept.map(|(row, _)| row).take(enough).collect()
    }

    /// `rows` in exact echelon form in the wanted columns, unless that is too much work.
    pub fn exactly(
        &self,
        rows: &[Row],
        wanted: impl Fn(Unknown) -> bool,
    ) -> Option<Echelon<Dyadic>> {
        let mut echelon = Echelon::exact();
        let mut reduced = rows.iter().map(|&row| echelon.push(0, self.row(row, &wanted)));
        reduced.all(|reduced| !matches!(reduced, Reduced::OutOfWork)).then_some(echelon)
    }
}
