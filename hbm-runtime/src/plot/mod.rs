//! Plots of a fit, as SVG.

mod canvas;
mod chains;
mod density;
mod groups;
mod pairs;
mod predictive;
mod quantity;
mod scale;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

pub(crate) use canvas::escaped;
pub(crate) use quantity::Quantity;

use crate::Error;
use crate::output::replace_file;

/// An SVG image. It prints as its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Plot(String);

impl Plot {
    /// Writes it to a file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), |out| out.write_all(self.0.as_bytes()))
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
