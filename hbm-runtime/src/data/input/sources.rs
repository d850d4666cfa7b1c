//! Which of a table's columns give a field: its own, the parts of a key, or a design matrix's.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::cells::Gaps;
use super::sheet::{Sheet, Source};
use crate::data::DataErrorKind::Header;
use crate::data::schema::fields;
use crate::data::table::{Element, Values};
use crate::data::{DataError, Label};
use crate::graph::{Column, ColumnId, ColumnKind, Graph, PlateKind};

/// The columns that give one value in each row: one, or the parts of a keyed plate's label.
pub(super) struct Sources(Vec<Source>);

impl Sources {
    pub fn want(
        graph: &Graph,
        name: &str,
        kind: ColumnKind,
        gaps: Gaps,
        sheet: &mut Sheet,
    ) -> Result<Self, DataError> {
        let key = match kind {
            ColumnKind::Factor(plate) if graph.plates[plate].name == name => {
                graph.plates[plate].key
            }
            _ => &[],
        };
        let names = if key.is_empty() { &[name] } else { key };
        names.iter().map(|name| sheet.want(name, kind, gaps)).collect::<Result<_, _>>().map(Self)
    }

    /// For a response that is to be predicted.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    pub fn only(&self) -> Option<Source> {
        self.0.first().copied().filter(|_| self.0.len() == 1)
    }

    pub fn name<'a>(&self, sheet: &'a Sheet) -> Option<&'a str> {
        Some(sheet.name(*self.0.first()?))
    }

    /// A label is missing if any of its parts is.
    pub fn values<'a>(&self, sheet: &'a Sheet) -> Cow<'a, Values> {
        let parts: Vec<_> = self.0.iter().map(|&source| sheet.values(source)).collect();
        match parts[..] {
            [] => return Cow::Owned(Values::Rows(vec![(); sheet.rows()])),
            [only] => return Cow::Borrowed(only),
            _ => {}
        }
        let (mut seen, mut key) = (FxHashMap::<Vec<&Label>, Label>::default(), Vec::new());
        let joined = (0..sheet.rows()).map(|row| {
            key.clear();
            key.extend(parts.iter().map(|part| &labels(part)[row]));
            let known = seen.get(&key).cloned();
            let label = known.unwrap_or_else(|| {
                seen.entry(key.clone()).or_insert(Label::joined(key.iter().copied())).clone()
            });
            (!parts.iter().any(|part| part.is_missing(row))).then_some(label)
        });
        Cow::Owned(match parts[0] {
            Values::Optional(..) => Element::wrap(joined.collect()),
            _ => Values::Label(joined.flatten().collect()),
        })
    }
}

pub(super) fn labels(values: &Values) -> &[Label] {
    match values.filled() {
        Values::Label(labels) => labels,
        _ => unreachable!("a labelled plate's column is read as labels"),
    }
}

/// The table's column for each member of a field's last plate, if it is laid out so: `x_age` and
/// `x_income`, `x.1` and `x.2`, or just `age` and `income`.
pub(super) fn spread_over(
    graph: &Graph,
    column: ColumnId,
    sheet: &Sheet,
) -> Result<Option<Vec<String>>, DataError> {
    let spec = &graph.columns[column];
    let Some(names) = wide_names(graph, spec, sheet) else { return Ok(None) };
    if let Some(beyond) = beyond(&names).into_iter().find(|name| sheet.has(name)) {
        let (first, last) = (&names[0], &names[names.len() - 1]);
        let message =
            format!("the model reads only `{first}` to `{last}`, so this column would be ignored");
        return Err(DataError::new(Header, message).in_column(&beyond));
    }
    let mut earlier = graph.columns[fields(graph)].iter().take(column);
    let Some(rival) =
        earlier.find(|other| wide_names(graph, other, sheet).as_ref() == Some(&names))
    else {
        return Ok(Some(names));
    };
    let (name, rival, first) = (spec.name, rival.name, &names[0]);
    let message = format!(
        "both it and `{rival}` would be read from the column `{first}`; name each one's columns \
         after it, as in `{name}_{first}`"
    );
    Err(DataError::new(Header, message).in_column(name))
}

/// The names just before and after some numbered ones.
fn beyond(names: &[String]) -> Vec<String> {
    let step = |name: &String, by: i64| {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = name[stem.len()..].parse::<i64>().ok()?.checked_add(by)?;
        Some(format!("{stem}{number}"))
            .filter(|name| stem.ends_with(['_', '.']) && number >= 0 && !names.contains(name))
    };
    [step(&names[0], -1), step(&names[names.len() - 1], 1)].into_iter().flatten().collect()
}

fn wide_names(graph: &Graph, spec: &Column, sheet: &Sheet) -> Option<Vec<String>> {
    let PlateKind::Fixed { first, size, labels } = graph.plates[*spec.shape.last()?].kind else {
        return None;
    };
    if sheet.has(spec.name)
        && !(labels.contains(&spec.name) && labels.iter().all(|label| sheet.has(label)))
    {
        return None;
    }
    let member =
        |k: usize| labels.get(k).map_or_else(|| (first + k).to_string(), |&label| label.to_owned());
    let prefixed: Vec<_> = (0..size).map(|k| format!("{}_{}", spec.name, member(k))).collect();
    let bare: Vec<_> = labels.iter().map(|&label| label.to_owned()).collect();
    let by_position = (1..=size).map(|k| format!("{}.{k}", spec.name)).collect();
    [prefixed, by_position, bare].into_iter().find(|names| names.iter().any(|name| sheet.has(name)))
}
