//! Subject rows: reading, listing, metadata and erasure.

use sqlx::AssertSqlSafe;

use super::{GalleryKey, Result, Store, SubjectKey};

#[derive(sqlx::FromRow)]
pub struct SubjectRow {
    #[sqlx(rename = "id")]
    pub key: SubjectKey,
    pub name: String,
    pub revision: i64,
    pub image_count: i64,
    pub report: String,
    pub metadata: String,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Store {
    pub async fn subject(&self, gallery: GalleryKey, name: &str) -> Result<Option<SubjectRow>> {
        Ok(sqlx::query_as("SELECT * FROM subjects WHERE gallery_id = $1 AND name = $2")
            .bind(gallery)
            .bind(name)
            .fetch_optional(&self.pool)
            .await?)
    }

    /// Those of `keys` that still exist, in no order.
    pub async fn subjects(&self, keys: &[SubjectKey]) -> Result<Vec<SubjectRow>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let parameters: Vec<String> = (1..=keys.len()).map(|n| format!("${n}")).collect();
        let sql = format!("SELECT * FROM subjects WHERE id IN ({})", parameters.join(","));
        let query = sqlx::query_as(AssertSqlSafe(sql));
        let query = keys.iter().fold(query, |query, key| query.bind(*key));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Up to `limit` subjects whose names sort after `after`, by name.
    pub async fn subjects_after(&self, gallery: GalleryKey, after: &str, limit: u32) -> Result<Vec<SubjectRow>> {
        Ok(sqlx::query_as("SELECT * FROM subjects WHERE gallery_id = $1 AND name > $2 ORDER BY name LIMIT $3")
            .bind(gallery)
            .bind(after)
            .bind(i64::from(limit))
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn set_metadata(
        &self,
        gallery: GalleryKey,
        name: &str,
        metadata: &str,
        now: i64,
    ) -> Result<Option<SubjectRow>> {
        let mut transaction = self.begin_write().await?;
        let row = sqlx::query_as(
            "UPDATE subjects SET metadata = $3, updated_at = $4
             WHERE gallery_id = $1 AND name = $2 RETURNING *",
        )
        .bind(gallery)
        .bind(name)
        .bind(metadata)
        .bind(now)
        .fetch_optional(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(row)
    }

    /// Erases a subject with its frames and template, and says which row it was.
    pub async fn delete_subject(&self, gallery: GalleryKey, name: &str) -> Result<Option<SubjectKey>> {
        let mut transaction = self.begin_write().await?;
        let key = sqlx::query_scalar("DELETE FROM subjects WHERE gallery_id = $1 AND name = $2 RETURNING id")
            .bind(gallery)
            .bind(name)
            .fetch_optional(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(key)
    }
}
