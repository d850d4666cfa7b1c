//! Checks that the labels along a series are evenly spaced times.

use jiff::civil::{Date, DateTime, ISOWeekDate, Weekday};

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

/// Why level order may not be evenly spaced times.
fn uneven_times(dataset: &Dataset, plate: PlateId) -> Option<String> {
    let labels = labels(dataset, plate);
    let times = match times(&labels) {
        Ok(times) => times,
        Err(label) => return Some(format!("the label `{label}` does not show its place in time")),
    };
    let step = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0).min();
    let at = times.windows(2).position(|pair| Some(pair[1] - pair[0]) != step)?;
    Some(format!(
        "`{}` is followed by `{}`, which is not the usual step",
        labels[at],
        labels[at + 1]
    ))
}

/// How many of a plate's steps after its first member a label is.
pub(crate) fn steps_from_start(dataset: &Dataset, plate: PlateId, label: &Label) -> Option<usize> {
    let mut labels = labels(dataset, plate);
    labels.push(label.to_string());
    let times = times(&labels).ok()?;
    let (step, distance) =
        (if times.len() > 2 { times[1] - times[0] } else { 1 }, times[times.len() - 1] - times[0]);
    let is_even = times[..times.len() - 1].windows(2).all(|pair| pair[1] - pair[0] == step);
    (is_even && step > 0 && distance % step == 0).then(|| usize::try_from(distance / step).ok())?
}

fn labels(dataset: &Dataset, plate: PlateId) -> Vec<String> {
    (0..dataset.rows(&[plate])).map(|member| dataset.label(plate, member).to_string()).collect()
}

/// Reads a label as a whole number of some unit of time.
type Unit<'a> = &'a dyn Fn(&str) -> Option<i64>;

/// The labels in the coarsest unit that suits them all, or one that the first one's unit does not suit.
fn times(labels: &[String]) -> Result<Vec<i128>, &str> {
    let first = &labels[0];
    let stem =
        first.trim_start_matches('-').trim_end_matches(|letter: char| letter.is_ascii_digit());
    let day = |label: &str| label.parse::<Date>().ok().filter(|_| label.len() == 10);
    let month = |date: Date| 12 * i64::from(date.year()) + i64::from(date.month());
    let period = |label: &str, mark: &str, count: i64| {
        let (year, part) = label.split_once(mark)?;
        let part =
            part.parse().ok().filter(|part| year.len() == 4 && (1..=count).contains(part))?;
        Some(count * i64::from(year.parse::<i16>().ok()?) + part)
    };
    let units: [Unit; 7] = [
        &|label| day(label).filter(|date| Some(date.day()) == day(first).map(Date::day)).map(month),
        &|label| day(label).filter(|date| *date == date.last_of_month()).map(month),
        &|label| period(label, "-", 12),
        &|label| period(label, "-Q", 4).or_else(|| period(label, "Q", 4)),
        &|label| {
            let (year, week) = label.split_once("-W")?;
            let monday = ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, Weekday::Monday)
                .ok()?
                .date();
            Some(monday.duration_since(Date::constant(2001, 1, 1)).as_hours() / (7 * 24))
        },
        &|label| {
            Some(
                label
                    .parse::<DateTime>()
                    .ok()
                    .filter(|_| label.contains('-'))?
                    .duration_since(DateTime::default())
                    .as_secs(),
            )
        },
        &|label| label.strip_prefix(stem)?.parse().ok(),
    ];
    let in_unit = |unit: &Unit| labels.iter().map(|label| unit(label).map(i128::from)).collect();
    units.iter().find_map(in_unit).ok_or_else(|| {
        let is_foreign =
            |label: &&String| units.iter().all(|unit| unit(first).and(unit(label)).is_none());
        labels.iter().find(is_foreign).unwrap_or(first).as_str()
    })
}
