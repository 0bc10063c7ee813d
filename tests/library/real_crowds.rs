//! The check for a crowd, on real faces. Run with `--nocapture` to see the figures.

use facespan::face::Frame;
use facespan::search::{Distance, Enrolled, compare};
use facespan::template::{PatchSelection, Probe};
use rayon::prelude::*;

use crate::real_people::people;

const TRIALS: usize = 8;

#[test]
#[ignore = "needs the models and real faces"]
fn most_crowds_are_refused() {
    let mut missed = Vec::new();
    for set in ["yale-b", "pie-illum", "pie-lights", "orl", "caltech"] {
        let (recipe, people) = people(set, 0.0);
        for (count, each) in [(3, 1), (9, 1), (20, 1), (3, 8), (5, 8), (9, 3), (9, 8), (20, 8)] {
            let enough: Vec<_> = people.iter().filter(|frames| frames.len() >= each).collect();
            if enough.len() < count {
                continue;
            }
            // `None` if the crowd is refused, or else whether each of up to 12 outsiders matches it.
            let trial = |trial: usize| {
                let mut turn = enough.iter().cycle().skip(trial * enough.len() / TRIALS).take(enough.len());
                let some = |frames: &&Vec<Frame>| frames.iter().cycle().skip(trial).take(each).cloned().collect();
                let crowd: Vec<Vec<Frame>> = turn.by_ref().take(count).map(some).collect();
                let template = Enrolled::new(&recipe, &crowd.concat()).ok()?.template;
                let probe = |frames: &&Vec<Frame>| Probe::new(&recipe, &frames[..1], &PatchSelection::default()).ok();
                let confidence = |probe| compare(&probe, &template, Distance::default()).comparison.confidence;
                Some(turn.take(12).filter_map(probe).map(|probe| confidence(probe) >= 0.99).collect::<Vec<_>>())
            };
            let accepted: Vec<_> = (0..TRIALS).into_par_iter().filter_map(trial).collect();
            let (refused, outsiders) = (TRIALS - accepted.len(), accepted.concat());
            let matched = outsiders.iter().filter(|&&matched| matched).count();
            println!(
                "{set}, {count} people × {each}: {refused} of {TRIALS} refused; {matched} of {} outsiders matched the rest",
                outsiders.len()
            );
            // In one light, a few of PIE's tiny crops of strangers are as alike as one person's blurred ones.
            let enough_images = if set.starts_with("pie") { 72 } else { 20 };
            if count >= 9 && count * each >= enough_images && 4 * refused < 3 * TRIALS {
                missed.push((set, count, each));
            }
        }
    }
    assert_eq!(missed, []);
}
