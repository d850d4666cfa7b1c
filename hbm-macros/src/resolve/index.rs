//! Subscripts, each of which must pick a member of the right plate.

use super::line::Line;
use super::{Resolver, all};
use crate::errors::count;
use crate::model::{ColumnKind, Index, PlateId, PlateKind};
use crate::parse::ast::{Access, Expr, ExprKind, Name};

impl<'a> Resolver<'a> {
    /// One index for each of `plates`, of which those that no use has shown are None.
    pub(super) fn indices(
        &mut self,
        line: &Line<'a>,
        access: &Access,
        plates: &[Option<PlateId>],
    ) -> Option<Vec<Index>> {
        let Access { name, subscripts, place } = access;
        let is_bare_vector = line.open.is_some()
            && subscripts.len() + 1 == plates.len()
            && plates.last() == Some(&line.open_plate());
        if let (Some(open), Some(&Some(last))) = (line.open_plate(), plates.last())
            && subscripts.len() + 1 == plates.len()
            && !is_bare_vector
        {
            let [last, open] = [last, open].map(|plate| self.model.describe(&[plate]));
            let message = format!(
                "`{name}` runs along {last}, but this vector runs along {open}; to read one member of `{name}`, give its index"
            );
            return self.errors.reject(*place, message);
        }
        if subscripts.len() != plates.len() && !is_bare_vector {
            let shape: Option<Vec<_>> = plates.iter().copied().collect();
            let along = shape.filter(|shape| !shape.is_empty());
            let along = along.map(|shape| format!(", for {}", self.model.describe(&shape)));
            let (takes, along) =
                (count(plates.len(), "index", "indices"), along.unwrap_or_default());
            let message =
                format!("`{name}` takes {takes}{along}, but has {} here", subscripts.len());
            return self.errors.reject(*place, message);
        }
        let pairs = subscripts.iter().zip(plates);
        let mut indices =
            all(pairs.map(|(subscript, &plate)| self.index(line, name, subscript, plate)))?;
        indices.extend(line.open.clone().filter(|_| is_bare_vector).map(|(_, index)| index));
        self.check_ragged(line, access, plates, &indices)?;
        Some(indices)
    }

    /// The third pupil is nobody without a school, and may not exist in another.
    fn check_ragged(
        &mut self,
        line: &Line<'a>,
        access: &Access,
        plates: &[Option<PlateId>],
        indices: &[Index],
    ) -> Option<()> {
        for (position, index) in indices.iter().enumerate() {
            let plate = &self.model.plates[plates[position]?];
            let PlateKind::Ragged { within, .. } = &plate.kind else { continue };
            let in_place = plates[..position].iter().copied().eq(within.iter().copied().map(Some));
            let own_group =
                !matches!(index, Index::Loop(_)) || indices[..position] == Index::own(position);
            if !in_place || !own_group {
                let loops = line.loops.iter().take(within.len() + 1);
                let expected: String = loops.map(|(index, _)| format!("[{index}]")).collect();
                let message = format!(
                    "`{}` counts within each member of {}, so its index follows that one's: \
                     `{}{expected}`",
                    plate.name,
                    self.model.describe(within),
                    access.name
                );
                return self.errors.reject(access.place, message);
            }
        }
        Some(())
    }

    fn index(
        &mut self,
        line: &Line<'a>,
        of: &Name,
        subscript: &Expr,
        plate: Option<PlateId>,
    ) -> Option<Index> {
        if let Some(position) = line.choice(subscript) {
            return Some(Index::At(position));
        }
        let (index, offered) = match (&subscript.kind, plate) {
            (ExprKind::Access(Access { name, subscripts, .. }), _) if subscripts.is_empty() => {
                let Some(found) = line.find_loop(name) else {
                    let message =
                        format!("`{name}` is not the index of a loop around this statement");
                    return self.errors.reject(name, message);
                };
                found
            }
            (ExprKind::All, _) => {
                let message = "`[..]` stands for a whole vector, so it goes where one is read, as in `sum`, `dot` \
                     or `MvNormal`; elsewhere, use a loop's index";
                let open = line.open.clone();
                let (plate, index) =
                    open.or_else(|| self.errors.reject(subscript.place, message))?;
                (index, plate)
            }
            (ExprKind::Binder(index, _), _) => {
                let message = format!(
                    "only what a statement defines binds an index; here, write `{of}[{index}]`"
                );
                return self.errors.reject(subscript.place, message);
            }
            (ExprKind::Access(factor), Some(_)) => self.factor(line, factor)?,
            (ExprKind::Number(_) | ExprKind::Label(_), Some(plate)) => {
                (self.literal_index(subscript, plate)?, plate)
            }
            (ExprKind::Access(_) | ExprKind::Number(_) | ExprKind::Label(_), None) => {
                let message = format!(
                    "nothing shows which plate `{of}` runs along; index it by a loop's index \
                     somewhere, or by a factor that also indexes a variable"
                );
                return self.errors.reject(subscript.place, message);
            }
            _ => {
                return self.errors.reject(
                    subscript.place,
                    "an index cannot be computed, because a plate's members are independent and \
                     have no order; use a loop's index, or a data column as in `a[group[i]]`. For a \
                     series, there are `RandomWalk` and `Ar1`",
                );
            }
        };
        let expected = plate?;
        if offered != expected {
            let [expected, offered] =
                [expected, offered].map(|plate| self.model.describe(&[plate]));
            if matches!(subscript.kind, ExprKind::All) {
                let message = format!(
                    "`{of}` runs along {expected} here, but this vector runs along {offered}"
                );
                return self.errors.reject(subscript.place, message);
            }
            let message = format!(
                "`{of}` runs along {expected}, but this is an index of {offered}; to link two \
                 plates, index by a data column, as in `{of}[group[i]]`"
            );
            return self.errors.reject(subscript.place, message);
        }
        Some(index)
    }

    fn factor(&mut self, line: &Line<'a>, factor: &Access) -> Option<(Index, PlateId)> {
        let name = &factor.name;
        if self.declared.definitions.contains_key(name.text.as_str()) {
            let message =
                format!("`{name}` is defined in the model, and only data can be an index");
            return self.errors.reject(name, message);
        }
        let Some(&plate) = self.inferred.factors.get(name.text.as_str()) else {
            return self.errors.reject(name, format!("nothing shows which plate `{name}` indexes"));
        };
        let (column, indices) = self.column(line, factor, ColumnKind::Factor(plate))?;
        Some((Index::Factor(column, indices), plate))
    }

    pub(super) fn literal_index(&mut self, subscript: &Expr, plate: PlateId) -> Option<Index> {
        let name = &self.model.plates[plate].name;
        let PlateKind::Fixed { first, size, ref labels } = self.model.plates[plate].kind else {
            let message = format!(
                "the members of `{name}` come from the data, so the model cannot single one out; \
                 only a fixed plate such as `0..4` takes a literal index"
            );
            return self.errors.reject(subscript.place, message);
        };
        let position = match &subscript.kind {
            ExprKind::Label(label) => labels.iter().position(|known| known == label),
            ExprKind::Number(number) if number.fract() == 0.0 => {
                (*number as usize).checked_sub(first).filter(|&position| position < size)
            }
            _ => None,
        };
        position.map(Index::At).or_else(|| {
            let members = match labels[..] {
                [] => format!("numbered {first} to {}", first + size - 1),
                _ => format!("{labels:?}"),
            };
            let message = format!("`{name}` has no such member; its members are {members}");
            self.errors.reject(subscript.place, message)
        })
    }
}
