//! A statement, and what its indices mean at some point in it.

use crate::model::catalogue;
use crate::model::{Index, PlateId};
use crate::parse::ast::{Access, Expr, ExprKind, Law, LawKind, Name, Statement};

#[derive(Clone)]
pub struct Line<'a> {
    pub statement: &'a Statement,
    /// The loops around it, and then the plates that its subscripts bind.
    pub loops: Vec<(&'a Name, PlateId)>,
    /// The plate of its target's `[..]`, which acts as one more loop.
    pub vector: Option<PlateId>,
    /// What `[..]` stands for here, as does the missing last index of a bare vector.
    pub open: Option<(PlateId, Index)>,
    /// A loop that `softmax` has fixed at one position.
    pub pinned: Option<(usize, usize)>,
    /// Subscripts that are discrete variables, each with the position that it is taken to pick.
    pub chosen: Vec<(*const Expr, usize)>,
}

impl<'a> Line<'a> {
    pub fn new(statement: &'a Statement, loops: Vec<(&'a Name, PlateId)>) -> Self {
        Self { statement, loops, vector: None, open: None, pinned: None, chosen: Vec::new() }
    }

    pub fn shape(&self) -> Vec<PlateId> {
        self.loops.iter().map(|&(_, plate)| plate).chain(self.vector).collect()
    }

    /// The index and plate of the loop whose index is `name`.
    pub fn find_loop(&self, name: &Name) -> Option<(Index, PlateId)> {
        let depth = self.loops.iter().position(|(index, _)| index.text == name.text)?;
        let pinned = self.pinned.filter(|&(pinned, _)| pinned == depth);
        Some((pinned.map_or(Index::Loop(depth), |(_, at)| Index::At(at)), self.loops[depth].1))
    }

    pub fn open_plate(&self) -> Option<PlateId> {
        self.open.as_ref().map(|&(plate, _)| plate)
    }

    pub fn opening(&self, open: Option<(PlateId, Index)>) -> Self {
        Self { open, ..self.clone() }
    }

    pub fn choice(&self, subscript: &Expr) -> Option<usize> {
        self.chosen.iter().find(|(known, _)| std::ptr::eq(*known, subscript)).map(|&(_, at)| at)
    }
}

/// The plate that `exprs` leave open, by a `[..]` or by a missing last index. `shape_of` gives a
/// name's plates, as far as they are known.
pub fn open_plate(
    exprs: &[&Expr],
    shape_of: &impl Fn(&str) -> Option<Vec<Option<PlateId>>>,
) -> Option<PlateId> {
    exprs.iter().flat_map(|expr| open_accesses(expr)).find_map(|access| {
        let shape = shape_of(&access.name.text)?;
        let is_bare = access.subscripts.len() + 1 == shape.len();
        *shape.get(access.open_position().or(is_bare.then(|| shape.len() - 1))?)?
    })
}

/// The accesses in `expr`, but for those inside a sum, which has a plate of its own.
pub fn open_accesses(expr: &Expr) -> Vec<&Access> {
    let (mut found, mut pending) = (Vec::new(), vec![expr]);
    while let Some(expr) = pending.pop() {
        found.extend(expr.as_access());
        if !is_sum(expr) {
            pending.extend(expr.kind.children().iter().rev());
        }
    }
    found
}

pub fn is_sum(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(name, _) if name.text == "sum" || name.text == "dot")
}

pub fn is_vector(access: &Access) -> bool {
    access.subscripts.last().is_some_and(|last| matches!(last.kind, ExprKind::All))
}

pub fn is_lkj(statement: &Statement) -> bool {
    statement.law().and_then(Law::as_named).is_some_and(|(name, _)| name == "Lkj")
}

/// The name of `law`, if it defines a whole vector.
pub fn joint_name(law: &Law) -> Option<String> {
    match &law.kind {
        LawKind::Modified(_, modifier, _) if modifier.text == "ordered" => Some("ordered".into()),
        LawKind::Modified(inner, ..) => joint_name(inner),
        _ => law
            .as_named()
            .map(|(name, _)| name)
            .filter(|name| name != "Lkj" && catalogue::joint(name).is_some()),
    }
}

/// The name that a multivariate distribution takes as its correlation.
pub fn correlation_of(statement: &Statement) -> Option<&Name> {
    let (name, arguments) = statement.law()?.as_named()?;
    arguments.last().filter(|_| name == "MvNormal" || name == "MvStudentT")?.as_name()
}
