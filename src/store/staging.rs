//! Hidden galleries. One is filled over many transactions and then named in one, or loses its name
//! in one and is then emptied over many, so a gallery of any size comes and goes all at once.

use super::patience::Within;
use super::{GalleryKey, Result, Store, WholeSubject, Write};

impl Store {
    /// The hidden galleries that are being erased, or have not grown since `time`.
    pub async fn abandoned_galleries(&self, time: i64) -> Result<Vec<GalleryKey>> {
        let query = sqlx::query_scalar("SELECT id FROM galleries WHERE name IS NULL AND COALESCE(filled_at, 0) < $1");
        Ok(query.bind(time).fetch_all(&self.pool).within(self.patience).await?)
    }
}

impl Write {
    /// What is erased from `source` from now on is erased from the new gallery too.
    pub async fn begin_staging(&mut self, recipe: &str, source: Option<GalleryKey>, now: i64) -> Result<GalleryKey> {
        let query =
            sqlx::query_scalar("INSERT INTO galleries (recipe, source_id, filled_at) VALUES ($1, $2, $3) RETURNING id");
        Ok(query.bind(recipe).bind(source).bind(now).fetch_one(&mut *self.transaction).within(self.patience).await?)
    }

    /// Notes that a hidden gallery is still wanted. `false` if it has been given up.
    pub async fn keep_staging(&mut self, gallery: GalleryKey, now: i64) -> Result<bool> {
        let query = sqlx::query("UPDATE galleries SET filled_at = $2 WHERE id = $1 AND filled_at IS NOT NULL");
        Ok(query.bind(gallery).bind(now).execute(&mut *self.transaction).within(self.patience).await?.rows_affected()
            == 1)
    }

    /// Puts a subject in a hidden gallery, in place of any of its name.
    pub async fn stage(&mut self, gallery: GalleryKey, subject: WholeSubject, code: Vec<u8>) -> Result<()> {
        let WholeSubject { row, template, samples } = subject;
        let query = sqlx::query("DELETE FROM subjects WHERE gallery_id = $1 AND name = $2");
        query.bind(gallery).bind(&row.name).execute(&mut *self.transaction).within(self.patience).await?;
        let key = sqlx::query_scalar(
            "INSERT INTO subjects
                 (gallery_id, name, revision, image_count, report, quality, metadata, created_at, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id",
        )
        .bind(gallery)
        .bind(row.name)
        .bind(row.revision)
        .bind(row.image_count)
        .bind(row.report)
        .bind(row.quality)
        .bind(row.metadata)
        .bind(row.created_at)
        .bind(row.updated_at)
        .fetch_one(&mut *self.transaction)
        .within(self.patience)
        .await?;
        self.add_samples(key, 0, samples).await?;
        self.set_template(gallery, key, template, code).await
    }

    /// Names a hidden gallery, hiding any other of that name.
    pub async fn publish(&mut self, gallery: GalleryKey, name: &str) -> Result<()> {
        // Announced before the other's end, so that no server is ever without the name.
        self.announce(Some(gallery), None).await?;
        if let Some(other) = self.gallery_named(name).await? {
            self.hide_gallery(other.key).await?;
        }
        let query = sqlx::query("UPDATE galleries SET name = $2, source_id = NULL, filled_at = NULL WHERE id = $1");
        query.bind(gallery).bind(name).execute(&mut *self.transaction).within(self.patience).await?;
        Ok(())
    }

    /// Takes a gallery out of use for good, with any that is being rebuilt from it.
    pub async fn hide_gallery(&mut self, gallery: GalleryKey) -> Result<()> {
        let query = sqlx::query("UPDATE galleries SET name = NULL, filled_at = NULL WHERE id = $1 OR source_id = $1");
        query.bind(gallery).execute(&mut *self.transaction).within(self.patience).await?;
        self.announce(Some(gallery), None).await
    }

    /// Deletes a part of a hidden gallery, and says whether more is left. One with a name is left alone.
    pub async fn purge_some(&mut self, gallery: GalleryKey) -> Result<bool> {
        let query = sqlx::query("UPDATE galleries SET filled_at = NULL WHERE id = $1 AND name IS NULL");
        if query.bind(gallery).execute(&mut *self.transaction).within(self.patience).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let query = sqlx::query(
            "DELETE FROM subjects WHERE id IN (
                 SELECT id FROM subjects
                 WHERE gallery_id IN (SELECT id FROM galleries WHERE id = $1 OR source_id = $1) LIMIT 64)",
        );
        if query.bind(gallery).execute(&mut *self.transaction).within(self.patience).await?.rows_affected() > 0 {
            return Ok(true);
        }
        self.erases = true;
        sqlx::query("DELETE FROM galleries WHERE id = $1")
            .bind(gallery)
            .execute(&mut *self.transaction)
            .within(self.patience)
            .await?;
        Ok(false)
    }
}
