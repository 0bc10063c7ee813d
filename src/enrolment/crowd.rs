//! Finding out that a set shows many people. Its template would be an average face, which is near to everyone.
//!
//! Light and pose part one person's frames too, but into few groups, and each matches the one next to it.

use std::collections::VecDeque;

use super::subset::{Groups, Subset};
use crate::template::SetError;

/// Groups are one person when their standard score against each other is under this.
const SAME_PERSON: f64 = -3.0;
/// One person's lights and poses leave fewer groups than this that match no other.
const MANY_GROUPS: usize = 7;
/// Fewer are enough if each has this many frames, and they are less alike than the frames of one pose are.
const MANY_VARIED_GROUPS: usize = 5;
const VARIED_FRAMES: usize = 4;
const ONE_POSE: f32 = 0.8;

/// Fewer frames than this may all show one person and still have nothing in common.
const FEWEST_LONERS: usize = 9;
/// A frame that is this like another is no loner, whatever they score.
const COMPANION: f32 = 0.4;

pub(super) fn check(sample: &Subset<'_>) -> Result<(), SetError> {
    if is_mostly_loners(sample) || has_many_people(sample) { Err(SetError::Crowd) } else { Ok(()) }
}

/// A crowd with one frame each: the typical frame is a stranger even to the one that it is most like.
fn is_mostly_loners(sample: &Subset<'_>) -> bool {
    if sample.len() < FEWEST_LONERS {
        return false;
    }
    let nearest = |frame| sample.links.iter().find(|(_, pair)| pair.contains(&frame));
    let mut nearest: Vec<_> = (0..sample.len()).filter_map(nearest).collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let middle = sample.len() / 2;
    // The more frames one person has, the nearer each comes to another, so both bars rise with their number.
    if nearest[middle].0 >= COMPANION.min(sample.len() as f32 / 55.0) {
        return false;
    }
    let typical = &nearest[middle - 2..middle + 2];
    let total: Option<f64> = typical.iter().map(|&&(_, [i, j])| sample.score(&[i], &[j])).sum();
    let bar = SAME_PERSON.max((6.0 - sample.len() as f64) / 4.0);
    total.is_some_and(|total| total / typical.len() as f64 > bar)
}

/// A crowd with several frames each: groups join while they match, and many are left, none with most of the frames.
fn has_many_people(sample: &Subset<'_>) -> bool {
    let mut groups = Groups::new(sample.len());
    for &link in &sample.links {
        if !groups.is_weak(link, 2) {
            groups.join(link);
        }
    }
    let (mut waiting, mut people) = (VecDeque::from(groups.largest_first()), VecDeque::new());
    while waiting.len() + people.len() >= MANY_VARIED_GROUPS {
        let Some(mut group) = waiting.pop_front() else { return are_many(sample, &people) };
        if 2 * group.len() > sample.len() {
            break;
        }
        let others = waiting.iter().chain(&people).map(|other| (sample.likeness(&group, other), other)).enumerate();
        let (at, (_, nearest)) = others.max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0)).expect("there are several groups");
        if sample.score(&group, nearest).is_some_and(|score| score > SAME_PERSON) {
            people.push_back(group);
        } else {
            group.extend(waiting.remove(at).or_else(|| people.remove(at - waiting.len())).unwrap_or_default());
            waiting.push_back(group);
        }
    }
    false
}

fn are_many(sample: &Subset<'_>, people: &VecDeque<Vec<usize>>) -> bool {
    let is_varied = |group: &&Vec<usize>| group.len() >= VARIED_FRAMES && sample.likeness(group, group) < ONE_POSE;
    people.len() >= MANY_GROUPS || people.iter().filter(is_varied).count() >= MANY_VARIED_GROUPS
}
