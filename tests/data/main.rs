//! Binding and reading data, through real models.

/// Reads a file with this text as the `Data` of the model in a module.
macro_rules! read {
    ($model:ident, $text:expr) => {
        $model::Data::read_csv(crate::file($text))
    };
}

mod binding;
mod dialects;
mod inputs;
mod limits;
mod reading;
mod wide;

use hbm_runtime::{DataError, DataErrorKind, Error};

fn file(text: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix("-table.csv").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// Asserts that `result` is this kind of fault at this column and row, and says these things.
#[track_caller]
fn assert_fault<T>(
    result: Result<T, Error>,
    kind: DataErrorKind,
    place: (Option<&str>, Option<usize>),
    phrases: &[&str],
) -> DataError {
    let Err(Error::Data(error)) = result else { panic!("the data was not rejected") };
    assert_eq!((error.kind(), (error.column(), error.row())), (kind, place), "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "no {phrase:?} in: {error}");
    }
    error
}

fn at(column: &str, row: usize) -> (Option<&str>, Option<usize>) {
    (Some(column), Some(row))
}

fn within(column: &str) -> (Option<&str>, Option<usize>) {
    (Some(column), None)
}

mod schools {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 5);
        for j in school { theta[j] ~ Normal(mu, 1); y[j] ~ Normal(theta[j], sigma[j]); }
    }
}

mod counties {
    hbm_runtime::hierarchical! {
        slope ~ Normal(0, 1);
        for j in county { a[j] ~ Normal(slope * uranium[j], 1); }
        for i in 1..homes { y[i] ~ Normal(a[county[i]], noise); }
    }
}

mod numbered {
    hbm_runtime::hierarchical! {
        for j in 1..m { a[j] ~ Normal(u[j], 1); }
        for i in 1..n { y[i] ~ Poisson(exp(a[g[i]])); }
    }
}

mod ragged {
    hbm_runtime::hierarchical! {
        for j in shop {
            a[j] ~ Normal(size[j], 1);
            for i in 1..n[j] { y[j][i] ~ Normal(a[j] + x[j][i] / n[j], 1); }
        }
    }
}

mod nested {
    hbm_runtime::hierarchical! {
        for j in 1..m {
            a[j] ~ Normal(0, 1);
            for i in 1..n[j] { y[j][i] ~ Normal(a[j], sd[j][i]); }
        }
    }
}

mod crossed {
    hbm_runtime::hierarchical! {
        mu ~ Normal(0, 1);
        for r in region { for t in month { y[r][t] ~ Normal(mu, 1); } }
    }
}

mod arms {
    hbm_runtime::hierarchical! {
        plate arm = ["control", "treated"];
        for k in arm { p[k] ~ Beta(1, 1); y[k] ~ Binomial(10, p[k]); }
    }
}
