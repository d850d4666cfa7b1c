//! The name of a member of a plate.

use std::borrow::Cow;
use std::fmt;

use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;

/// The name of a member of a plate: text or an integer. It is cheap to clone.
///
/// Two labels are equal if they are spelt alike, so `7` and `"7"` are one label and `"007"` another.
/// An accented letter is the same whether Unicode composes it or not.
///
/// A tuple names a member of a plate that is keyed by several columns. It is spelt as a line of a
/// CSV file: `("US", 7)` is `US,7`, and a part that has a comma or a quote is quoted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label(Spelling);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Spelling {
    /// Exactly the text that this integer prints as.
    Integer(i64),
    /// Short text is held in place, so a long column of labels is one allocation.
    Text(SmolStr),
}

impl Label {
    /// The distinct labels in order of appearance, and each label's place among them.
    pub(crate) fn distinct(labels: &[Self]) -> (Vec<Self>, Vec<usize>) {
        let (mut places, mut distinct) = (rustc_hash::FxHashMap::default(), Vec::new());
        let place = |label| {
            *places.entry(label).or_insert_with(|| {
                distinct.push(Self::clone(label));
                distinct.len() - 1
            })
        };
        let places = labels.iter().map(place).collect();
        (distinct, places)
    }

    /// The label as it is spelt.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match &self.0 {
            Spelling::Integer(value) => value.to_string().into(),
            Spelling::Text(text) => Cow::Borrowed(text),
        }
    }

    /// If it is an integer, a key that sorts by value, and then by spelling.
    pub(super) fn numeric_key(&self) -> Option<(i128, &str)> {
        match &self.0 {
            Spelling::Integer(value) => Some((i128::from(*value), "")),
            Spelling::Text(text) => Some((text.parse().ok()?, text.as_str())),
        }
    }

    /// Its value, if it is an integer in the usual spelling.
    pub(super) fn number(&self) -> Option<usize> {
        match self.0 {
            Spelling::Integer(value) => value.try_into().ok(),
            Spelling::Text(_) => None,
        }
    }

    /// Its value, if it is any integer in the usual spelling.
    pub(crate) fn integer(&self) -> Option<i64> {
        if let Spelling::Integer(value) = self.0 { Some(value) } else { None }
    }

    /// The label with these parts.
    pub(crate) fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let quoted = |part: &'a Self| match part.text() {
            text if text.contains([',', '"']) => {
                format!("\"{}\"", text.replace('"', "\"\"")).into()
            }
            text => text,
        };
        parts.into_iter().map(quoted).collect::<Vec<Cow<str>>>().join(",").into()
    }

    /// The parts that it was [joined](Self::joined) from, unless its quotes are not as that puts them.
    pub(super) fn parts(&self) -> Option<Vec<Self>> {
        let (text, mut in_quotes) = (self.text(), false);
        let is_separator = |letter| {
            in_quotes ^= letter == '"';
            letter == ',' && !in_quotes
        };
        let unquoted = |part: &str| match part.strip_prefix('"').and_then(|p| p.strip_suffix('"')) {
            Some(inner) => inner.replace("\"\"", "\"").into(),
            None => part.into(),
        };
        let parts: Vec<Self> = text.split(is_separator).map(unquoted).collect();
        (!text.contains('"') || Self::joined(&parts) == *self).then_some(parts)
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(&self.0, Spelling::Text(text) if text.trim().is_empty())
    }
}

impl From<&str> for Label {
    #[inline]
    fn from(text: &str) -> Self {
        if text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.is_ascii() {
            return Self(Spelling::Text(text.into()));
        }
        let digits = text.strip_prefix('-').unwrap_or(text);
        let usual = text == "0" || !digits.starts_with(['0', '+']);
        match text.parse() {
            Ok(value) if usual => Self(Spelling::Integer(value)),
            _ if text.is_ascii() => Self(Spelling::Text(text.into())),
            _ => Self(Spelling::Text(text.nfc().collect())),
        }
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Label {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Label> for Label {
    fn from(label: &Label) -> Self {
        label.clone()
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Label {
            fn from(value: $integer) -> Self {
                match i64::try_from(value as i128) {
                    Ok(value) => Self(Spelling::Integer(value)),
                    Err(_) => value.to_string().into(),
                }
            }
        }
    )*};
}
from_integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! from_tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        impl<$($part: Into<Label>),*> From<($($part,)*)> for Label {
            fn from(parts: ($($part,)*)) -> Self {
                Self::joined(&[$(parts.$at.into()),*])
            }
        }
    )*};
}
from_tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}

impl PartialEq<str> for Label {
    fn eq(&self, other: &str) -> bool {
        let other = Self::from(other);
        *self == other
    }
}

impl PartialEq<&str> for Label {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text(), f)
    }
}
