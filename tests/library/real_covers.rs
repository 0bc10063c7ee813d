//! The decision on real faces that wear the same cover. Run with `--nocapture` to see the table.

use facespan::face::Frame;
use facespan::search::{Distance, compare};
use facespan::template::{PatchSelection, Probe, Recipe, Template};
use image::GrayImage;
use image::imageops::fast_blur;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::covers::Cover;
use crate::people::{frames, recipe};
use crate::photos::folder;

/// Each person's first images are for enrolling, and the rest for probing.
const ENROLLED: usize = 8;
const PROBED: usize = 6;

/// With the least percent of owners that must be matched after enrolling eight images: in the cover, and without it.
const COVERS: [(Cover, [f64; 2]); 7] = [
    (Cover::Rims, [90.0, 65.0]),
    (Cover::DarkGlasses, [90.0, 80.0]),
    (Cover::PlainMask, [85.0, 80.0]),
    (Cover::PleatedMask, [85.0, 85.0]),
    (Cover::PrintedMask, [85.0, 85.0]),
    (Cover::StripedScarf, [90.0, 0.0]),
    (Cover::RimsAndMask, [0.0, 0.0]),
];

/// How a cover gets onto an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Wearing {
    /// Under the image's own light, and up to two pixels from its place.
    Lit,
    /// Pixel for pixel the same in every image.
    Pasted,
}

/// A face, and the light on it.
struct Sitting {
    face: GrayImage,
    light: GrayImage,
}

fn yale_b() -> Vec<Vec<Sitting>> {
    let person = |(seed, path): (usize, std::path::PathBuf)| {
        let mut files = folder(path.to_str().unwrap());
        files.shuffle(&mut ChaCha8Rng::seed_from_u64(seed as u64));
        let faces = files[..ENROLLED + PROBED].iter().map(|file| image::open(file).unwrap().into_luma8());
        faces.map(|face| Sitting { light: fast_blur(&face, 12.0), face }).collect()
    };
    folder("data/yale-b").into_par_iter().enumerate().map(person).collect()
}

fn dressed(recipe: &Recipe, people: &[Vec<Sitting>], worn: Option<(Cover, Wearing)>) -> Vec<Vec<Frame>> {
    let person = |(seed, sittings): (usize, &Vec<Sitting>)| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed as u64);
        let dress = |Sitting { face, light }: &Sitting| match worn {
            Some((cover, Wearing::Lit)) => {
                cover.draw(face, [(); 2].map(|()| rng.random_range(-2..=2)), |x, y| light[(x, y)][0])
            }
            Some((cover, Wearing::Pasted)) => cover.draw(face, [0, 0], |_, _| 130),
            None => face.clone(),
        };
        frames(recipe, &sittings.iter().map(dress).collect::<Vec<_>>())
    };
    people.par_iter().enumerate().map(person).collect()
}

/// Each person's template; `None` if the images show nothing.
fn templates(recipe: &Recipe, people: &[Vec<Frame>], images: usize) -> Vec<Option<Template>> {
    people.par_iter().map(|frames| Some(Template::new(recipe, &frames[..images]).ok()?.0)).collect()
}

/// Probes of so many images, each with its person.
fn probes(recipe: &Recipe, people: &[Vec<Frame>], images: usize) -> Vec<(usize, Option<Probe>)> {
    let encode = |set| Probe::new(recipe, set, &PatchSelection::default()).ok();
    let people = people.par_iter().enumerate();
    people
        .flat_map_iter(|(person, frames)| frames[ENROLLED..].chunks(images).map(move |set| (person, encode(set))))
        .collect()
}

/// The confidence of every attempt at a gallery of one, by its owner or else by strangers.
fn attempts(probes: &[(usize, Option<Probe>)], templates: &[Option<Template>], by_owner: bool) -> Vec<f64> {
    let confidence = |(probe, template)| compare(probe, template, Distance::default()).comparison.confidence;
    let attempts = probes.par_iter().flat_map_iter(|(person, probe)| {
        let tried = templates.iter().enumerate().filter(move |(owner, _)| (owner == person) == by_owner);
        tried.map(move |(_, template)| probe.as_ref().zip(template.as_ref()).map_or(0.0, confidence))
    });
    attempts.collect()
}

fn percent(confidences: &[f64], least: f64) -> f64 {
    100.0 * confidences.iter().filter(|&&confidence| confidence >= least).count() as f64 / confidences.len() as f64
}

#[test]
#[ignore = "needs real faces"]
fn the_false_match_rate_holds_for_people_in_the_same_cover_and_owners_are_still_matched() {
    let (recipe, people) = (recipe(json!({})), yale_b());
    let bare = dressed(&recipe, &people, None);
    let bare = [1, ENROLLED].map(|images| templates(&recipe, &bare, images));
    let mut misses = Vec::new();
    println!("cover        wearing enrolled probed strangers owners owners enrolled bare");
    for (cover, [least_owners, least_recognised]) in COVERS {
        let mut all_strangers = Vec::new();
        for wearing in [Wearing::Lit, Wearing::Pasted] {
            // Pasted rims are lost among shadows of their own grey, and the mask hides the rest: a documented excess.
            let limit = if (cover, wearing) == (Cover::RimsAndMask, Wearing::Pasted) { 5.0 } else { 1.0 };
            let covered = dressed(&recipe, &people, Some((cover, wearing)));
            let probes = [1, 3].map(|images| (images, probes(&recipe, &covered, images)));
            for (enrolled, bare) in [1, ENROLLED].into_iter().zip(&bare) {
                let covered = templates(&recipe, &covered, enrolled);
                for (probed, probes) in &probes {
                    let by_strangers = attempts(probes, &covered, false);
                    let strangers = percent(&by_strangers, 0.99);
                    let [owners, recognised] =
                        [&covered, bare].map(|kept| percent(&attempts(probes, kept, true), 0.99));
                    let case =
                        format!("{:12} {:7} {enrolled:8} {probed:6}", format!("{cover:?}"), format!("{wearing:?}"));
                    println!("{case} {strangers:9.2} {owners:6.0} {recognised:20.0}");
                    if strangers > limit
                        || enrolled == ENROLLED && (owners < least_owners || recognised < least_recognised)
                    {
                        misses.push(case);
                    }
                    all_strangers.extend(by_strangers);
                }
            }
        }
        // One case has too few attempts to measure a rate this low.
        let verified = percent(&all_strangers, 0.999);
        println!("{cover:?}: {verified:.3}% of {} strangers verified", all_strangers.len());
        if verified > 0.1 {
            misses.push(format!("{cover:?} verified"));
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
