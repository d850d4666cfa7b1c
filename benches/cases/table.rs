//! A case's CSV file as plain columns, for the hand-written gradients.

use std::path::Path;

use csv::StringRecord;

pub struct Table {
    header: StringRecord,
    rows: Vec<StringRecord>,
}

impl Table {
    pub fn read(path: &Path) -> Result<Self, csv::Error> {
        let mut reader = csv::Reader::from_path(path)?;
        Ok(Self {
            header: reader.headers()?.clone(),
            rows: reader.records().collect::<Result<_, _>>()?,
        })
    }

    fn cells(&self, name: &str) -> impl Iterator<Item = &str> {
        let column =
            self.header.iter().position(|title| title == name).expect("the model read this column");
        self.rows.iter().map(move |row| &row[column])
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.cells(name).map(|cell| cell.parse().expect("the model read this number")).collect()
    }

    /// Each row's level, from 0.
    pub fn codes(&self, name: &str) -> Vec<usize> {
        let keys: Vec<_> = self.cells(name).map(|cell| (cell.parse::<i64>().ok(), cell)).collect();
        let mut levels = keys.clone();
        levels.sort_unstable();
        levels.dedup();
        keys.iter().map(|key| levels.partition_point(|level| level < key)).collect()
    }

    /// The value of `name` for each level of `factor`.
    pub fn by_level(&self, factor: &str, name: &str) -> Vec<f64> {
        let mut pairs: Vec<_> = self.codes(factor).into_iter().zip(self.numbers(name)).collect();
        pairs.sort_by_key(|&(code, _)| code);
        pairs.dedup_by_key(|&mut (code, _)| code);
        pairs.into_iter().map(|(_, value)| value).collect()
    }
}
