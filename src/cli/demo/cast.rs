//! The demo's synthetic people, and their pictures.

use std::fs;
use std::path::Path;

use anyhow::Result;
use image::GrayImage;
use rayon::prelude::*;

use crate::http::{SampleSet, Samples};
use crate::service::{GalleryName, png};
use crate::synthetic::{Head, Light};

pub const ENROLLED: [&str; 8] = ["alice", "bob", "carol", "dan", "erin", "frank", "grace", "heidi"];
/// A stranger, until the user enrols him.
pub const NEWCOMER: &str = "ivan";
pub const ENROLMENT_LIGHTS: usize = 16;
pub const PROBE_LIGHTS: usize = 3;
/// From the bridge of the nose down, as a share of the frame's height.
const MASK_TOP: f32 = 0.42;
const MASK_GREY: u8 = 176;

/// Some pictures of one person.
pub struct Sitting {
    pub label: String,
    /// Where they are, in the demo's folder and on its server.
    pub folder: String,
    files: Vec<Vec<u8>>,
}

pub struct Cast {
    /// Of [`ENROLLED`], in order.
    pub enrolments: Vec<Sitting>,
    pub probes: Vec<Sitting>,
    newcomer: Sitting,
}

impl Cast {
    pub fn render() -> Self {
        let people: Vec<(u64, &str)> = (1..).zip(ENROLLED.into_iter().chain([NEWCOMER])).collect();
        let sittings = people.into_par_iter().map(|(seed, name)| {
            let head = Head::new(seed);
            let under = |seed, count| Light::varied(seed, count).iter().map(|light| head.render(light)).collect();
            let probe: Vec<GrayImage> = under(2 * seed + 1, PROBE_LIGHTS);
            let label = if name == NEWCOMER { format!("{name}, not enrolled") } else { name.to_owned() };
            let mut probes = vec![Sitting::new(label, &format!("probes/{name}"), &probe)];
            if name == ENROLLED[0] {
                let masked: Vec<_> = probe.into_iter().map(masked).collect();
                probes.push(Sitting::new(format!("{name}, masked"), &format!("probes/{name}-masked"), &masked));
            }
            (Sitting::new(name.to_owned(), &format!("enrol/{name}"), &under(2 * seed, ENROLMENT_LIGHTS)), probes)
        });
        let (mut enrolments, probes): (Vec<_>, Vec<_>) = sittings.unzip();
        let newcomer = enrolments.pop().expect("the newcomer is last");
        Self { enrolments, probes: probes.into_iter().flatten().collect(), newcomer }
    }

    pub fn save(&self, root: &Path) -> Result<()> {
        for sitting in self.enrolments.iter().chain(&self.probes).chain([&self.newcomer]) {
            fs::create_dir_all(root.join(&sitting.folder))?;
            sitting.paths().zip(&sitting.files).try_for_each(|(path, png)| fs::write(root.join(path), png))?;
        }
        Ok(())
    }

    pub fn samples(&self, gallery: &GalleryName) -> Samples {
        let set = |sitting: &Sitting| SampleSet { label: sitting.label.clone(), images: sitting.paths().collect() };
        let files = self.probes.iter().chain([&self.newcomer]).flat_map(|sitting| sitting.paths().zip(&sitting.files));
        Samples {
            gallery: Some(gallery.clone()),
            probes: self.probes.iter().map(set).collect(),
            enrolments: vec![set(&self.newcomer)],
            files: files.map(|(path, png)| (path, png.clone().into())).collect(),
        }
    }
}

impl Sitting {
    fn new(label: String, folder: &str, images: &[GrayImage]) -> Self {
        let files = images.iter().map(|image| png(image.clone()).expect("memory takes any write")).collect();
        Self { label, folder: format!("samples/{folder}"), files }
    }

    pub fn paths(&self) -> impl Iterator<Item = String> {
        (1..=self.files.len()).map(|number| format!("{}/{number}.png", self.folder))
    }
}

/// Under a plain mask, whose edge rises over the nose.
fn masked(mut face: GrayImage) -> GrayImage {
    let [width, height] = [face.width(), face.height()].map(|side| side as f32);
    for (x, y, pixel) in face.enumerate_pixels_mut() {
        let off_centre = x as f32 / width - 0.5;
        if y as f32 / height > MASK_TOP + 0.2 * off_centre * off_centre {
            pixel.0 = [MASK_GREY];
        }
    }
    face
}
