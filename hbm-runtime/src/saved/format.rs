//! The bytes of a saved fit, which `docs/files.md` describes. Every version must stay readable.

use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::fit::Transition;
use crate::{Plan, Settings, Verdict};

const SIGNATURE: &str = "hbm fit ";
const VERSION: &str = "1";
/// The numbers before each draw's values.
pub(super) const STATISTICS: usize = 8;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub generator: String,
    /// Its tokens, without comments.
    pub model: String,
    /// For other programs, which can tell by it that two fits are of the same data.
    pub data_fingerprint: String,
    pub log_densities: Vec<Option<f64>>,
    /// Each name in a draw, with its number of values.
    pub variables: Vec<(String, usize)>,
    /// The stretches of those values that are left out of each draw, and are drawn again from the seed.
    #[serde(default)]
    pub redrawn: Vec<Range<usize>>,
    pub chains: usize,
    pub draws: usize,
    pub settings: Settings,
    pub verdict: Verdict,
    pub plan: Plan,
    pub weight_tail: Option<f64>,
    pub elapsed: Duration,
    pub is_complete: bool,
}

/// It has at least one draw, and as many numbers as its header says.
pub(super) struct Contents<'a> {
    pub header: Header,
    pub data: Map<String, Value>,
    pub numbers: &'a [[u8; 8]],
}

pub(super) fn fingerprint(data: &str) -> String {
    format!("{:016x}", xxh3_64(data.as_bytes()))
}

pub(super) fn statistics(own: &Transition) -> [f64; STATISTICS] {
    let (depth, evaluations) = (own.depth.into(), own.evaluations.into());
    [
        own.log_density,
        own.acceptance,
        own.step_size,
        depth,
        evaluations,
        own.divergent.into(),
        own.saturated.into(),
        own.energy,
    ]
}

pub(super) fn transition(statistics: [f64; STATISTICS]) -> Transition {
    let [log_density, acceptance, step_size, depth, evaluations, divergent, saturated, energy] =
        statistics;
    let (depth, evaluations, divergent, saturated) =
        (depth as u32, evaluations as u32, divergent != 0.0, saturated != 0.0);
    Transition {
        log_density,
        acceptance,
        step_size,
        depth,
        evaluations,
        divergent,
        saturated,
        energy,
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    header: &Header,
    data: &str,
    mut numbers: impl Iterator<Item = f64>,
) -> io::Result<()> {
    let mut bytes =
        format!("{SIGNATURE}{VERSION}\n{}\n{data}\n", serde_json::to_string(header)?).into_bytes();
    let mut checksum = Xxh3::new();
    while !bytes.is_empty() {
        checksum.update(&bytes);
        out.write_all(&bytes)?;
        bytes.clear();
        numbers
            .by_ref()
            .take(BUFFER_BYTES / 8)
            .for_each(|number| bytes.extend(number.to_le_bytes()));
    }
    out.write_all(&checksum.digest().to_le_bytes())
}

pub(super) fn read(bytes: &[u8]) -> Result<Contents<'_>, String> {
    let damaged = || "it is cut short or damaged, as its checksum is wrong".to_owned();
    let rest = bytes
        .strip_prefix(SIGNATURE.as_bytes())
        .ok_or("it is not a saved fit, or its start is damaged")?;
    let version = String::from_utf8_lossy(
        &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()],
    );
    if !version.is_empty() && version != VERSION {
        return Err(format!(
            "its format is version {version}, but this hbm-runtime reads only version {VERSION}"
        ));
    }
    let (checked, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let parts: Vec<_> = checked.splitn(4, |&byte| byte == b'\n').collect();
    let (&[_, header, data, numbers], true) =
        (&parts[..], xxh3_64(checked).to_le_bytes() == *checksum)
    else {
        return Err(damaged());
    };
    let invalid = |error| format!("it is not a valid saved fit: {error}");
    let header: Header = serde_json::from_slice(header).map_err(invalid)?;
    let values = header.variables.iter().fold(0_usize, |width, own| width.saturating_add(own.1));
    let ends = header.redrawn.iter().flat_map(|own| [own.start, own.end]).chain([values]);
    if !ends.is_sorted() {
        return Err(
            "it is not a valid saved fit: it leaves out values that it does not have".to_owned()
        );
    }
    let width = header
        .redrawn
        .iter()
        .fold(values, |width, own| width - own.len())
        .saturating_add(STATISTICS);
    let length = [header.chains, header.draws, width].into_iter().fold(8, usize::saturating_mul);
    if length == 0 || length != numbers.len() {
        return Err("it is not a valid saved fit: it has not as many draws as it says".to_owned());
    }
    Ok(Contents {
        header,
        data: serde_json::from_slice(data).map_err(invalid)?,
        numbers: numbers.as_chunks().0,
    })
}
