//! One table of all draws, as R's posterior package reads it.

use std::io::{self, Write};
use std::path::Path;

use super::replace_file;
use crate::{Error, Fit};

impl Fit {
    /// Writes one row for each draw, with the columns `.chain`, `.iteration` and `.draw`, and then
    /// one for each element, as in `theta[A]` and `b[c01,1]`.
    pub fn write_draws_csv(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), |out| self.write_draws(out))
    }

    fn write_draws(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut names, mut slots) =
            ([".chain", ".iteration", ".draw"].map(String::from).to_vec(), Vec::new());
        for variable in self.dataset.reported() {
            for element in &variable.elements {
                let labels = self.dataset.row_labels(variable.shape, element.row);
                let subscripts: Vec<_> = labels.iter().map(|label| label.text()).collect();
                let brackets = if labels.is_empty() {
                    String::new()
                } else {
                    format!("[{}]", subscripts.join(","))
                };
                names.push(format!("{}{brackets}", variable.name));
                slots.push(element.slot);
            }
        }
        let mut header = csv::Writer::from_writer(&mut *out);
        header.write_record(names)?;
        header.flush()?;
        drop(header);
        let (length, mut line) = (self.chain_length(), Vec::new());
        (0..self.draw_count()).try_for_each(|draw| {
            write!(line, "{},{},{}", draw / length + 1, draw % length + 1, draw + 1)?;
            finish_line(&mut line, &self.draw(draw), &slots, out)
        })
    }
}

/// Adds the values in `slots` to `line`, each exactly, and moves the line to `out`.
pub(super) fn finish_line(
    line: &mut Vec<u8>,
    values: &[f64],
    slots: &[usize],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut digits = zmij::Buffer::new();
    for &slot in slots {
        line.push(b',');
        line.extend_from_slice(digits.format(values[slot]).as_bytes());
    }
    line.push(b'\n');
    out.write_all(line).map(|()| line.clear())
}
