//! The groups in which discrete parameters are summed out.
//!
//! Two discrete values are in one group if some row of some statement reads both. Given the
//! continuous parameters the groups are independent, so each one's joint values are enumerated.

use super::DataErrorKind::Discrete;
use super::{DataError, Dataset};
use crate::distributions::Limit;
use crate::graph::{Formula, Law, Node, Role, Scalar, VariableId};

/// Each joint value of the largest group costs a pass over the rows.
const MOST_JOINT_VALUES: f64 = 4096.0;
/// Every value has an entry for every pass, in tables that each chain holds.
const MOST_ENTRIES: usize = 1 << 27;

#[derive(Clone, Debug, Default)]
pub(crate) struct Enumeration {
    /// The discrete parameters.
    pub variables: Vec<VariableId>,
    /// One for each of their slots, in order.
    pub digits: Vec<Digit>,
    /// The number of joint values of each group. The last group has no parameter, and one value.
    pub sizes: Vec<usize>,
    /// The statements that define or read a discrete parameter, with the group of each row.
    pub statements: Vec<(VariableId, Vec<u32>)>,
}

/// One discrete value, as a digit of its group's joint value.
#[derive(Clone, Debug)]
pub(crate) struct Digit {
    pub slot: usize,
    pub group: usize,
    lowest: f64,
    count: usize,
    stride: usize,
}

impl Digit {
    /// Its value in its group's `joint` one. Past the last of those, they repeat.
    pub fn value(&self, joint: usize) -> f64 {
        self.lowest + (joint / self.stride % self.count) as f64
    }
}

impl Dataset {
    pub(crate) fn enumeration(&self) -> &Enumeration {
        &self.enumeration
    }
}

impl Enumeration {
    pub(super) fn new(data: &Dataset) -> Result<Self, DataError> {
        let mut found = Self::default();
        for (id, variable) in data.graph.variables.iter().enumerate() {
            if let Role::Latent(Law::Scalar(law)) = &variable.role
                && law.family.discrete
            {
                found.variables.push(id);
                found.digits.extend(digits(data, id, law)?);
            }
        }
        if found.digits.is_empty() {
            return Ok(Self::default());
        }
        let mut links = Links((0..=found.digits.len() as u32).collect());
        for id in 0..data.graph.variables.len() {
            let rows = found.link_rows(data, id, &mut links)?;
            found.statements.extend(rows.map(|rows| (id, rows)));
        }
        let groups = found.form_groups(data, &mut links)?;
        for row in found.statements.iter_mut().flat_map(|(_, rows)| rows) {
            *row = groups[links.root(*row) as usize];
        }
        Ok(found)
    }

    /// The group of the rows that read no discrete value.
    pub fn plain_group(&self) -> u32 {
        self.sizes.len() as u32 - 1
    }

    /// The rows of an observation that read no discrete value, if it reads some and these are most
    /// of its rows. They are then left out of the sum.
    pub fn plain_rows(&self, data: &Dataset, id: VariableId) -> Option<Vec<u32>> {
        let (_, groups) = self.statements.iter().find(|&&(own, _)| own == id)?;
        matches!(data.graph.variables[id].role, Role::Observed(..)).then_some(())?;
        let plain = (0..).zip(groups).filter(|&(_, &group)| group == self.plain_group());
        Some(plain.map(|(row, _)| row).collect::<Vec<_>>())
            .filter(|rows| 2 * rows.len() > groups.len())
    }

    fn first_digit(&self, data: &Dataset, id: VariableId) -> u32 {
        self.digits.partition_point(|digit| digit.slot < data.slots(id).start) as u32
    }

    /// Links the digits that each row of a statement reads, and returns one of them for each row:
    /// the one past the last if it reads none.
    fn link_rows(
        &self,
        data: &Dataset,
        id: VariableId,
        links: &mut Links,
    ) -> Result<Option<Vec<u32>>, DataError> {
        let (graph, none) = (data.graph, self.digits.len() as u32);
        let variable = &graph.variables[id];
        let (shape, is_discrete) = (variable.shape, |id| self.variables.contains(&id));
        let reads_discrete =
            |formula: &Formula| graph.reads(formula).any(|(read, _)| is_discrete(read));
        let (formulas, rows) = (variable.formulas(), data.rows(shape));
        if matches!(variable.role, Role::Derived(_) | Role::Predicted(_))
            || rows == 0
            || !(is_discrete(id) || formulas.iter().copied().any(reads_discrete))
        {
            return Ok(None);
        }
        check_readable(data, id, reads_discrete)?;
        let mut digits = vec![none; rows];
        if is_discrete(id) {
            digits = (self.first_digit(data, id)..).take(rows).collect();
        }
        // The rows of a vector have one density, so its first row stands for all.
        let length = data.vector_length(id);
        for formula in formulas {
            for &input in formula.inputs {
                let Node::Latent(read, indices) = graph.nodes[input] else { continue };
                if !is_discrete(read) || data.slots(read).is_empty() {
                    continue;
                }
                let (first, used) =
                    (self.first_digit(data, read), data.rows_using(shape, formula.node, input));
                let picked = data.select(shape, graph.variables[read].shape, indices);
                for row in (0..rows).filter(|&row| used[row]) {
                    let (own, digit) = (&mut digits[row - row % length], first + picked[row]);
                    *own = if *own == none { digit } else { links.join(*own, digit) };
                }
            }
        }
        digits.chunks_mut(length).for_each(|vector| vector.fill(vector[0]));
        Ok(Some(digits))
    }

    /// Numbers the groups, and returns the group of each digit that is a root.
    fn form_groups(&mut self, data: &Dataset, links: &mut Links) -> Result<Vec<u32>, DataError> {
        let mut groups = Vec::with_capacity(self.digits.len() + 1);
        for (at, digit) in (0..).zip(&mut self.digits) {
            let root = links.root(at);
            groups.push(self.sizes.len() as u32);
            self.sizes.extend((root == at).then_some(1));
            digit.group = groups[root as usize] as usize;
            digit.stride = self.sizes[digit.group];
            self.sizes[digit.group] *= digit.count;
            if self.sizes[digit.group] as f64 > MOST_JOINT_VALUES {
                let id = self.variables.iter().find(|&&id| data.slots(id).contains(&digit.slot));
                let name = id.map(|&id| data.element_name(id, digit.slot - data.slots(id).start));
                return Err(refusal(
                    &name.unwrap_or_default(),
                    &format!(
                        "rows that read several discrete values link it to others, and together they \
                     have more than {MOST_JOINT_VALUES} combinations"
                    ),
                ));
            }
        }
        let passes = self.sizes.iter().copied().max().unwrap_or(0);
        if passes * self.digits.len() > MOST_ENTRIES {
            let reason = format!(
                "{} discrete values are too many for {passes} combinations each",
                self.digits.len()
            );
            return Err(refusal(data.graph.variables[self.variables[0]].name, &reason));
        }
        groups.push(self.sizes.len() as u32);
        self.sizes.push(1);
        Ok(groups)
    }
}

fn digits(data: &Dataset, id: VariableId, law: &Scalar) -> Result<Vec<Digit>, DataError> {
    let (shape, slots) = (data.graph.variables[id].shape, data.slots(id));
    let [lower, upper] = data.known_ends(shape, law);
    let digit = |(row, slot): (usize, usize)| {
        let lowest = lower[row % lower.len()].ceil().max(0.0);
        let count = (upper[row % upper.len()].floor() - lowest + 1.0).max(1.0);
        if count > MOST_JOINT_VALUES {
            let reason = format!("it has more than {MOST_JOINT_VALUES} possible values");
            return Err(refusal(&data.element_name(id, row), &reason));
        }
        Ok(Digit { slot, group: 0, lowest, count: count as usize, stride: 1 })
    };
    slots.clone().enumerate().map(digit).collect()
}

/// A continuous parameter's coordinates must mean the same at every discrete value.
fn check_readable(
    data: &Dataset,
    id: VariableId,
    reads_discrete: impl Fn(&Formula) -> bool,
) -> Result<(), DataError> {
    let variable = &data.graph.variables[id];
    let bounds_read = |law: &Scalar| {
        let ends = law.family.support.limits().into_iter().flat_map(Limit::arguments);
        ends.map(|k| &law.arguments[k]).any(&reads_discrete)
    };
    let part = match &variable.role {
        Role::Latent(Law::Field { .. }) => "joint prior",
        Role::Latent(Law::Scalar(law) | Law::Ordered(law))
            if !law.family.discrete && bounds_read(law) =>
        {
            "support"
        }
        _ => return Ok(()),
    };
    let message = format!(
        "the {part} of `{}` depends on a discrete parameter, which then cannot be summed out",
        variable.name
    );
    Err(DataError::new(Discrete, message))
}

fn refusal(element: &str, reason: &str) -> DataError {
    DataError::new(Discrete, format!("`{element}` cannot be summed out: {reason}"))
}

/// Disjoint sets, each of whose root is its smallest member.
struct Links(Vec<u32>);

impl Links {
    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
        a.min(b)
    }
}
