//! Brightening a dark crop. The network was trained on ordinary photos, and sees little in shadow.

use std::array::from_fn;

use crate::imaging::WHITE;
use crate::registration::FaceCrop;

/// The columns and rows of a crop that show the face alone.
const FACE: [std::ops::Range<usize>; 2] = [28..84, 40..104];
/// The highlights of a face are raised to this level, if they are under it.
const HIGHLIGHT: f32 = 180.0;
/// Gamma then lifts the shadows until no more than this share of the face is under this share of white.
const SHADOW: f32 = 0.4;
const STRONGEST_GAMMA: f32 = 0.3;

/// What each level of the crop becomes. A well-lit face is left as it is.
pub(super) fn tone_curve(crop: &FaceCrop) -> [f32; 256] {
    let pixels = crop.bytes().as_chunks::<3>().0;
    let face = FACE[1].clone().flat_map(|y| &pixels[y * FaceCrop::SIDE..][FACE[0].clone()]);
    let mut greys: Vec<f32> =
        face.map(|&[r, g, b]| 0.299 * f32::from(r) + 0.587 * f32::from(g) + 0.114 * f32::from(b)).collect();
    let mut quantile = |share: f32| {
        let rank = (share * greys.len() as f32) as usize;
        greys.select_nth_unstable_by(rank, f32::total_cmp).1.max(0.1)
    };
    let gain = (HIGHLIGHT / quantile(0.99).max(1.0)).max(1.0) / WHITE;
    let shadow = (gain * quantile(SHADOW)).clamp(WHITE.recip(), 0.99);
    let gamma = (SHADOW.ln() / shadow.ln()).clamp(STRONGEST_GAMMA, 1.0);
    from_fn(|level| WHITE * (gain * level as f32).min(1.0).powf(gamma))
}
