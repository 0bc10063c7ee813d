//! Still sets: a head that did not move has one place in every frame, whatever the light makes the detector say.

use rayon::prelude::*;

use super::detect::Sighting;
use super::look::{Crowd, Look};
use crate::imaging::Plane;

/// Hard light moves landmarks by up to this share of the eye distance. Further apart, the head has moved.
const MAX_WANDER: f32 = 0.3;
/// Noise and scenery reach about half of this likeness to a set's mean face.
const MIN_LIKENESS: f32 = 0.15;

/// A picture's size and the face in it.
type Seen = ([f32; 2], Sighting);

/// An image of the set, as the detector left it.
pub(super) struct Member<'a> {
    /// Its place in the set.
    pub index: usize,
    pub size: [f32; 2],
    /// The face and its frame, unless none was found.
    pub own: Option<(Sighting, &'a Plane)>,
}

/// If the set is still: the head's place, and new frames for the members that are better off cut there.
/// `cut` gives the frame of an image at a place.
pub(super) fn settle(
    members: &[Member<'_>],
    cut: impl Fn(usize, &Sighting) -> Option<Plane> + Sync,
) -> Option<(Sighting, Vec<(usize, Plane)>)> {
    let found: Vec<_> = members.iter().filter_map(|member| Some((member, member.own?))).collect();
    let (size, middle) = median(&found.iter().map(|(member, (face, _))| (member.size, *face)).collect::<Vec<_>>())?;
    let near: Vec<_> = found
        .iter()
        .filter(|(member, (face, _))| member.size == size && face.drift_from(&middle) < MAX_WANDER)
        .collect();
    if members.len() < 2 || 2 * near.len() <= found.len() {
        return None;
    }
    let place = Sighting::mean(&near.iter().map(|(_, (face, _))| *face).collect::<Vec<_>>());
    let recut = |member: &Member<'_>| cut(member.index, &place).map(|frame| (Look::detail(&frame), frame));

    let (own, shared): (Vec<_>, Vec<_>) = near
        .par_iter()
        .map(|(member, (_, frame))| Some((Look::detail(frame), recut(member)?)))
        .collect::<Option<_>>()?;
    let crowd = Crowd::of(shared.iter().map(|(look, _)| look));
    if near.len() > 1 && crowd.coherence() < Crowd::of(&own).coherence() {
        return None;
    }

    // The rest go there only if the set's face can be made out at that place.
    let is_near = |member: &Member<'_>| near.binary_search_by_key(&member.index, |(near, _)| near.index).is_ok();
    let rest = members.par_iter().filter(|member| member.size == size && !is_near(member));
    let mut frames: Vec<_> = rest
        .filter_map(|member| {
            let (look, frame) = recut(member)?;
            let bar = member.own.map_or(0.0, |(_, own)| crowd.likeness(&Look::detail(own))).max(MIN_LIKENESS);
            (crowd.likeness(&look) > bar).then_some((member.index, frame))
        })
        .collect();
    for (((member, _), own), (look, frame)) in near.iter().zip(&own).zip(shared) {
        if near.len() > 1 && !crowd.prefers(own, &look) {
            frames.push((member.index, frame));
        }
    }
    Some((place, frames))
}

/// The median picture size, and the median of each landmark.
fn median(faces: &[Seen]) -> Option<Seen> {
    let &(_, first) = faces.first()?;
    let median = |of: &dyn Fn(&Seen) -> [f32; 2]| {
        [0, 1].map(|axis| {
            let mut values: Vec<f32> = faces.iter().map(|face| of(face)[axis]).collect();
            *values.select_nth_unstable_by(faces.len() / 2, f32::total_cmp).1
        })
    };
    let marks = std::array::from_fn(|mark| median(&|(_, face)| face.marks[mark]));
    Some((median(&|(size, _)| *size), Sighting { marks, ..first }))
}
