//! Finds a table's header and separator, by where the model's names are.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::numbers::looks_numeric;
use crate::data::DataError;
use crate::data::DataErrorKind::Unreadable;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is among this many lines.
const MOST_TITLE_LINES: usize = 50;
pub(super) const LINE_ENDS: [char; 2] = ['\r', '\n'];

pub(super) struct Dialect {
    pub separator: u8,
    /// The byte at which the header starts.
    pub start: usize,
}

pub(super) fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.flexible(true).has_headers(false).delimiter(separator).from_reader(text.as_bytes())
}

/// A name without its case, and with any gap between its words as `_`.
pub(super) fn plain(name: &str) -> String {
    let words = name.split(|letter: char| letter.is_whitespace() || "_-".contains(letter));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}

/// A cell without its padding, nor the quotes that padding hid from the reader.
#[inline]
pub(super) fn trimmed(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let text = cell.trim();
    let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|_| !cell.starts_with('"')).unwrap_or(text)
}

fn first_row(text: &str, separator: u8) -> StringRecord {
    // Making a reader costs as much as reading a thousand cells.
    if !text.contains('"') {
        return text.trim_end_matches(LINE_ENDS).split(char::from(separator)).collect();
    }
    reader(text, separator).into_records().next().and_then(Result::ok).unwrap_or_default()
}

impl Dialect {
    /// The first line and separator that show the most of `names`.
    pub fn of(text: &str, names: &[String], decimal_mark: Option<u8>) -> Result<Self, DataError> {
        let names: Vec<_> = names.iter().map(|name| plain(name)).collect();
        let is_named = |cell: &&str| {
            let cell = plain(trimmed(cell));
            let is_part = |rest: &str| rest.is_empty() || rest.starts_with(['_', '.']);
            names.iter().any(|name| cell.strip_prefix(name).is_some_and(is_part))
        };
        let mut lines = text.split_inclusive(LINE_ENDS).scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line))
        });
        let lines: Vec<_> = lines
            .by_ref()
            .filter(|(_, line)| !line.trim().is_empty())
            .take(MOST_TITLE_LINES)
            .collect();
        let candidates =
            lines.iter().flat_map(|&(start, line)| SEPARATORS.map(|own| (start, line, own)));
        let merit = |&(start, line, separator): &(usize, &str, u8)| {
            let row = first_row(line.strip_prefix("# ").unwrap_or(line), separator);
            // A line that is one cell under this separator may be a title that starts with a name.
            let is_exact = |cell: &&str| row.len() > 1 || names.contains(&plain(trimmed(cell)));
            let named = row.iter().filter(is_named).filter(is_exact).count();
            // Only NumPy's header is a comment.
            (
                named > 0 && !is_comment(line),
                named,
                std::cmp::Reverse(start),
                row.len(),
                Some(separator) != decimal_mark,
            )
        };
        let best = candidates.rev().max_by_key(merit);
        let (start, line, separator) =
            best.ok_or_else(|| DataError::new(Unreadable, "the file is empty"))?;
        let width = first_row(line, separator).len();
        let is_data = |line: &str| {
            let row = first_row(line, separator);
            let filled = || row.iter().map(trimmed).filter(|cell| !cell.is_empty());
            !is_comment(line)
                && row.len() == width
                && filled().count() >= width.min(3)
                && filled().any(looks_numeric)
        };
        match lines.iter().find(|&&(at, line)| at < start && is_data(line)) {
            Some(&(at, _)) => {
                let message = format!(
                    "this looks like data, but the header is on line {}",
                    line_at(text, start)
                );
                Err(DataError::new(Unreadable, message).on_line(line_at(text, at)))
            }
            None => {
                Ok(Self { separator, start: start + if line.starts_with("# ") { 2 } else { 0 } })
            }
        }
    }
}

/// The line, from 1, of the first row at or after a byte. The reader's own count is taken before it
/// skips line ends, so it is often too small.
pub(super) fn line_at(text: &str, start: usize) -> usize {
    let row = text[start..].trim_start_matches(LINE_ENDS);
    1 + line_ends(&text[..text.len() - row.len()])
}

fn line_ends(text: &str) -> usize {
    text.matches(LINE_ENDS).count() - text.matches("\r\n").count()
}

pub(super) fn follows_empty_line(text: &str, start: usize) -> bool {
    let before = text[..start].trim_end_matches(LINE_ENDS).len();
    let after = text.len() - text[start..].trim_start_matches(LINE_ENDS).len();
    line_ends(&text[before..after]) > 1
}

pub(super) fn is_comment(line: &str) -> bool {
    line.strip_prefix('#')
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#', '\r', '\n']))
}
