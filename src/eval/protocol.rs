//! Seeded splits of each person's images into an enrolment and probe sets.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::Person;
use super::people::usual_count;
use crate::features::Sample;

/// How images are dealt out. No image is ever in two sets of one trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Protocol {
    /// Images in each enrolment.
    pub enrol: usize,
    /// Images in each probe set.
    pub probe: usize,
    /// The most probe sets of one person in one trial.
    pub probes_each: usize,
    /// How many times the images are dealt.
    pub trials: usize,
    /// The same seed and people give the same sets.
    pub seed: u64,
}

/// There is nobody to be mistaken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("an evaluation needs two people with {images} or more images each, and found {people}")]
pub struct TooFewPeople {
    /// What the protocol takes from each person.
    pub images: usize,
    /// How many people have that many.
    pub people: usize,
}

/// One deal. Subjects are numbered in the order of the people who take part.
pub(super) struct Trial<'a> {
    pub number: usize,
    enrolments: Vec<Vec<&'a Sample>>,
    probes: Vec<(usize, Vec<&'a Sample>)>,
}

impl Protocol {
    /// The paper's 16 images against 3 or, where most people have fewer, what they can supply.
    /// A size that is given is kept, and the other is fitted around it.
    pub fn suited_to(people: &[Person], enrol: Option<usize>, probe: Option<usize>) -> Self {
        let count = usual_count(people);
        let probe = probe.unwrap_or_else(|| enrol.map_or(count / 3, |enrol| count.saturating_sub(enrol)).clamp(1, 3));
        let enrol = enrol.unwrap_or_else(|| count.saturating_sub(probe).clamp(1, 16));
        Self { enrol, probe, probes_each: 5, trials: 10, seed: 0 }
    }

    /// Whether a person has the images for an enrolment and a probe.
    pub fn admits(&self, person: &Person) -> bool {
        person.images.len() >= self.enrol + self.probe
    }

    pub(super) fn deal<'a>(&self, people: &'a [Person]) -> Result<Vec<Trial<'a>>, TooFewPeople> {
        let people: Vec<_> = people.iter().filter(|person| self.admits(person)).collect();
        if people.len() < 2 {
            return Err(TooFewPeople { images: self.enrol + self.probe, people: people.len() });
        }
        Ok((0..self.trials).map(|number| self.trial(number, &people)).collect())
    }

    /// Probes come from the far end of the shuffle, so that they stay the same as `enrol` changes.
    fn trial<'a>(&self, number: usize, people: &[&'a Person]) -> Trial<'a> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(number as u64);
        let mut trial = Trial { number, enrolments: Vec::new(), probes: Vec::new() };
        let usable = |images: &[Option<&'a Sample>]| images.iter().copied().flatten().collect();
        for (subject, person) in people.iter().enumerate() {
            let mut images: Vec<_> = person.images.iter().map(Option::as_ref).collect();
            images.shuffle(&mut rng);
            let (enrolment, rest) = images.split_at(self.enrol);
            trial.enrolments.push(usable(enrolment));
            trial
                .probes
                .extend(rest.rchunks_exact(self.probe).take(self.probes_each).map(|set| (subject, usable(set))));
        }
        trial
    }
}

impl Trial<'_> {
    pub fn subjects(&self) -> usize {
        self.enrolments.len()
    }

    pub fn sets(&self) -> usize {
        self.enrolments.len() + self.probes.len()
    }

    /// What `enrol` makes of each subject's samples.
    pub fn enrol<T: Send>(&self, enrol: impl Fn(&[Sample]) -> T + Sync) -> Vec<T> {
        self.enrolments.par_iter().map(|samples| enrol(&owned(samples))).collect()
    }

    /// What `search` makes of each probe's own subject and samples.
    pub fn search<T: Send>(&self, search: impl Fn(usize, &[Sample]) -> T + Sync) -> Vec<T> {
        self.probes.par_iter().map(|(own, samples)| search(*own, &owned(samples))).collect()
    }
}

fn owned(samples: &[&Sample]) -> Vec<Sample> {
    samples.iter().copied().cloned().collect()
}

/// One row of a score matrix. A pair that lacks its probe or its enrolment is infinitely far apart.
pub(super) fn distances<P, G>(
    probe: Option<&P>,
    gallery: &[Option<G>],
    mut distance: impl FnMut(&P, &G) -> f64,
) -> Vec<f64> {
    let between = |stored: &Option<G>| probe.zip(stored.as_ref()).map_or(f64::INFINITY, |(p, g)| distance(p, g));
    gallery.iter().map(between).collect()
}
