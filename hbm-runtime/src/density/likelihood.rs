//! The log likelihood of each observation, for any of them, at any draw.

use fearless_simd::Level;

use super::vector::VectorTerm;
use super::{Term, Transform, Workspace, factor_slot};
use crate::data::Dataset;
use crate::graph::{Law, Role, VariableId};
use crate::math::Column;
use crate::math::lanes::LANES;

/// Observations in the order of the user's statements and rows. A vector is one observation.
pub(crate) struct Likelihood {
    pieces: Vec<Piece>,
    /// Each observation's piece, and its place in that.
    places: Vec<[u32; 2]>,
    correlations: Vec<Transform>,
    slots: usize,
}

struct Piece {
    variable: VariableId,
    length: usize,
    density: Statement,
    /// Each of its observations' place among all.
    positions: Vec<usize>,
}

enum Statement {
    /// With each row's constant, unless a count in it is a parameter.
    Scalar(Term, Option<Vec<f64>>),
    Vector(VectorTerm),
}

/// What one thread evaluates a [`Likelihood`] in.
pub(crate) struct Scratch {
    workspace: Workspace,
    rows: Column,
}

impl Likelihood {
    pub fn new(dataset: &Dataset) -> Self {
        let variables = dataset.graph().variables;
        let (mut pieces, mut keys) = (Vec::new(), Vec::new());
        for (variable, spec) in
            variables.iter().enumerate().filter(|(_, own)| dataset.rows(own.shape) > 0)
        {
            let density = match spec.role {
                Role::Observed(..) => Term::of(dataset, variable).map(|term| {
                    let constants = (!term.has_unknown_count())
                        .then(|| term.row_constants(&vec![1.0; dataset.width()]));
                    Statement::Scalar(term, constants)
                }),
                Role::ObservedVector(..) => {
                    VectorTerm::of(dataset, variable).map(Statement::Vector)
                }
                _ => None,
            };
            let Some(density) = density else { continue };
            let length = dataset.vector_length(variable);
            let (count, statement) = (
                dataset.rows(spec.shape) / length,
                variables.iter().position(|own| own.name == spec.name),
            );
            keys.extend((0..count).map(|at| {
                (
                    statement,
                    dataset.unsplit(spec.shape, at * length).1,
                    [pieces.len() as u32, at as u32],
                )
            }));
            pieces.push(Piece { variable, length, density, positions: vec![0; count] });
        }
        keys.sort_unstable();
        let places: Vec<[u32; 2]> = keys.into_iter().map(|(.., place)| place).collect();
        places.iter().enumerate().for_each(|(position, &[piece, at])| {
            pieces[piece as usize].positions[at as usize] = position
        });
        let is_correlation =
            |&id: &usize| matches!(variables[id].role, Role::Latent(Law::Lkj { .. }));
        let correlations = (0..variables.len())
            .filter(is_correlation)
            .map(|id| Transform::new(dataset, id))
            .collect();
        Self { pieces, places, correlations, slots: factor_slot(dataset, variables.len()) }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// An observation's variable, and its rows of that. This must be the whole likelihood.
    pub fn rows(&self, position: usize) -> (VariableId, std::ops::Range<usize>) {
        let [piece, at] = self.places[position].map(|number| number as usize);
        let Piece { variable, length, .. } = self.pieces[piece];
        (variable, at * length..(at + 1) * length)
    }

    /// As in `y[17]`. A vector's name lacks its last subscript.
    pub fn name(&self, dataset: &Dataset, position: usize) -> String {
        let (variable, rows) = self.rows(position);
        let spec = &dataset.graph().variables[variable];
        let (shape, row) = dataset.unsplit(spec.shape, rows.start);
        let depth = shape.len() - usize::from(matches!(spec.role, Role::ObservedVector(..)));
        dataset.subscripted(spec.name, &shape[..depth], row / rows.len())
    }

    /// These observations alone, in this order.
    pub fn pick(&self, positions: &[usize]) -> Self {
        let (mut pieces, mut places) = (Vec::new(), vec![[0; 2]; positions.len()]);
        for (number, piece) in self.pieces.iter().enumerate() {
            let own: Vec<usize> = (0..positions.len())
                .filter(|&at| self.places[positions[at]][0] as usize == number)
                .collect();
            let rows: Vec<u32> = own
                .iter()
                .flat_map(|&at| self.rows(positions[at]).1)
                .map(|row| row as u32)
                .collect();
            let density = match &piece.density {
                _ if rows.is_empty() => continue,
                Statement::Scalar(term, constants) => {
                    let constants = constants
                        .as_ref()
                        .map(|all| rows.iter().map(|&row| all[row as usize]).collect());
                    Statement::Scalar(term.pick(&rows), constants)
                }
                Statement::Vector(term) => Statement::Vector(term.pick(&rows)),
            };
            own.iter()
                .zip(0..)
                .for_each(|(&position, at)| places[position] = [pieces.len() as u32, at]);
            pieces.push(Piece { density, positions: own, ..*piece });
        }
        Self { pieces, places, correlations: self.correlations.clone(), slots: self.slots }
    }

    /// Calls `visit` with each observation's position, and each slot that it reads.
    pub fn visit_reads(&self, mut visit: impl FnMut(usize, usize)) {
        for Piece { length, density, positions, .. } in &self.pieces {
            let operands = match density {
                Statement::Scalar(term, _) => &term.operands,
                Statement::Vector(term) => &term.operands,
            };
            for input in operands
                .iter()
                .flat_map(|operand| &operand.inputs)
                .filter(|input| input.is_parameter())
            {
                let slots = (0..positions.len() * length)
                    .filter_map(|row| Some((positions[row / length], input.slot(row)?)));
                slots.for_each(|(position, slot)| visit(position, slot));
            }
            if matches!(density, Statement::Vector(_)) {
                self.correlations
                    .iter()
                    .flat_map(Transform::matrix_slots)
                    .for_each(|slot| visit(positions[0], slot));
            }
        }
    }

    pub fn scratch(&self) -> Scratch {
        let has_vector =
            self.pieces.iter().any(|piece| matches!(piece.density, Statement::Vector(_)));
        Scratch {
            workspace: Workspace::new(Level::new(), if has_vector { self.slots } else { 0 }),
            rows: Column::default(),
        }
    }

    /// Calls `visit` with each statement's positions, and their log likelihoods at a draw. One that
    /// cannot be computed may be NaN.
    #[inline]
    pub fn evaluate(
        &self,
        draw: &[f64],
        Scratch { workspace, rows }: &mut Scratch,
        mut visit: impl FnMut(&[usize], &[f64]),
    ) {
        for Piece { length, density, positions, .. } in &self.pieces {
            let logs = rows.sized(positions.len().div_ceil(LANES));
            match density {
                Statement::Scalar(term, None) => {
                    logs.as_flattened_mut()[..term.rows].copy_from_slice(&term.pointwise(draw));
                }
                Statement::Scalar(term, Some(constants)) => {
                    term.evaluate_rows(draw, &mut workspace.buffers, logs);
                    let logs = logs.as_flattened_mut().iter_mut();
                    logs.zip(constants).for_each(|(log, constant)| *log += constant);
                }
                Statement::Vector(term) => {
                    workspace.values[..draw.len()].copy_from_slice(draw);
                    self.correlations
                        .iter()
                        .for_each(|own| _ = own.own_prior(&mut workspace.values));
                    term.visit(workspace, |row, log| {
                        logs.as_flattened_mut()[row / length] = log;
                        0.0
                    });
                }
            }
            visit(positions, &logs.as_flattened()[..positions.len()]);
        }
    }

    /// Statement by statement, the `keys` of its observations, and the length of each run of equal ones.
    pub fn runs(&self, keys: &[usize]) -> Vec<Vec<(usize, usize)>> {
        let of_piece = |piece: &Piece| {
            let runs = piece.positions.chunk_by(|&a, &b| keys[a] == keys[b]);
            runs.map(|run| (keys[run[0]], run.len())).collect()
        };
        self.pieces.iter().map(of_piece).collect()
    }
}
