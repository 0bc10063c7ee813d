//! One person's measurements, and the surface that they give at each point.
//!
//! The unit is the distance between the eyes. The origin lies between them and y points down.

use super::eyes::{Brows, Eyes};
use super::field::{Dice, Noise, Spot, blob, dome, length, mix, ridge, square, step};
use super::hair::Hair;
use super::mouth::Mouth;
use super::nose::Nose;
use super::skin::Skin;

/// The wall behind the head.
pub const BACKDROP: Spot = Spot { height: -1.0, albedo: 0.0, gloss: 0.0 };

pub struct Anatomy {
    half_width: f32,
    depth: f32,
    flatness: f32,
    /// How far the midline lies to one side, as if the head were slightly turned.
    turn: f32,
    jaw: f32,
    chin_row: f32,
    chin: f32,
    cleft: f32,
    cheekbones: f32,
    cheek_row: f32,
    hollows: f32,
    ear: f32,
    neck: f32,
    shirt: f32,
    asymmetry: [Noise; 2],
    proportions: [Noise; 2],
    skin: Skin,
    eyes: Eyes,
    brows: Brows,
    nose: Nose,
    mouth: Mouth,
    hair: Hair,
}

impl Anatomy {
    pub fn new(dice: &mut Dice) -> Self {
        let long_hair = dice.sometimes(0.4) > 0.0;
        let nose = Nose::new(dice);
        let mouth = Mouth::new(dice, &nose, !long_hair);
        Self {
            half_width: dice.around(1.1, 0.03),
            depth: dice.around(1.15, 0.09),
            flatness: dice.between(0.0, 0.4),
            turn: dice.around(0.0, 0.036),
            jaw: dice.around(if long_hair { 0.64 } else { 0.71 }, 0.035),
            chin_row: mouth.level + dice.around(0.68, 0.035),
            chin: dice.around(0.09, 0.02),
            cleft: dice.sometimes(0.2),
            cheekbones: dice.around(0.075, 0.02),
            cheek_row: dice.around(0.43, 0.05),
            hollows: dice.around(0.01, 0.02),
            ear: dice.around(0.16, 0.02),
            neck: dice.around(if long_hair { 0.68 } else { 0.78 }, 0.03),
            shirt: dice.between(0.04, 0.45),
            asymmetry: [dice.noise(), dice.noise()],
            proportions: [dice.noise(), dice.noise()],
            skin: Skin::new(dice),
            eyes: Eyes::new(dice),
            brows: Brows::new(dice),
            hair: Hair::new(dice, long_hair),
            nose,
            mouth,
        }
    }

    /// The surface at a point, and how much of the backdrop it hides.
    pub fn at(&self, x: f32, y: f32) -> (Spot, f32) {
        let mut seen = (BACKDROP, 0.0);
        let torso = self.torso(x, y);
        if x.abs() > 1.8 || y > 2.9 {
            lay(&mut seen, torso);
            return seen;
        }
        // The eyes stay where they are, since callers are told their positions.
        let free = 1.0 - blob((x.abs() - 0.5) / 0.5, y / 0.42);
        let free = free * mix(0.25, 1.0, step(1.0, 0.65, length(x / 1.1, (y - 0.3) / 1.4)));
        let [dx, dy] =
            self.asymmetry.map(|noise| 0.022 * noise.at(x * 2.0, y * 2.0) + 0.011 * noise.at(y * 6.0, x * 6.0));
        let turn = self.turn * ridge(x / 1.2) * step(2.2, 1.2, y);
        let [wider, lower] = self.proportions.map(|noise| 0.03 * noise.at(x.abs() * 3.5, y * 3.5));
        let wider = wider * (5.0 * x).clamp(-1.0, 1.0);
        let (x, y) = (x + free * (dx + turn + wider), y + free * (dy + lower * step(-0.3, 0.2, x.abs())));

        let skin = self.skin.at(x, y);
        let face = self.face(x, y, skin);
        let fringe = self.hair.over_face(x, y, self.half_width);
        if face.1 == 1.0 && fringe == 0.0 {
            return face;
        }
        let (hair, hair_share) = self.hair.at(x, y, self.half_width);
        lay(&mut seen, (hair, hair_share));
        lay(&mut seen, self.neck(x, y, skin));
        lay(&mut seen, torso);
        if !self.hair.is_long() {
            lay(&mut seen, self.ears(x, y, skin));
        }
        let mut scalp = face.0;
        scalp.paint(hair.albedo, hair.gloss, fringe);
        lay(&mut seen, (scalp, face.1 * (1.0 - square(fringe) * hair_share)));
        seen
    }

    fn face(&self, x: f32, y: f32, skin: Spot) -> (Spot, f32) {
        let taper = square(((y - 0.2) / (self.chin_row - 0.2)).clamp(0.0, 1.1));
        let across = square(x / (self.half_width * mix(1.0, self.jaw, taper)));
        let vertical = if y < 0.0 {
            square(y / 1.72) * (y / -1.72).sqrt()
        } else {
            square(square(y / self.chin_row)) * y / self.chin_row
        };
        let inside = 1.0 - mix(across, across * across, self.flatness) - vertical;
        if inside <= 0.0 {
            return (BACKDROP, 0.0);
        }
        let mut spot = skin;
        let side = x.abs();
        // The jaw keeps its depth until just before the outline.
        let jut = 0.1 * step(0.6, self.chin_row, y) * step(0.0, 0.5, inside);
        spot.height += 0.15 + self.depth * inside.sqrt() + jut;
        spot.height += self.cheekbones * blob((side - 0.62) / 0.55, (y - self.cheek_row) / 0.48);
        spot.height -= self.hollows * blob((side - 0.72) / 0.35, (y - 0.95) / 0.45);
        let chin = y - self.chin_row + 0.24;
        spot.height += self.chin * blob(x / 0.5, chin / 0.32);
        spot.height -= 0.014 * self.cleft * blob(x / 0.09, chin / 0.2);

        self.eyes.sculpt(x, y, &mut spot);
        self.brows.sculpt(x, y, self.hair.albedo, &mut spot);
        self.mouth.sculpt(x, y, &self.nose, self.hair.albedo, &mut spot);
        self.nose.sculpt(x, y, &mut spot);
        (spot, step(0.0, 0.04, inside))
    }

    fn ears(&self, x: f32, y: f32, skin: Spot) -> (Spot, f32) {
        let outward = (x.abs() - self.half_width + 0.16 * (y - 0.35)) / self.ear;
        let radius = length(outward - 0.1, (y - 0.28) / 0.43);
        let bowl = step(0.8, 0.45, radius) * step(0.62, 0.45, y) - 0.6 * ridge((radius - 0.42) / 0.2);
        let spot = Spot {
            height: 0.2 + 0.06 * dome(radius, 0.0) - 0.04 * bowl - 0.05 * outward,
            albedo: skin.albedo * (0.8 - 0.35 * bowl),
            ..skin
        };
        (spot, step(1.0, 0.92, radius))
    }

    fn neck(&self, x: f32, y: f32, skin: Spot) -> (Spot, f32) {
        let across = x / (self.neck + 0.5 * square((y - 1.75).max(0.0)));
        let under_jaw = step(-0.25, 0.45, y - self.chin_row + 0.6 * x * x);
        let throat = 0.04 * blob(x / 0.25, (y - self.chin_row - 0.3) / 0.3);
        let spot = Spot {
            height: skin.height + 0.05 + 0.5 * dome(across, 0.0) + throat,
            albedo: skin.albedo * mix(0.55, 0.9, under_jaw),
            gloss: 0.3 * skin.gloss,
        };
        (spot, step(1.0, 0.97, across.abs()) * step(0.8, 0.9, y))
    }

    fn torso(&self, x: f32, y: f32) -> (Spot, f32) {
        let side = x.abs();
        let below_shoulder = y - 1.68 - 0.36 * side - 2.0 * square(square((side - 2.2).max(0.0)));
        if below_shoulder < 0.0 {
            return (BACKDROP, 0.0);
        }
        let collar = length(x / (self.neck + 0.1), (y - 1.9) / 0.7);
        let folds = self.asymmetry[0].at(x * 3.0 + 0.8 * y * x / (1.0 + side), y * 0.8);
        let hem = ridge((collar - 1.08) / 0.14);
        let spot = Spot {
            height: 0.7 * dome(x / 3.4, 0.0) * dome(1.0 - below_shoulder.min(1.0), 0.0) + 0.03 * (folds + hem),
            albedo: self.shirt * (1.0 - 0.3 * hem),
            gloss: 0.0,
        };
        (spot, step(0.0, 0.03, below_shoulder) * step(0.98, 1.02, collar))
    }
}

/// Lays a part and its coverage over what lies behind it.
fn lay((spot, coverage): &mut (Spot, f32), (part, share): (Spot, f32)) {
    if share > 0.0 {
        *coverage = mix(*coverage, 1.0, share);
        spot.cover(part, share / *coverage);
    }
}
