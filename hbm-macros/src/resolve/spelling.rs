//! When one name is probably a misspelling of another.

use strsim::osa_distance;

/// Whether an undefined name is one slip from a defined one. Short names and digits differ on purpose.
pub fn is_slip(name: &str, defined: &str) -> bool {
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    name.chars().filter(|letter| letter.is_alphabetic()).count() >= 3
        && digits(name) == digits(defined)
        && osa_distance(name, defined) == 1
}

/// Whether `name` is a distribution's name in another casing, or with one slip.
pub fn is_near_miss(name: &str, distribution: &str) -> bool {
    let [name, distribution] = [name, distribution].map(|n| n.to_lowercase().replace('_', ""));
    name == distribution || is_slip(&name, &distribution)
}

/// The nearest of `known`, if it has enough in common with `name`.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |known: &&str| osa_distance(&name.to_lowercase(), &known.to_lowercase());
    let length = name.chars().count();
    let is_near = |known: &&str| distance(known) <= length.div_ceil(2) && distance(known) < length;
    known.min_by_key(distance).filter(is_near)
}
