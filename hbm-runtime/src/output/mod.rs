//! Draws in files that other tools read.

mod arrays;
mod draws_csv;
mod replace;
mod stan_csv;
#[cfg(test)]
mod tests;
mod zarr;

pub(crate) use replace::replace_file;
pub use stan_csv::StanCsv;
