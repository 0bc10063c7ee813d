//! The standard score of two sets' patches.

use super::covers::{CONTENDING, Comparison};
use super::evidence::Evidence;
use crate::template::{Probe, Template, image_angles};

/// An image that scores this well by itself is surely the subject, and one under the other is as far as a stranger.
const SURE_IMAGE: f64 = 4.5;
const FOREIGN_IMAGE: f64 = 1.7;
/// A template of several people is an average face, to which strangers come nearer by up to this many deviations.
const CROWD_MARGIN: f64 = 0.8;

/// How many standard deviations nearer than a stranger's the patches are.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PatchScore {
    /// Of those that count, with any covered part left out.
    pub counted: f64,
    /// Of them all. A cohort is judged by this, since leaving parts out would bend its distribution.
    pub whole: f64,
    /// Whether the score rests on a few of the probe's images, while most of them show other people.
    pub is_mixed: bool,
}

impl PatchScore {
    /// `None` without a calibration, or without a patch to go by.
    pub fn new(probe: &Probe, template: &Template, angles: &[(usize, f64)]) -> Option<Self> {
        let calibration = probe.recipe.settings().calibration.as_ref()?;
        let evidence = Evidence::new(probe, &probe.shadings, template, angles);
        let whole = evidence.standard_score(calibration)?;
        let margin = if template.is_unconfirmed { CROWD_MARGIN } else { 0.0 };
        let counted = Comparison { calibration, probe, template }.score(&evidence, whole) - margin;
        // Where there are embeddings, they have already told whether the probe is one person, and more surely.
        let is_suspect = probe.shadings.len() > 2 && probe.embedding.is_none() && counted > CONTENDING;
        Some(Self { counted, whole, is_mixed: is_suspect && is_mixed(probe, template) })
    }
}

fn is_mixed(probe: &Probe, template: &Template) -> bool {
    let score = |(angles, shading): (&Vec<_>, _)| {
        let mut evidence = Evidence::new(probe, std::slice::from_ref(shading), template, angles);
        evidence.patches.iter_mut().for_each(|patch| patch.ranks[0] = 0.0);
        evidence.standard_score(probe.recipe.settings().calibration.as_ref()?)
    };
    let scores: Vec<f64> = image_angles(probe, template).iter().zip(&*probe.shadings).filter_map(score).collect();
    let foreign = scores.iter().filter(|&&score| score < FOREIGN_IMAGE).count();
    2 * foreign > scores.len() && scores.iter().any(|&score| score > SURE_IMAGE)
}
