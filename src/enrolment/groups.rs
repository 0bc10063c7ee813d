//! Sorting the images of a set into people. An image is known by its place in the set.

use crate::features::Sample;
use crate::template::SetError;

/// The images that show the same person as `seed`. Each round, `matching` says which of the others match the group so
/// far, and they join it. A group is a surer guide than one image, so hard poses and lights join late.
pub(super) fn grow(
    seed: &[usize],
    candidates: &[usize],
    mut matching: impl FnMut(&[usize], &[usize]) -> Vec<usize>,
) -> (Vec<usize>, Vec<usize>) {
    let (mut group, mut others) = (seed.to_vec(), candidates.to_vec());
    let mut joined = seed.to_vec();
    loop {
        others.retain(|image| !joined.contains(image));
        joined = if others.is_empty() { Vec::new() } else { matching(&group, &others) };
        if joined.is_empty() {
            return (group, others);
        }
        group.extend(&joined);
    }
}

/// The image that is most like the others. It is one of the majority, if there is one.
pub(super) fn medoid(images: &[usize], likeness: impl Fn(usize, usize) -> f64) -> usize {
    // A sample of the others is enough, and keeps the work linear.
    let sample = || images.iter().step_by(images.len().div_ceil(64));
    let support =
        |image: usize| sample().filter(|&&other| other != image).map(|&other| likeness(image, other)).sum::<f64>();
    let supports = images.iter().map(|&image| (support(image), image));
    supports.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, image)| image)
}

/// The refusal of a set that has no majority. `groups` are its two largest.
pub(super) fn refusal(samples: &[Sample], mut groups: [Vec<usize>; 2]) -> SetError {
    if 4 * (groups[0].len() + groups[1].len()) < 3 * samples.len() {
        return SetError::Crowd;
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    SetError::TwoPeople { groups: groups.map(|group| group.iter().map(|&image| samples[image].digest()).collect()) }
}
