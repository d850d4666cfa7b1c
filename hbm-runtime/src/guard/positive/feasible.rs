//! Decides whether Z > 0 where the ends of supports are affine in the parameters.
//!
//! Every density is positive strictly inside its support. So a point with slack in every
//! inequality proves Z > 0. A positive combination of them that leaves no slack confines the
//! parameters to a hyperplane at best, which proves Z = 0. A linear program finds one or the other.

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use rustc_hash::FxHashMap;

use super::reach::is_closed;
use crate::data::Dataset;
use crate::graph::{Field, Law, Node, Role, VariableId};
use crate::guard::analysis::{
    Affine, Atom, Design, Entries, Ranges, Unknown, dot, fills_its_support, scattered,
};
use crate::guard::exact::{Dyadic, Interval, Ring, left_null_row};
use crate::guard::theorems::list;
use crate::guard::{Evidence, Inside, Verdict, name_row};

/// Beyond the first number of unknowns reflections are tried first, and beyond the second only they.
const FEW_UNKNOWNS: usize = 100;
const MOST_UNKNOWNS: usize = 3000;
const MOST_SWEEPS: usize = 300;
const MOST_ROUNDS: usize = 40;
/// The most inequalities that are combined in exact arithmetic.
const MOST_COMBINED: usize = 100;

/// One end of one statement's support: end − value, negated if it is the lower end, is positive.
struct Wall {
    id: VariableId,
    lower: bool,
    /// The end, less the parameter if the statement is a prior.
    design: Design,
    /// What else is subtracted from it, by row.
    values: Vec<f64>,
}

/// A wall and one of its rows.
type Inequality = (usize, usize);

struct Region<'a> {
    data: &'a Dataset,
    walls: Vec<Wall>,
    inequalities: Vec<Inequality>,
    unknowns: Vec<Unknown>,
}

/// A point inside the supports of `observed` and of the priors, or a proof that Z = 0, or neither.
pub(super) fn interior_point(
    ranges: &Ranges,
    observed: &[VariableId],
) -> Option<Result<Inside, Verdict>> {
    let region = Region::of(ranges.data, observed)?;
    let many = region.unknowns.len() > FEW_UNKNOWNS;
    if let Some(point) =
        many.then(|| region.reflect()).flatten().filter(|point| region.holds(point))
    {
        return Some(Ok(region.by_slot(&point)));
    }
    (region.unknowns.len() <= MOST_UNKNOWNS).then_some(())?;
    let (count, batch) = (region.inequalities.len(), 4 * region.unknowns.len() + 32);
    let mut subset: Vec<_> = scattered(count).take(batch).collect();
    for _ in 0..MOST_ROUNDS {
        let (point, slack, binding) = region.solve(&subset)?;
        if let Some(verdict) = (slack < 1e-7).then(|| region.refute(&binding)).flatten() {
            return Some(Err(verdict));
        }
        let mut short: Vec<_> = (0..count).map(|at| (region.slack(at, &point), at)).collect();
        let least = subset.iter().map(|&at| short[at].0).fold(f64::INFINITY, f64::min);
        short.retain(|&(slack, _)| slack < least - 0.25 * least.abs());
        if short.is_empty() {
            return region.holds(&point).then(|| Ok(region.by_slot(&point)));
        }
        short.sort_by(|a, b| a.0.total_cmp(&b.0));
        subset.extend(short.iter().take(batch).map(|&(_, at)| at));
    }
    None
}

impl<'a> Region<'a> {
    fn of(data: &'a Dataset, observed: &[VariableId]) -> Option<Self> {
        let mut region =
            Self { data, walls: Vec::new(), inequalities: Vec::new(), unknowns: Vec::new() };
        let mut involved = vec![false; data.graph().variables.len()];
        observed.iter().for_each(|&id| involved[id] = true);
        for id in (0..involved.len()).rev() {
            if involved[id] {
                region.add_walls(id, &mut involved)?;
                let elements = 0..data.slots(id).len() as u32;
                region.unknowns.extend(elements.map(|k| Unknown::of(data, id, k)));
            }
        }
        region.unknowns.sort_unstable();
        Some(region)
    }

    fn add_walls(&mut self, id: VariableId, involved: &mut [bool]) -> Option<()> {
        let (data, graph) = (self.data, self.data.graph());
        let variable = &graph.variables[id];
        let Some(law) = variable.scalar_law() else {
            let Role::Latent(law) = &variable.role else { return None };
            let free = matches!(
                law,
                Law::MvNormal { .. }
                    | Law::MvStudentT { .. }
                    | Law::Field { field: Field::RandomWalk | Field::Ar1(_), .. }
            );
            return free.then_some(());
        };
        (fills_its_support(law.family) && !law.family.discrete).then_some(())?;
        let ends = law.family.support.limits().into_iter().zip([true, false]).flat_map(
            |(limit, lower)| {
                let fixed = limit.fixed.is_finite().then(|| (Affine::default(), limit.fixed));
                let moving =
                    limit.arguments().map(|k| (Affine::of(data, law.arguments[k].node), 0.0));
                fixed.into_iter().chain(moving).map(move |end| (lower, end))
            },
        );
        for (lower, (form, shift)) in ends {
            for term in &form.terms {
                let Atom::Value(node) = term.atom else { continue };
                let Node::Latent(read, _) = graph.nodes[node] else { return None };
                involved[read] = true;
            }
            let mut design = Design::new(data, variable.shape, &form);
            let values = match variable.role {
                Role::Observed(..) if form.terms.iter().all(|term| term.atom == Atom::One) => {
                    continue;
                }
                Role::Observed(column, _) => data.column(column).to_vec(),
                _ => {
                    design.subtract(data, id);
                    vec![-shift; data.slots(id).len()]
                }
            };
            let (wall, rows) = (self.walls.len(), values.len());
            self.walls.push(Wall { id, lower, design, values });
            for row in 0..rows {
                self.add_inequality((wall, row), is_closed(law.family))?;
            }
        }
        Some(())
    }

    /// One that is free of parameters is checked now. It may be tight only at a closed end.
    fn add_inequality(&mut self, inequality: Inequality, closed: bool) -> Option<()> {
        let varies = |(column, entry): &(Unknown, Interval)| {
            *column != Unknown::RESPONSE && entry.abs().above(0.0)
        };
        let entries = self.entries::<Interval>(inequality);
        if entries.iter().any(varies) {
            self.inequalities.push(inequality);
            return Some(());
        }
        match &self.entries::<Dyadic>(inequality)[..] {
            [] => closed.then_some(()),
            [(Unknown::RESPONSE, slack)] => slack.is_positive().then_some(()),
            _ => None,
        }
    }

    fn entries<R: Ring>(&self, (wall, row): Inequality) -> Entries<R> {
        let Wall { lower, design, values, .. } = &self.walls[wall];
        let mut entries = design.row::<R>(row, values[row], |_| true);
        if *lower {
            entries.iter_mut().for_each(|(_, entry)| *entry = -entry.clone());
        }
        entries
    }

    /// An inequality whose largest coefficient is 1.
    fn rough(&self, at: usize) -> Entries<f64> {
        let mut entries = self.entries::<f64>(self.inequalities[at]);
        let coefficients = entries.iter().filter(|(column, _)| *column != Unknown::RESPONSE);
        let largest = coefficients.fold(0.0, |largest, (_, entry)| entry.abs().max(largest));
        entries.iter_mut().for_each(|(_, entry)| *entry /= largest);
        entries
    }

    fn slack(&self, at: usize, point: &Entries<f64>) -> f64 {
        dot(&self.rough(at), point)
    }

    /// Steps across each inequality that fails, until none does (Motzkin and Schoenberg 1954). A
    /// sweep takes linear time, and a region that is not thin needs few.
    fn reflect(&self) -> Option<Entries<f64>> {
        let place =
            |(column, entry)| (self.unknowns.partition_point(|&other| other < column), entry);
        let of = |at| self.rough(at).into_iter().map(place).collect();
        let rows: Vec<Vec<_>> = (0..self.inequalities.len()).map(of).collect();
        let last = self.unknowns.len();
        let mut point = [vec![0.0; last], vec![1.0]].concat();
        for _ in 0..MOST_SWEEPS {
            let mut moved = false;
            for row in &rows {
                let terms = || row.iter().map(|&(k, entry)| entry * point[k]);
                let margin = 1e-9 * terms().map(f64::abs).sum::<f64>() + 1e-30;
                let short = margin - terms().sum::<f64>();
                if short > 0.0 {
                    let free = || row.iter().filter(|entry| entry.0 < last);
                    let step =
                        1.7 * (short + margin) / free().map(|entry| entry.1 * entry.1).sum::<f64>();
                    free().for_each(|&(k, entry)| point[k] += step * entry);
                    moved = true;
                }
            }
            if !moved {
                return Some(
                    self.unknowns.iter().copied().chain([Unknown::RESPONSE]).zip(point).collect(),
                );
            }
        }
        None
    }

    /// The point with the most slack in `subset`, that slack in units of the data, and the
    /// inequalities that limit it.
    fn solve(&self, subset: &[usize]) -> Option<(Entries<f64>, f64, Vec<usize>)> {
        let rows: Vec<_> = subset.iter().map(|&at| self.rough(at)).collect();
        let offset = |row: &Entries<f64>| dot(row, &vec![(Unknown::RESPONSE, 1.0)]);
        let unit = Some(rows.iter().map(|row| offset(row).abs()).fold(0.0, f64::max));
        let unit = unit.filter(|unit| unit.is_normal()).unwrap_or(1.0);
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let slack = problem.add_var(1.0, (f64::NEG_INFINITY, 0.125));
        let free = |&column| (column, problem.add_var(0.0, (f64::NEG_INFINITY, f64::INFINITY)));
        let variables: FxHashMap<_, _> = self.unknowns.iter().map(free).collect();
        for row in &rows {
            let terms =
                row.iter().filter_map(|(column, entry)| Some((*variables.get(column)?, *entry)));
            problem.add_constraint(
                terms.chain([(slack, -1.0)]),
                ComparisonOp::Ge,
                -offset(row) / unit,
            );
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let value = |&column| (column, solution.var_value(variables[&column]) * unit);
        let point = self.unknowns.iter().map(value).chain([(Unknown::RESPONSE, 1.0)]).collect();
        let binding = subset.iter().zip(solution.duals()?).filter(|(_, dual)| dual.abs() > 1e-11);
        Some((point, solution.objective(), binding.map(|(&at, _)| at).collect()))
    }

    fn holds(&self, point: &Entries<f64>) -> bool {
        let point: Vec<_> = point.iter().map(|&(column, x)| (column, Interval::point(x))).collect();
        self.inequalities.iter().all(|&at| dot(&self.entries(at), &point).above(0.0))
    }

    fn by_slot(&self, point: &Entries<f64>) -> Inside {
        let slot = |&(column, value): &(Unknown, f64)| {
            let (id, element) = column.parameter(self.data)?;
            Some((self.data.slots(id).start + element, value))
        };
        point.iter().filter_map(slot).collect()
    }

    /// Finds exact weights that cancel every parameter from `binding`, and checks their signs.
    fn refute(&self, binding: &[usize]) -> Option<Verdict> {
        (binding.len() <= MOST_COMBINED).then_some(())?;
        let rows: Vec<_> =
            binding.iter().map(|&at| self.entries::<Dyadic>(self.inequalities[at])).collect();
        let mut columns: Vec<_> = rows.iter().flatten().map(|entry| entry.0).collect();
        columns.push(Unknown::RESPONSE);
        columns.sort_unstable();
        columns.dedup();
        let dense = |(at, row): (usize, &Entries<Dyadic>)| {
            let entries = columns.iter().map(|&column| dot(row, &vec![(column, Dyadic::count(1))]));
            entries.chain((0..rows.len()).map(|k| Dyadic::count((k == at).into()))).collect()
        };
        let mut rest =
            left_null_row(rows.iter().enumerate().map(dense).collect(), columns.len() - 1)?;
        if rest[1..].iter().any(Dyadic::is_negative) {
            rest = rest.into_iter().map(|entry| -entry).collect();
        }
        (!rest[0].is_positive() && !rest[1..].iter().any(Dyadic::is_negative)).then_some(())?;
        let mut named: Vec<_> = binding.iter().map(|&at| self.inequalities[at]).collect();
        named.sort_unstable();
        let name = |&(wall, row): &Inequality| name_row(self.data, self.walls[wall].id, row);
        let how = if rest[0].is_zero() { "only values of probability 0" } else { "no values" };
        let reason = format!(
            "{how} of the parameters put {} inside their supports at once. Check those rows, or \
             widen the supports",
            list(named.iter().map(name))
        );
        Some(Verdict::proved(Evidence::Zero, reason))
    }
}
