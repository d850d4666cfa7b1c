//! Draws in files that other tools read.

mod replace;
mod stan_csv;
#[cfg(test)]
mod tests;

pub use stan_csv::StanCsv;
