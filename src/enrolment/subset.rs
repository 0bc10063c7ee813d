//! The frames of a set that are examined for other people, and how they fall into groups.

use crate::decision::Evidence;
use crate::registration::Digest;
use crate::template::{Compression, Distance, PatchSelection, Probe, Recipe, Template, View, measure};

/// A link is weak for a group when it is under this share of the links within it.
const WEAK_LINK: f32 = 0.8;

/// A fair sample of a set, of bounded size. A frame is known by its place in it.
pub(super) struct Subset<'a> {
    recipe: &'a Recipe,
    views: &'a [&'a View],
    /// Every pair of frames with its likeness, the most alike first.
    pub links: Vec<(f32, [usize; 2])>,
}

impl<'a> Subset<'a> {
    /// `recipe` must have a calibration, and `views` must be its own.
    pub fn new(recipe: &'a Recipe, views: &'a [&'a View]) -> Self {
        let views = &views[..views.len().min(View::probed(recipe))];
        let pairs = (0..views.len()).flat_map(|i| (0..i).map(move |j| [i, j]));
        let mut links: Vec<_> = pairs.map(|[i, j]| (views[i].likeness(views[j]), [i, j])).collect();
        links.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { recipe, views, links }
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn digests(&self, frames: &[usize]) -> Vec<Digest> {
        frames.iter().map(|&frame| self.views[frame].digest).collect()
    }

    /// The mean likeness of the pairs that have a frame in each group.
    pub fn likeness(&self, first: &[usize], second: &[usize]) -> f32 {
        let spans = |i, j| first.contains(i) && second.contains(j);
        let links = self.links.iter().filter(|(_, [i, j])| spans(i, j) || spans(j, i));
        let (sum, count) = links.fold((0.0, 0.0), |(sum, count), (likeness, _)| (sum + likeness, count + 1.0));
        sum / count
    }

    /// The standard score among strangers of one group against another. `None` if they share no patch.
    pub fn score(&self, enrolled: &[usize], probed: &[usize]) -> Option<f64> {
        let views = |frames: &[usize]| frames.iter().map(|&frame| self.views[frame]).collect::<Vec<_>>();
        let (template, _) = Template::of_views(self.recipe, &views(enrolled), Compression::Svd).ok()?;
        let probe = Probe::of_views(self.recipe, &views(probed), &PatchSelection::default()).ok()?;
        // Every row counts: one person with and without glasses differs in some rows only.
        Evidence::new(&probe, &template, &measure(&probe, &template, Distance::default()).patches)?
            .deviation(self.recipe.settings())
    }
}

/// Single-linkage clustering, a link at a time.
pub(super) struct Groups {
    group_of: Vec<usize>,
    members: Vec<Vec<usize>>,
    /// The sum of the links that made each group.
    strength: Vec<f32>,
}

impl Groups {
    /// Each frame alone.
    pub fn new(frames: usize) -> Self {
        let members = (0..frames).map(|frame| vec![frame]).collect();
        Self { group_of: (0..frames).collect(), members, strength: vec![0.0; frames] }
    }

    /// The frames that are in a group with this one, in order.
    pub fn with(&self, frame: usize) -> &[usize] {
        &self.members[self.group_of[frame]]
    }

    /// Whether the link is between two groups of at least `smallest` frames, and weak for both.
    pub fn is_weak(&self, (likeness, [i, j]): (f32, [usize; 2]), smallest: usize) -> bool {
        let is_tighter = |frame: usize| {
            let size = self.with(frame).len();
            size >= smallest && likeness < WEAK_LINK * self.strength[self.group_of[frame]] / (size - 1) as f32
        };
        self.group_of[i] != self.group_of[j] && is_tighter(i) && is_tighter(j)
    }

    pub fn join(&mut self, (likeness, frames): (f32, [usize; 2])) {
        let [kept, joined] = frames.map(|frame| self.group_of[frame]);
        if kept != joined {
            self.strength[kept] += self.strength[joined] + likeness;
            for frame in std::mem::take(&mut self.members[joined]) {
                self.group_of[frame] = kept;
                self.members[kept].push(frame);
            }
            self.members[kept].sort_unstable();
        }
    }

    pub fn largest_first(mut self) -> Vec<Vec<usize>> {
        self.members.retain(|group| !group.is_empty());
        self.members.sort_by_key(|group| std::cmp::Reverse(group.len()));
        self.members
    }
}
