//! Numbers as people write them. A table has one decimal mark, which its cells must show.

use crate::data::MAX_COUNT;

/// What separates thousands wherever it is used.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
const MISSING: [&str; 8] = ["NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "."];

/// Reads one table's numbers.
pub(super) struct Numbers {
    /// The decimal mark, once that is certain.
    pub mark: Option<u8>,
    /// The mark that is assumed until then.
    pub guess: u8,
    /// Whether a number was read that the other mark would change, as `1,234` is.
    pub guessed: bool,
}

pub(super) fn is_missing(text: &str) -> bool {
    text.is_empty() || MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

pub(super) fn looks_numeric(text: &str) -> bool {
    [b'.', b','].into_iter().any(|mark| with_mark(text, mark).is_some())
}

/// The number in an upper limit such as `<5` or `≤ 0.1`, and whether it is itself ruled out.
pub(super) fn limit(text: &str) -> Option<(&str, bool)> {
    let signs = [("<=", false), ("≤", false), ("<", true)];
    let found = signs
        .into_iter()
        .find_map(|(sign, is_strict)| Some((text.strip_prefix(sign)?.trim_start(), is_strict)));
    found.filter(|(digits, _)| looks_numeric(digits))
}

/// The value of `text` if `mark` is the decimal one, and the other may separate thousands.
fn with_mark(text: &str, mark: u8) -> Option<f64> {
    let (mark, other) = if mark == b'.' { ('.', ',') } else { (',', '.') };
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let is_gap = |letter| letter == other || GAPS.contains(&letter);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = |(first, rest): (&str, &str)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && is_digits(first)
            && rest.split(is_gap).all(|group| group.len() == 3 && is_digits(group))
    };
    (digits.starts_with(|letter: char| letter.is_ascii_digit() || letter == mark)
        && whole.split_once(is_gap).is_none_or(is_grouped))
    .then_some(())?;
    let point = (whole.len() < digits.len()).then_some('.');
    let plain: String = whole
        .chars()
        .filter(|&letter| !is_gap(letter))
        .chain(point)
        .chain(fraction.chars())
        .collect();
    plain.parse().ok().map(|value: f64| sign * value)
}

/// The value of a short run of digits, with a sign and one `mark` at most, and whether it has the mark.
/// It is exact, as both the digits and the power of ten are.
#[inline]
fn short(text: &str, mark: u8) -> Option<(f64, bool)> {
    const TENS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let is_negative = text.starts_with('-');
    let bytes = &text.as_bytes()[usize::from(is_negative)..];
    (1..TENS.len()).contains(&bytes.len()).then_some(())?;
    let (mut digits, mut places) = (0, None);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ ..10 => digits = 10 * digits + i64::from(digit),
            _ if byte == mark && places.is_none() && bytes.len() > 1 => {
                places = Some(bytes.len() - 1 - at)
            }
            _ => return None,
        }
    }
    let value = digits as f64 / TENS[places.unwrap_or(0)];
    Some((value.copysign(if is_negative { -1.0 } else { 1.0 }), places.is_some()))
}

impl Numbers {
    /// The value of a cell that is a plain number under a mark that is certain, or needs none.
    #[inline]
    pub fn plain(&self, text: &str) -> Option<f64> {
        match short(text, self.mark.unwrap_or(self.guess)) {
            Some((value, has_mark)) => (!has_mark || self.mark.is_some()).then_some(value),
            None if self.mark == Some(b'.') => {
                text.parse().ok().filter(|x: &f64| x.abs() < MAX_COUNT as f64)
            }
            None => None,
        }
    }

    pub fn real(&mut self, text: &str) -> Result<f64, String> {
        let truths = [("true", 1.0), ("false", 0.0), ("yes", 1.0), ("no", 0.0)];
        if let Some((_, value)) = truths.iter().find(|(word, _)| text.eq_ignore_ascii_case(word)) {
            return Ok(*value);
        }
        let mark = self.mark.unwrap_or(self.guess);
        let other = if mark == b'.' { b',' } else { b'.' };
        let value = match (with_mark(text, mark), with_mark(text, other)) {
            (Some(value), Some(otherwise)) => {
                self.guessed |= self.mark.is_none() && value != otherwise;
                value
            }
            (Some(value), None) => {
                self.mark = Some(mark);
                value
            }
            (None, Some(value)) if self.mark.is_none() => {
                self.mark = Some(other);
                value
            }
            (None, Some(_)) => {
                let (mark, other) = (char::from(mark), char::from(other));
                return Err(format!(
                    "`{text}` needs the decimal mark `{other}`, but this table's is `{mark}`"
                ));
            }
            (None, None) if text.parse::<f64>().is_ok() => f64::NAN,
            (None, None)
                if text.strip_suffix('%').is_some_and(|rest| looks_numeric(rest.trim())) =>
            {
                return Err(format!(
                    "`{text}` is a percentage; save it as the number that the model should get"
                ));
            }
            (None, None) if limit(text).is_some() => {
                return Err(format!(
                    "`{text}` is a limit, not a number; give the model `.left_censored(flag[i])`, and read the file with `Input::below`"
                ));
            }
            (None, None) => {
                return Err(format!("`{text}` is not a number, such as 1234.5 or 1.2e3"));
            }
        };
        if value.is_finite() { Ok(value) } else { Err(format!("`{text}` is not a finite number")) }
    }

    pub fn whole(&mut self, text: &str, what: &str) -> Result<u64, String> {
        if let Ok(count @ ..=MAX_COUNT) = text.parse() {
            return Ok(count);
        }
        whole(self.real(text)?, text, what)
    }
}

/// `value`, which is spelt `text`, if it is a whole number that is held exactly.
pub(super) fn whole(value: f64, text: &str, what: &str) -> Result<u64, String> {
    match value {
        // 2^53 itself is also what 2^53 + 1 rounds to.
        _ if value >= MAX_COUNT as f64 => {
            Err(format!("`{text}` is too large: {what} must be at most 2^53"))
        }
        _ if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(format!("`{text}` is not {what}: it must be a whole number, 0 or more")),
    }
}
