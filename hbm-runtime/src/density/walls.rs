//! Ends that the data give to parameters. After `y ~ Uniform(0, top)`, `top` is above every y, and
//! a sampler that measures it from there never meets that wall.

use super::{Density, Hyper, Transform};

impl Density {
    /// Narrows each variable of η that is itself an end of some observations' support.
    pub fn narrow_to_data(&mut self) {
        let Self { hyper, terms, narrowed, .. } = self;
        for term in terms.iter().filter(|term| !term.family.discrete) {
            let Some(y) = term.operands.last().filter(|y| y.is_known()) else { continue };
            // A lower end of y has y as its own upper end, and the reverse.
            for (limit, is_lower) in term.family.support.limits().into_iter().zip([false, true]) {
                for end in limit.arguments().filter_map(|k| term.operands[k].bare()) {
                    let owner = |own: &&mut Hyper| {
                        end.slot(0).is_some_and(|slot| own.slots.contains(&slot))
                    };
                    if let Some(Hyper {
                        variable,
                        slots,
                        transform: Transform::Interval(map),
                        ..
                    }) = hyper.iter_mut().find(owner)
                    {
                        let (open, tighter): (_, fn(f64, f64) -> f64) = if is_lower {
                            (f64::NEG_INFINITY, f64::max)
                        } else {
                            (f64::INFINITY, f64::min)
                        };
                        let mut bounds = vec![open; slots.len()];
                        for row in 0..term.rows {
                            let Some(slot) = end.slot(row) else { continue };
                            let bound = &mut bounds[slot - slots.start];
                            *bound = tighter(*bound, y.inputs[0].at(row, &[]));
                        }
                        map.add_ends(is_lower, bounds);
                        narrowed.push(*variable);
                    }
                }
            }
        }
    }
}
