//! Which slots of a draw are kept in memory. The rest can be drawn again given those.

use std::ops::Range;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::Error;

/// Asking the system how much memory is free takes longer than a small fit.
const SURELY_FREE_BYTES: f64 = 1e8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stored {
    /// Stretches of slots in order, each with its first position among those that are stored.
    stretches: Vec<(Range<usize>, usize)>,
    width: usize,
    is_whole: bool,
}

impl Stored {
    pub fn whole(width: usize) -> Self {
        Self { stretches: vec![(0..width, 0)], width, is_whole: true }
    }

    /// The slots that are marked.
    pub fn of(marks: &[bool]) -> Self {
        let (mut stretches, mut start, mut width) = (Vec::new(), 0, 0);
        for run in marks.chunk_by(|a, b| a == b) {
            if run[0] {
                stretches.push((start..start + run.len(), width));
                width += run.len();
            }
            start += run.len();
        }
        Self { stretches, width, is_whole: width == marks.len() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Where a slot is in a stored draw, if it is there.
    #[inline]
    pub fn position(&self, slot: usize) -> Option<usize> {
        let at = self.stretches.partition_point(|(slots, _)| slots.end <= slot);
        let (slots, first) = self.stretches.get(at)?;
        Some(first + slot.checked_sub(slots.start)?)
    }

    pub fn pack(&self, draw: &[f64], stored: &mut Vec<f64>) {
        self.stretches.iter().for_each(|(slots, _)| stored.extend_from_slice(&draw[slots.clone()]));
    }

    /// Writes a stored draw's values into their slots.
    pub fn unpack(&self, stored: &[f64], draw: &mut [f64]) {
        for (slots, first) in &self.stretches {
            draw[slots.clone()].copy_from_slice(&stored[*first..][..slots.len()]);
        }
    }

    /// A draw of `width` slots, with 0 in those that are not stored.
    pub fn filled(&self, stored: &[f64], width: usize) -> Vec<f64> {
        let mut draw = vec![0.0; width];
        self.unpack(stored, &mut draw);
        draw
    }

    /// Fails unless the memory that is free would hold this many draws.
    pub fn require_room(&self, draws: usize, remedy: &str) -> Result<(), Error> {
        let bytes = 8.0 * self.width as f64 * draws as f64;
        match (bytes > SURELY_FREE_BYTES).then(free_bytes).flatten() {
            Some(free) if bytes > free => Err(Error::Settings(format!(
                "{draws} draws of {} values need {:.1} GB of memory, but {:.1} GB is free; {remedy}",
                self.width,
                bytes / 1e9,
                free / 1e9
            ))),
            _ => Ok(()),
        }
    }
}

/// None if the system does not say.
fn free_bytes() -> Option<f64> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()),
    )
    .ok()?;
    // A container's own count of free memory leaves out the file cache, which can be given back.
    let allowed =
        system.cgroup_limits().map_or(u64::MAX, |own| own.total_memory.saturating_sub(own.rss));
    Some(system.available_memory().min(allowed) as f64).filter(|&free| free > 0.0)
}
