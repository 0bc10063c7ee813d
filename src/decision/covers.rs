//! Which patches of a comparison count, when a part of the face may be covered by something that passes for skin.
//!
//! A cover on the probe alone hides a match, and the same cover on two people fakes one. Either way the part is left
//! out. A logistic regression for each part tells a cover from a face, or from a face in shadow.

use super::evidence::{Evidence, PatchEvidence};
use crate::features::Shading;
use crate::template::{CUES, Calibration, CoverModel, CoverWeights, Probe, Template};

/// What a score loses for resting on a part of the face that was chosen after looking, which is a second try.
const PRICE_OF_CHOOSING: f64 = 0.7;
/// What it loses for resting on half the face or less, which more people share than a whole one. So does what
/// shared glasses or a shared mask leave bare, since their edges reach into it.
const PRICE_OF_A_PART: f64 = 0.65;
/// No threshold is under this standard score, so below it nothing depends on what is covered.
pub(crate) const CONTENDING: f64 = 2.3;
/// How much each zone tells of whether there is a face. An eye is unmistakable, and a cheek is as plain as cloth.
const TELLING: [f64; 9] = [3.0, 1.0, 3.0, 0.5, 1.5, 0.5, 0.5, 2.0, 0.5];

/// A part of the face that things are worn on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    Left,
    Right,
    Eyes,
    Lower,
    Upper,
}

/// One comparison, with what is known of each side alone.
pub(crate) struct Comparison<'a> {
    pub calibration: &'a Calibration,
    pub probe: &'a Probe,
    pub template: &'a Template,
}

impl Region {
    pub const ALL: [Self; 5] = [Self::Left, Self::Right, Self::Eyes, Self::Lower, Self::Upper];

    /// The zones that such a cover hides whole, and those that it may reach into.
    fn zones(self) -> [&'static [usize]; 2] {
        match self {
            Self::Left => [&[0, 3, 6], &[1, 4, 7]],
            Self::Right => [&[2, 5, 8], &[1, 4, 7]],
            Self::Eyes => [&[0, 1, 2], &[3, 5]],
            Self::Lower => [&[6, 7, 8], &[3, 4, 5]],
            Self::Upper => [&[0, 1, 2, 3, 4, 5], &[]],
        }
    }

    fn reaches(self, zone: usize) -> bool {
        self.zones().iter().any(|zones| zones.contains(&zone))
    }

    /// The patches that such a cover leaves bare.
    pub fn bare(self, evidence: &Evidence) -> Evidence {
        evidence.only(|patch| !self.reaches(patch.zone))
    }

    /// Whether this is the eyes and nothing else shows, as over a mask. No bare part can then vouch for them.
    pub fn is_eyes_alone(self, evidence: &Evidence) -> bool {
        self == Self::Eyes && evidence.patches.iter().all(|patch| self.reaches(patch.zone))
    }

    fn weights(self, model: &CoverModel) -> &CoverWeights {
        match self {
            Self::Left | Self::Right => &model.side,
            Self::Eyes => &model.eyes,
            Self::Lower => &model.lower,
            Self::Upper => &model.upper,
        }
    }
}

impl Comparison<'_> {
    /// The standard score of the patches that count. `whole` is that of them all.
    pub fn score(&self, evidence: &Evidence, whole: f64) -> f64 {
        if !self.probe.recipe.settings().skip_covered {
            return whole;
        }
        if self.is_covered_all_round(evidence) {
            return whole.min(0.0);
        }
        let model = &self.calibration.covers;
        let is_a_part = 2 * evidence.patches.len() <= self.probe.recipe.settings().patches.len();
        let whole = if is_a_part { whole - PRICE_OF_A_PART } else { whole };
        let hidden = Region::ALL.into_iter().filter_map(|region| {
            let score = region.bare(evidence).standard_score(self.calibration);
            let score = score.filter(|&score| score > whole.max(CONTENDING))?;
            let odds = self.log_odds(evidence, region, &region.weights(model).on_probe)?;
            (odds > 0.0).then_some((odds, region, score - PRICE_OF_CHOOSING))
        });
        let (evidence, score) = match hidden.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, region, score)) => (&region.bare(evidence), score.max(whole)),
            None => (evidence, whole),
        };
        if score < CONTENDING {
            return score;
        }
        let is_shared = |&region: &Region| {
            let weights =
                if region.is_eyes_alone(evidence) { &model.eyes_alone } else { &region.weights(model).shared };
            self.log_odds(evidence, region, weights) > Some(0.0)
        };
        let of_bare = |region: Region| {
            let price = if matches!(region, Region::Eyes | Region::Lower) { PRICE_OF_A_PART } else { 0.0 };
            region.bare(evidence).standard_score(self.calibration).map_or(0.0, |score| score - price)
        };
        Region::ALL.into_iter().filter(is_shared).map(of_bare).fold(score, f64::min)
    }

    /// Whether covers left nothing of the subject but a strip down the middle. That strip is then under them too.
    fn is_covered_all_round(&self, evidence: &Evidence) -> bool {
        let patches = self.probe.recipe.settings().patches.len();
        let enrolled = self.template.parts[..patches].iter().flatten().count();
        3 * enrolled <= patches && evidence.patches.iter().all(|patch| patch.zone % 3 == 1)
    }

    fn log_odds(&self, evidence: &Evidence, region: Region, weights: &[f64; CUES]) -> Option<f64> {
        Some(weights.iter().zip(self.cues(evidence, region)?).map(|(weight, cue)| weight * cue).sum())
    }

    /// What tells whether a region is covered. `None` if there is nothing to tell it by.
    pub fn cues(&self, evidence: &Evidence, region: Region) -> Option<[f64; CUES]> {
        let [hidden_zones, _] = region.zones();
        // With no bare part to compare, only the look of what it would hide can show a cover.
        let has_looks = || {
            let is_seen = |patch: &PatchEvidence| self.probe.face_likeness()[patch.patch].is_some();
            evidence.patches.iter().any(|patch| hidden_zones.contains(&patch.zone) && is_seen(patch))
        };
        if region.bare(evidence).patches.is_empty() && (region == Region::Upper || !has_looks()) {
            return None;
        }
        let (reached, bare) = (evidence.only(|patch| region.reaches(patch.zone)), region.bare(evidence));
        let agreement = |part: &Evidence| part.mean(|patch| evidence.agreement(patch, self.calibration));
        let in_region = agreement(&reached)?;
        let eyes = reached.only(|patch| matches!(patch.zone, 0 | 2));
        let of_probe = |patch: usize| self.probe.face_likeness()[patch];
        let stored = |patch: usize| Some(f64::from(self.template.likeness.as_ref()?[patch])).filter(|&one| one > 0.0);
        let of_subject = |patch: usize| stored(patch).or_else(|| of_probe(patch));
        Some([
            1.0,
            // The same cover agrees better than a face does, and a cover on one side agrees worse than a stranger.
            agreement(&evidence.only(|patch| hidden_zones.contains(&patch.zone))).unwrap_or(in_region),
            in_region,
            agreement(&bare).unwrap_or_default(),
            bare.standard_score(self.calibration).unwrap_or_default().clamp(-2.0, 4.0),
            // A cover does not look like a face, and one that is shared is on the subject too.
            self.face_likeness(&reached, of_probe),
            self.face_likeness(&eyes, of_probe),
            self.face_likeness(&bare, of_probe),
            self.face_likeness(&reached, of_subject),
            self.face_likeness(&eyes, of_subject),
            self.face_likeness(&bare, of_subject),
            // A well-lit part that disagrees speaks against a match, and a part in deep shadow does not.
            self.shadow(evidence, |zone| hidden_zones.contains(&zone)),
            self.shadow(evidence, |zone| !region.reaches(zone)),
            // These set how much agreement to expect.
            evidence.light,
            evidence.mean(|patch| patch.ranks[0])?,
            evidence.mean(|patch| patch.ranks[1])?,
            reached.mean(|patch| patch.smoothness[0] * patch.smoothness[1])?,
            bare.patches.len().min(4) as f64 / 3.0,
        ])
    }

    /// How much more than a typical face a set looks like the average one in these patches; 0 if that is unknown.
    fn face_likeness(&self, part: &Evidence, of: impl Fn(usize) -> Option<f64>) -> f64 {
        let excess = |patch: &PatchEvidence| {
            let typical = self.calibration.covers.typical_likeness[patch.zone];
            TELLING[patch.zone] * of(patch.patch).map_or(0.0, |likeness| likeness - typical)
        };
        part.mean(excess).zip(part.mean(|patch| TELLING[patch.zone])).map_or(0.0, |(sum, weight)| sum / weight)
    }

    /// How much darker than all that shows some zones are, in logarithms, on the side where they are darker.
    fn shadow(&self, evidence: &Evidence, is_chosen: impl Fn(usize) -> bool) -> f64 {
        let shown = evidence.zones();
        let chosen = || (0..9).filter(|&zone| shown[zone] && is_chosen(zone));
        let brightness = |zones: [f32; 9]| chosen().map(|zone| zones[zone] / chosen().count() as f32).sum();
        let shadings = self.template.shading.into_iter().chain([Shading::mean(&*self.probe.shadings)]);
        shadings.map(|shading| brightness(shading.zones(&shown))).fold(0.0, f32::min).into()
    }
}
