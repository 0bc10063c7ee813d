//! Finding out that a set shows two people, either of whom its template would let in.
//!
//! Frames are linked, most alike first, until two large groups are about to join. One person's frames
//! join through the lights between them, and the groups match; two people's do not.

use super::{Distance, Evidence, measure};
use crate::template::{Compression, PatchSelection, Probe, Recipe, SetError, Template, View};

/// Fewer frames than this cannot tell another person from another light.
const SMALLEST_GROUP: usize = 3;
/// Groups are suspect when the link between them is weaker than this share of the links within each.
const WEAK_LINK: f32 = 0.8;
/// They are two people when their standard score against each other is under this share of the one
/// between the halves of either group, and at least this far from it.
const SCORE_SHARE: f64 = 0.18;
const SCORE_GAP: f64 = 2.5;

/// `recipe` must have a calibration, and `views` must be its own.
pub(super) fn check(recipe: &Recipe, views: &[&View]) -> Result<(), SetError> {
    let views = &views[..views.len().min(View::probed(recipe))];
    for [first, second] in suspects(views) {
        if are_strangers(recipe, &first, &second) == Some(true) {
            let digests = |group: Vec<&View>| group.iter().map(|view| view.digest).collect();
            return Err(SetError::TwoPeople { groups: [first, second].map(digests) });
        }
    }
    Ok(())
}

/// Each pair of large groups that single-linkage clustering joins by a weak link, the larger group first.
fn suspects<'a>(views: &[&'a View]) -> Vec<[Vec<&'a View>; 2]> {
    let pairs = (0..views.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let mut links: Vec<_> = pairs.map(|(i, j)| (views[i].likeness(views[j]), i, j)).collect();
    links.sort_by(|a, b| b.0.total_cmp(&a.0));

    let large = SMALLEST_GROUP.max(views.len().div_ceil(4));
    let mut group_of: Vec<usize> = (0..views.len()).collect();
    let mut strength = vec![0.0; views.len()];
    let mut suspects = Vec::new();
    for (likeness, i, j) in links {
        let (kept, joined) = (group_of[i], group_of[j]);
        if kept == joined {
            continue;
        }
        let members =
            |group| views.iter().zip(&group_of).filter(|(_, of)| **of == group).map(|(view, _)| *view).collect();
        let mut groups: [Vec<&View>; 2] = [kept, joined].map(members);
        let apart = |(group, members): (usize, &Vec<_>)| {
            members.len() >= large && likeness < WEAK_LINK * strength[group] / (members.len() - 1) as f32
        };
        if [kept, joined].into_iter().zip(&groups).all(apart) {
            groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
            suspects.push(groups);
        }
        strength[kept] += strength[joined] + likeness;
        group_of.iter_mut().filter(|group| **group == joined).for_each(|group| *group = kept);
    }
    suspects
}

fn are_strangers(recipe: &Recipe, first: &[&View], second: &[&View]) -> Option<bool> {
    let between = score(recipe, first, second)?;
    // No group scores much beyond this against itself, so most clean sets end here.
    if between < -20.0 * SCORE_SHARE {
        return Some(false);
    }
    let halves = |group: &[&View]| score(recipe, &group[..group.len().div_ceil(2)], &group[group.len().div_ceil(2)..]);
    let within = halves(first)?.max(halves(second)?);
    Some(between > SCORE_SHARE * within && between - within > SCORE_GAP)
}

fn score(recipe: &Recipe, enrolled: &[&View], probed: &[&View]) -> Option<f64> {
    let (template, _) = Template::of_views(recipe, enrolled, Compression::Svd).ok()?;
    let probe = Probe::of_views(recipe, probed, &PatchSelection::default()).ok()?;
    // Every row counts: one person with and without glasses differs in some rows only.
    Evidence::new(&probe, &template, &measure(&probe, &template, Distance::default()).patches)?
        .deviation(recipe.settings())
}
