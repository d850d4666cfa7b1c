//! How much each group's estimate rests on the others (Gelman and Pardoe 2006).

use crate::density::Operand;
use crate::distributions::{Beta, Gamma, LogNormal, Normal};
use crate::graph::{Law, Role};
use crate::{Error, Fit};

/// Takes a value and its prior's two arguments. Gives its distance from the prior's mean, and the prior's variance.
type Moments = fn(f64, f64, f64) -> (f64, f64);

fn moments(role: &Role) -> Option<Moments> {
    let normal: Moments = |x, mean, sd| (x - mean, sd * sd);
    let family = match role {
        Role::Latent(Law::MvNormal { .. }) => return Some(normal),
        Role::Latent(Law::Scalar(law)) => law.family,
        _ => return None,
    };
    match family {
        _ if family.is::<Normal>() => Some(normal),
        _ if family.is::<LogNormal>() => Some(|x, mean, sd| (x.ln() - mean, sd * sd)),
        _ if family.is::<Gamma>() => {
            Some(|x, shape, rate| (x - shape / rate, shape / (rate * rate)))
        }
        _ if family.is::<Beta>() => {
            Some(|x, a, b| (x - a / (a + b), a / (a + b) * b / (a + b) / (a + b + 1.0)))
        }
        _ => None,
    }
}

impl Fit {
    /// The pooling factor of each element of a variable, with its name: the posterior variance of its
    /// distance from its prior's mean, over its prior's variance. It is near 0 for a group that its own
    /// data decide, and near 1 for one that is fully pooled.
    ///
    /// The prior must be a `Normal`, `MvNormal`, `LogNormal`, `Beta` or `Gamma`.
    pub fn pooling(&self, name: &str) -> Result<Vec<(String, f64)>, Error> {
        let (dataset, mut factors) = (&*self.dataset, Vec::new());
        let refusal = || {
            Error::Mismatch(format!(
                "`{name}` is not a parameter with a Normal, MvNormal, LogNormal, Beta or Gamma prior"
            ))
        };
        for (id, variable) in
            dataset.graph().variables.iter().enumerate().filter(|(_, own)| own.name == name)
        {
            let (moments, slots) =
                (moments(&variable.role).ok_or_else(refusal)?, dataset.slots(id));
            let operands: Vec<_> = variable
                .formulas()
                .into_iter()
                .map(|own| Operand::bind(dataset, variable.shape, own))
                .collect();
            // For each row: the distances' mean and their sum of squares about it, and the mean variance.
            let mut sums = vec![[0.0; 3]; slots.len()];
            for (draw, count) in
                (0..self.draw_count()).map(|draw| (self.draw(draw), draw as f64 + 1.0))
            {
                let [first, second] = [0, 1].map(|k| operands[k].to_vec(slots.len(), &draw));
                for (row, [mean, squares, variance]) in sums.iter_mut().enumerate() {
                    let (distance, own) = moments(draw[slots.start + row], first[row], second[row]);
                    *squares += (distance - *mean).powi(2) * (count - 1.0) / count;
                    *mean += (distance - *mean) / count;
                    *variance += own;
                }
            }
            let factor = |(row, [_, squares, variance]): (usize, [f64; 3])| {
                (
                    dataset.unsplit(variable.shape, row).1,
                    (dataset.element_name(id, row), squares / variance),
                )
            };
            factors.extend(sums.into_iter().enumerate().map(factor));
        }
        factors.sort_by_key(|&(row, _)| row);
        (!factors.is_empty())
            .then(|| factors.into_iter().map(|(_, factor)| factor).collect())
            .ok_or_else(refusal)
    }
}
