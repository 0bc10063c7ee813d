//! Labelled people, as registered samples.

use std::collections::{BTreeMap, HashSet};

use crate::features::Sample;

/// The images of one person.
#[derive(Debug, Clone)]
pub struct Person {
    /// The label.
    pub name: String,
    /// `None` where registration found no usable face. Such an image still takes its turn in a set.
    pub images: Vec<Option<Sample>>,
}

/// People seen under one kind of conditions.
#[derive(Debug, Clone)]
pub struct Population {
    /// What to call the conditions.
    pub name: String,
    /// Everyone, however few their images.
    pub people: Vec<Person>,
}

impl Population {
    /// Joins the images of people who share a name. A sample that a person has twice counts once.
    pub fn pooled(populations: &[Self]) -> Self {
        let mut images: BTreeMap<&str, Vec<Option<Sample>>> = BTreeMap::new();
        let mut seen = HashSet::new();
        for person in populations.iter().flat_map(|population| &population.people) {
            let is_new = |image: &&Option<Sample>| {
                image.as_ref().is_none_or(|sample| seen.insert((&person.name, sample.digest())))
            };
            images.entry(&person.name).or_default().extend(person.images.iter().filter(is_new).cloned());
        }
        let people = images.into_iter().map(|(name, images)| Person { name: name.into(), images }).collect();
        Self { name: "pooled".into(), people }
    }
}

/// How many images three people in four have at least, of those who have enough to split at all.
pub(super) fn usual_count(people: &[Person]) -> usize {
    let mut counts: Vec<_> = people.iter().map(|person| person.images.len()).filter(|&count| count >= 2).collect();
    counts.sort_unstable();
    counts.get(counts.len() / 4).copied().unwrap_or(2)
}
