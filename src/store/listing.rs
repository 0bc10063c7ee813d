//! A gallery's subjects by name, narrowed to the names that contain a text.

use std::sync::LazyLock;

use sqlx::AssertSqlSafe;

use super::patience::Within;
use super::{GalleryKey, Result, Store, SubjectRow};

/// Each letter beyond ASCII that folding changes, and what it becomes. No later plane has letters with case.
static FOLDS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    ('\u{80}'..'\u{20000}').map(|letter| (letter, fold(letter))).filter(|(letter, folded)| letter != folded).collect()
});

impl Store {
    /// Up to `limit` subjects whose names sort after `after` and contain `text` in any case, by name.
    pub async fn list_subjects(
        &self,
        gallery: GalleryKey,
        text: &str,
        after: &str,
        limit: u32,
    ) -> Result<Vec<SubjectRow>> {
        let text: String = text.chars().map(fold).collect();
        // In both engines `lower` knows only ASCII here, so the text's other letters are folded one by one.
        let folds: Vec<_> = FOLDS.iter().filter(|(_, folded)| text.contains(*folded)).collect();
        let wrap = |name, n: usize| format!("replace({name}, ${}, ${})", 2 * n + 5, 2 * n + 6);
        let name = (0..folds.len()).fold("lower(name)".to_owned(), wrap);
        let mut query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT * FROM subjects WHERE gallery_id = $1 AND name > $2 AND {name} LIKE $3 ESCAPE '!'
             ORDER BY name LIMIT $4"
        )));
        let pattern = format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        query = query.bind(gallery).bind(after).bind(pattern).bind(i64::from(limit));
        for (letter, folded) in folds {
            query = query.bind(letter.to_string()).bind(folded.to_string());
        }
        Ok(query.fetch_all(&self.pool).within(self.patience).await?)
    }
}

/// One letter for all its cases. Going by way of the capital joins `ς` with `σ`, and Turkish `ı` and `İ` with `i`.
fn fold(letter: char) -> char {
    let capital = Some(letter.to_uppercase()).filter(|capital| capital.len() == 1).and_then(|mut one| one.next());
    capital.unwrap_or(letter).to_lowercase().next().unwrap_or(letter)
}
