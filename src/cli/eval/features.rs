//! The tables that set the features beside each other, alone and fused.

use super::document::{Section, percent, short_percent};
use crate::eval::{Evaluation, PairAccuracy};

/// A row's title, and its figure in one column, or `None` if it does not apply.
type Row<'a, T> = (&'a str, fn(&T) -> Option<f64>);

/// `columns` name what was compared.
fn table<T>(title: &str, text: &str, columns: &[(String, T)], rows: &[Row<'_, T>]) -> Section {
    let row = |&(name, figure): &Row<'_, T>| {
        let cells = columns.iter().map(|(_, found)| Some(percent(figure(found)?) + "%"));
        [Some(name.to_owned())].into_iter().chain(cells).collect::<Option<Vec<_>>>()
    };
    Section {
        title: title.into(),
        text: text.into(),
        header: [String::new()].into_iter().chain(columns.iter().map(|(name, _)| name.clone())).collect(),
        rows: rows.iter().filter_map(row).collect(),
        ..Section::default()
    }
}

pub fn of_sets(columns: &[(String, Evaluation)], fmr: f64) -> Section {
    let misses = format!("FNMR at FMR {}", short_percent(fmr));
    table::<Evaluation>(
        "Each feature",
        "The same sets, decided by both features and by each alone.",
        columns,
        &[
            ("Rank-1", |found| Some(found.rates.rank1.value)),
            (&misses, |found| Some(found.rates.fnmr.value)),
            ("Identified", |found| Some(found.decisions.as_ref()?.identified.value)),
            ("Strangers accepted", |found| Some(found.decisions.as_ref()?.strangers_accepted.value)),
            ("Verified", |found| Some(found.decisions.as_ref()?.verified.value)),
            ("Impostors verified", |found| Some(found.decisions.as_ref()?.impostors_verified.value)),
        ],
    )
}

pub fn of_pairs(columns: &[(String, PairAccuracy)], folds: usize, fmr: f64) -> Section {
    let misses = format!("FNMR at FMR {}", short_percent(fmr));
    let threshold = match folds {
        1 => "With one fold, the threshold is the best for these very pairs.",
        _ => "Each fold is judged at the threshold that is best for the others.",
    };
    table::<PairAccuracy>(
        "Pairs",
        &format!("{threshold} Verified is what the server answers."),
        columns,
        &[
            ("Accuracy", |found| Some(found.accuracy.value)),
            ("Its deviation over the folds", |found| Some(found.accuracy.deviation)),
            (&misses, |found| Some(found.fnmr)),
            ("Verified", |found| found.verified),
            ("Impostors verified", |found| found.impostors_verified),
        ],
    )
}
