//! Checks that the labels along a series are evenly spaced times.

use crate::data::Dataset;
use crate::graph::{Field, Law, PlateId, PlateKind, Role};
use crate::{DataError, DataErrorKind, Label};

pub(crate) fn check_series(dataset: &Dataset) -> Result<(), DataError> {
    let graph = dataset.graph();
    for variable in graph.variables {
        let (Role::Latent(Law::Field { field, .. }), Some(&plate)) =
            (&variable.role, variable.shape.last())
        else {
            continue;
        };
        let (name, along) = (variable.name, graph.plates[plate].name);
        if matches!(field, Field::RandomWalk | Field::Ar1(_))
            && matches!(graph.plates[plate].kind, PlateKind::Labelled)
            && let Some(fault) = uneven_times(dataset, plate)
        {
            let message = format!(
                "`{name}` takes one step from each member of `{along}` to the next, but {fault}. \
                 Number the times, and run `{name}` along a plate such as `1..times`, which also has \
                 the times without data"
            );
            return Err(DataError::new(DataErrorKind::Index, message).in_column(along));
        }
    }
    Ok(())
}

/// Why level order may not be evenly spaced times. Labels may be one number within a common text,
/// or dates that start with the year and have one layout.
fn uneven_times(dataset: &Dataset, plate: PlateId) -> Option<String> {
    let labels: Vec<String> = (0..dataset.rows(&[plate]))
        .map(|member| dataset.label(plate, member).to_string())
        .collect();
    let layout = |label: &str| label.replace(|c: char| c.is_ascii_digit(), "0");
    if is_date(&labels[0]) && labels.iter().all(|label| layout(label) == layout(&labels[0])) {
        return None;
    }
    let number = |label: &String| time(&labels[0], label);
    let Some(times) = labels.iter().map(number).collect::<Option<Vec<_>>>() else {
        let label = labels.iter().find(|label| number(label).is_none())?;
        return Some(format!("the label `{label}` does not show its place in time"));
    };
    let step = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0).min();
    let at = times.windows(2).position(|pair| Some(pair[1] - pair[0]) != step)?;
    Some(format!(
        "`{}` is followed by `{}`, which is not the usual step",
        labels[at],
        labels[at + 1]
    ))
}

/// The number in a label that has the same text as the `first`.
fn time(first: &str, label: &str) -> Option<i128> {
    let text = first.trim_start_matches('-').trim_end_matches(|c: char| c.is_ascii_digit());
    label.strip_prefix(text)?.parse::<i64>().ok().map(i128::from)
}

/// How many of a plate's steps after its first member a label is. Dates do not show that.
pub(crate) fn steps_from_start(dataset: &Dataset, plate: PlateId, label: &Label) -> Option<usize> {
    let first = dataset.label(plate, 0).to_string();
    let since = |label: &Label| Some(time(&first, &label.to_string())? - time(&first, &first)?);
    let step = if dataset.rows(&[plate]) > 1 { since(&dataset.label(plate, 1))? } else { 1 };
    let distance =
        since(label).filter(|distance| step > 0 && distance % step == 0 && !is_date(&first))?;
    usize::try_from(distance / step).ok()
}

fn is_date(label: &str) -> bool {
    label.replace(|c: char| c.is_ascii_digit(), "0").starts_with("0000-")
}
