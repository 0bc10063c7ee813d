use super::*;

fn lamp(azimuth: f32, elevation: f32) -> Light {
    Light { azimuth, elevation, ambient: 0.0 }
}

/// The mean level of the square that reaches `radius` pixels from a point.
fn level(image: &GrayImage, [x, y]: [f32; 2], radius: u32) -> f32 {
    let side = 2 * radius + 1;
    let square = image::imageops::crop_imm(image, x as u32 - radius, y as u32 - radius, side, side);
    square.to_image().iter().map(|&value| f32::from(value)).sum::<f32>() / (side * side) as f32
}

/// The angle in degrees between two images' horizontal gradients, which light changes little.
fn angle(a: &GrayImage, b: &GrayImage) -> f32 {
    let gradients = |image| -> Vec<f32> {
        let small = image::imageops::thumbnail(image, 42, 48);
        small.windows(2).map(|pair| f32::from(pair[1]) - f32::from(pair[0])).collect()
    };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (a, b) = (gradients(a), gradients(b));
    (dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).acos().to_degrees()
}

#[test]
fn a_seed_always_gives_the_same_frame() {
    let frame = |seed| Head::new(seed).render(&lamp(20.0, 10.0));
    assert_eq!(frame(7).dimensions(), (168, 192));
    assert_eq!(frame(7), frame(7));
    assert_ne!(frame(7), frame(8));
}

#[test]
fn people_resemble_themselves_more_than_each_other() {
    let heads: Vec<Head> = (0..8).map(Head::new).collect();
    let gallery: Vec<GrayImage> = heads.iter().map(|head| head.render(&lamp(0.0, 0.0))).collect();
    for (person, head) in heads.iter().enumerate() {
        let probe = head.render(&lamp(5.0, 5.0));
        let own = angle(&probe, &gallery[person]);
        let closer = gallery.iter().filter(|other| angle(&probe, other) <= own);
        assert_eq!(closer.count(), 1, "person {person}");
    }
}

#[test]
fn the_nose_casts_its_shadow_away_from_the_lamp() {
    let head = Head::new(1);
    let (left, right) = ([50.0, 92.0], [118.0, 92.0]);
    for (azimuth, lit, shaded) in [(60.0, right, left), (-60.0, left, right)] {
        let frame = head.render(&lamp(azimuth, 0.0));
        assert!(level(&frame, lit, 2) > 40.0);
        assert!(level(&frame, shaded, 2) < 5.0);
    }
}

#[test]
fn a_photograph_has_its_eyes_where_it_says() {
    let shot = Shot { centre: [250.0, 220.0], eye_distance: 120.0, tilt_degrees: 20.0, ..Shot::default() };
    for seed in 0..3 {
        let Photograph { image, eyes } = Head::new(seed).photograph(&lamp(0.0, 0.0), &shot);
        assert_eq!(image.dimensions(), (640, 480));
        assert!(eyes[0][0] < eyes[1][0] && eyes[0][1] < eyes[1][1]);
        for eye in eyes {
            assert!(level(&image, eye, 5) < 0.5 * level(&image, shot.centre, 5), "seed {seed}");
        }
    }
}

#[test]
fn varied_lights_come_from_every_side_within_75_degrees() {
    let directions: Vec<[f32; 3]> = Light::varied(3, 16).iter().map(Light::direction).collect();
    assert_eq!(directions.len(), 16);
    assert!(directions.iter().all(|towards| towards[2] >= 75f32.to_radians().cos()));
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        assert!(directions.iter().any(|towards| sign * towards[axis] > 0.4));
    }
}
