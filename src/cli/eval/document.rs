//! A report's content, which the terminal and the HTML page both show.

use super::plot::Plot;
use crate::cli::output::{inert, table};

/// The terminal shows this many rows of a list.
const LISTED: usize = 20;

pub struct Document {
    pub title: &'static str,
    pub facts: Vec<(&'static str, String)>,
    pub sections: Vec<Section>,
}

/// One with no rows is for the HTML page alone.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub text: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether the rows are names and sentences rather than figures.
    pub is_list: bool,
    pub plots: Vec<Plot>,
}

impl Document {
    /// Adds a list, unless it is empty.
    pub fn list(&mut self, title: &str, header: [&str; 2], rows: Vec<Vec<String>>) {
        if !rows.is_empty() {
            let (title, header) = (format!("{title} ({})", rows.len()), header.map(String::from).into());
            self.sections.push(Section { title, header, rows, is_list: true, ..Section::default() });
        }
    }

    /// Everything but the plots.
    pub fn text(&self) -> String {
        let facts: Vec<_> = self.facts.iter().map(|(name, fact)| format!("{name:<10} {}", inert(fact))).collect();
        let sections = self.sections.iter().filter(|section| !section.rows.is_empty()).map(Section::text);
        [facts.join("\n")].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n")
    }
}

impl Section {
    fn text(&self) -> String {
        let shown = if self.is_list { LISTED } else { usize::MAX };
        let header: Vec<_> = self.header.iter().map(String::as_str).collect();
        let rows = self.rows.iter().take(shown).cloned();
        let mut lines = vec![inert(&self.title), inert(&self.text), table(&header, rows)];
        if self.rows.len() > shown {
            lines.push(format!(" and {} more, which --json and --html list", self.rows.len() - shown));
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

/// A share as a percentage without its sign. Only a true zero is written as 0.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0".into(),
        100.0 => "100".into(),
        small @ ..0.01 => format!("{small:.4}"),
        usual => format!("{usual:.2}"),
    }
}

/// A setting or an axis's tick, with no needless digits.
pub fn short(number: f64) -> String {
    // Adding zero turns -0 into 0.
    ((number * 1e9).round() / 1e9 + 0.0).to_string()
}

pub fn short_percent(share: f64) -> String {
    format!("{}%", short(100.0 * share))
}
