//! The decision and the check for two people, on real faces. Run with `--nocapture` to see the figures.

use facespan::face::{Frame, Photo};
use facespan::search::{Distance, Enrolled, compare};
use facespan::template::{PatchSelection, Probe, Recipe, SetError, Template};
use image::imageops::blur;
use image::{GrayImage, ImageFormat};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::people::{encode, recipe};
use crate::photos::{REGISTRAR, folder};

/// A set's recipe, and each person's frames in a seeded order. `sigma` blurs the files first.
pub fn people(set: &str, sigma: f32) -> (Recipe, Vec<Vec<Frame>>) {
    let recipe = recipe(json!({"alignment": if ["orl", "caltech"].contains(&set) { "detect" } else { "aligned" }}));
    let person = |path: std::path::PathBuf| {
        let soften = |face: GrayImage| if sigma > 0.0 { blur(&face, sigma) } else { face };
        let paths = folder(path.to_str().unwrap());
        let files: Vec<_> = paths
            .par_iter()
            .map(|file| encode(soften(image::open(file).unwrap().into_luma8()), ImageFormat::Pnm))
            .collect();
        let photos: Vec<_> = files.iter().map(|bytes| Photo { bytes, eyes: None, face: None }).collect();
        let mut frames: Vec<_> =
            REGISTRAR.register(&photos, recipe.framing()).into_iter().flatten().map(|face| face.frame).collect();
        frames.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        frames
    };
    let people = folder(&format!("data/{set}")).into_iter().map(person).collect();
    (recipe, people)
}

#[test]
#[ignore = "needs the models and real faces"]
fn the_false_match_rate_holds_with_one_person_enrolled_and_with_blur() {
    for (set, sigma) in [
        ("yale-b", 0.0),
        ("yale-b", 2.0),
        ("yale-b", 4.0),
        ("yale-b", 8.0),
        ("pie-illum", 0.0),
        ("orl", 0.0),
        ("orl", 1.5),
    ] {
        let (recipe, mut people) = people(set, sigma);
        people.truncate(24);
        let full = if set == "orl" { 6 } else { 16 };
        for enrolled in [1, full] {
            let templates: Vec<_> =
                people.par_iter().map(|frames| Template::new(&recipe, &frames[..enrolled]).unwrap().0).collect();
            let attempts = |(person, frames): (usize, &Vec<Frame>)| {
                let sets = frames[full..full + 4].chunks(1).chain([&frames[full..full + 3]]);
                let probes = sets.filter_map(|set| Probe::new(&recipe, set, &PatchSelection::default()).ok());
                let tries = probes.flat_map(|probe| {
                    templates.iter().map(move |template| compare(&probe, template, Distance::default())).enumerate()
                });
                tries.map(|(owner, verdict)| (owner == person, verdict.comparison.confidence)).collect::<Vec<_>>()
            };
            let attempts: Vec<_> = people.par_iter().enumerate().flat_map(attempts).collect();
            let percent = |owner: bool, least: f64| {
                let theirs = || attempts.iter().filter(|attempt| attempt.0 == owner);
                100.0 * theirs().filter(|attempt| attempt.1 >= least).count() as f64 / theirs().count() as f64
            };
            let (searches, verifications, owners) = (percent(false, 0.99), percent(false, 0.999), percent(true, 0.99));
            println!(
                "{set}, blur {sigma}, {enrolled} enrolled: strangers {searches:.2}% and {verifications:.2}%, owners {owners:.0}%"
            );
            assert!(searches <= 1.0 && verifications <= 0.1);
        }
    }
}

#[test]
#[ignore = "needs the models and real faces"]
fn clean_sets_enrol_and_most_sets_of_two_people_do_not() {
    for set in ["yale-b", "pie-illum", "pie-lights", "orl", "caltech"] {
        let (recipe, mut people) = people(set, 0.0);
        let refused = |frames: &[Frame]| matches!(Enrolled::new(&recipe, frames), Err(SetError::TwoPeople { .. }));
        let clean: Vec<&[Frame]> =
            people.iter().flat_map(|frames| [6, 8, 16, 64].map(|count| &frames[..count.min(frames.len())])).collect();
        assert_eq!(clean.par_iter().filter(|frames| refused(frames)).count(), 0, "clean sets of {set}");

        people.retain(|frames| frames.len() >= 8);
        let caught = people.par_windows(2).filter(|pair| refused(&[&pair[0][..8], &pair[1][..8]].concat())).count();
        println!("{set}: {caught} of {} sets of 8 and 8 were refused", people.len() - 1);
        assert!(4 * caught >= 3 * (people.len() - 1));
    }
}
