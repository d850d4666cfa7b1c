//! The parameters that are plainly the sd of some of the block's variables.

use std::ops::Range;

use super::Block;
use super::membership::{Kind, Member};
use crate::density::Input;

/// The slots whose innovations are independent Normals of one sd.
#[derive(Clone, Debug)]
pub(crate) struct Spread {
    pub effects: Vec<Range<usize>>,
}

impl Block {
    /// The spread whose sd is in `slot`, unless Λ depends on that in any other way.
    pub fn spread(&self, slot: usize) -> Option<Spread> {
        let readers: Vec<&Member> =
            self.members.iter().filter(|member| member.scale_reads(slot)).collect();
        let is_plain = |member: &&Member| {
            matches!(member.kind, Kind::Normal | Kind::LogNormal)
                && member.coupling.is_identity()
                && member.sparse.is_none()
                && member.sd.as_ref().and_then(|sd| sd.bare()) == Some(&Input::Slot(slot))
        };
        let effects = readers.iter().map(|member| member.slots.clone()).collect();
        (!readers.is_empty() && readers.iter().all(is_plain)).then_some(Spread { effects })
    }
}
