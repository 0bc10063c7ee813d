//! Masks and glasses, whose own detail would pass for a face's.
//!
//! On a bare face the eyes, the nose and the mouth stand out from the skin around them. Under a cover they do not.

use super::texture::{Texture, Window, both_sides, mean, zone};

/// Differences in detail below this mean nothing: a blurred face has no more.
const FAINT: f32 = 0.01;
/// How far rims differ from the skin, in logarithms. Wire frames and most shadows stay under both.
const RIMS: f32 = 0.45;
const HEAVY_RIMS: f32 = 0.7;
/// The share of grainy pixels from which a landmark's zone is noise.
pub(super) const NOISY_LANDMARK: f32 = 0.46;

/// What one frame shows a person to wear.
#[derive(Debug, Clone, Copy)]
pub(super) struct Worn {
    pub mask: bool,
    /// Glasses whose lenses hide the eyes, or whose rims outweigh them.
    pub heavy_glasses: bool,
    /// Rims that are plain to see, heavy or not.
    pub rims: bool,
}

impl Worn {
    pub fn of(texture: &Texture<'_>) -> Self {
        const NOSTRILS: Window = [21, 36, 21, 12];
        const MOUTH: Window = [21, 48, 21, 16];
        let landmarks = texture.detail(NOSTRILS).max(texture.detail(MOUTH));
        let rims = rim_contrast(texture);
        Self {
            mask: is_plain_cloth(texture, landmarks) || is_patterned_cloth(texture, landmarks),
            heavy_glasses: rims > HEAVY_RIMS || has_blank_lenses(texture),
            rims: rims > RIMS,
        }
    }

    /// Adds what much of a set shows, since hard light hides a cover in some frames.
    pub fn or_usual(self, set: &[Self]) -> Self {
        let thirds = |has: fn(&Self) -> bool| 3.0 * set.iter().filter(|one| has(one)).count() as f32 / set.len() as f32;
        Self {
            mask: self.mask || thirds(|one| one.mask) >= 2.0,
            heavy_glasses: self.heavy_glasses || thirds(|one| one.heavy_glasses) >= 2.0,
            // These are the hardest to see, and cost nothing while the mouth shows.
            rims: self.rims || thirds(|one| one.rims) > 1.0,
        }
    }
}

/// The nose and the mouth have hardly any detail, and both eyes several times as much.
fn is_plain_cloth(texture: &Texture<'_>, landmarks: f32) -> bool {
    landmarks < 2.0 * FAINT && both_sides(zone(0, 0)).into_iter().all(|eye| texture.detail(eye) > 4.0 * landmarks)
}

/// No part of the cheeks or the jaws is much plainer than the nose and the mouth. A beard leaves the cheeks plain.
fn is_patterned_cloth(texture: &Texture<'_>, landmarks: f32) -> bool {
    const SKIN: [[usize; 2]; 6] = [[2, 32], [11, 32], [7, 42], [4, 50], [10, 52], [13, 62]];
    let mut skin = SKIN.into_iter().flat_map(|[x, y]| both_sides([x, y, 10, 10]));
    // Noise is found zone by zone, and may leave the mouth bare.
    skin.all(|window| 2.0 * texture.detail(window) > landmarks + FAINT)
        && mean(&texture.noise, zone(1, 1), |share| share) < NOISY_LANDMARK
}

/// Each eye has less detail than there is above it, below it and towards the nose, where a lens ends.
fn has_blank_lenses(texture: &Texture<'_>) -> bool {
    const EYE: Window = [7, 14, 12, 8];
    const EDGES: [Window; 3] = [[7, 2, 12, 12], [7, 22, 12, 14], [19, 14, 12, 8]];
    let eyes = both_sides(EYE).map(|eye| 1.3 * (texture.detail(eye) + FAINT));
    EDGES
        .into_iter()
        .flat_map(|edge| both_sides(edge).into_iter().zip(eyes))
        .all(|(edge, eye)| texture.detail(edge) > eye)
}

/// The faintest of the lines that rims draw across the bridge of the nose and under each eye.
fn rim_contrast(texture: &Texture<'_>) -> f32 {
    const BRIDGE: Window = [29, 8, 5, 13];
    const UNDER_EYE: Window = [8, 22, 11, 14];
    both_sides(UNDER_EYE).into_iter().map(|window| texture.line(window)).fold(texture.line(BRIDGE), f32::min)
}
