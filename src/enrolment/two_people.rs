//! Finding out that a set shows two people, either of whom its template would let in.
//!
//! Frames are linked, most alike first, until two large groups are about to join. One person's frames
//! join through the lights between them, and the groups match; two people's do not.

use super::subset::{Groups, Subset};
use crate::template::SetError;

/// Fewer frames than this cannot tell another person from another light.
const SMALLEST_GROUP: usize = 3;
/// Groups are two people when their standard score against each other is under this share of the one
/// between the halves of either group, and at least this far from it.
const SCORE_SHARE: f64 = 0.18;
const SCORE_GAP: f64 = 2.5;

pub(super) fn check(sample: &Subset<'_>) -> Result<(), SetError> {
    let large = SMALLEST_GROUP.max(sample.len().div_ceil(4));
    let mut groups = Groups::new(sample.len());
    for &link in &sample.links {
        if groups.is_weak(link, large) {
            let mut suspects = link.1.map(|frame| groups.with(frame));
            suspects.sort_by_key(|group| std::cmp::Reverse(group.len()));
            if are_strangers(sample, suspects) == Some(true) {
                return Err(SetError::TwoPeople { groups: suspects.map(|group| sample.digests(group)) });
            }
        }
        groups.join(link);
    }
    Ok(())
}

fn are_strangers(sample: &Subset<'_>, [first, second]: [&[usize]; 2]) -> Option<bool> {
    let between = sample.score(first, second)?;
    // No group scores much beyond this against itself, so most clean sets end here.
    if between < -20.0 * SCORE_SHARE {
        return Some(false);
    }
    let halves = |group: &[usize]| sample.score(&group[..group.len().div_ceil(2)], &group[group.len().div_ceil(2)..]);
    let within = halves(first)?.max(halves(second)?);
    Some(between > SCORE_SHARE * within && between - within > SCORE_GAP)
}
