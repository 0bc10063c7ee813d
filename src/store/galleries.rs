//! Gallery rows.

use super::{GalleryKey, Result, Store};

#[derive(sqlx::FromRow)]
pub struct GalleryRow {
    #[sqlx(rename = "id")]
    pub key: GalleryKey,
    pub name: String,
    pub recipe: String,
}

impl Store {
    pub async fn galleries(&self) -> Result<Vec<GalleryRow>> {
        Ok(sqlx::query_as("SELECT id, name, recipe FROM galleries").fetch_all(&self.pool).await?)
    }

    /// Creates an empty gallery under a new key, erasing any other of that name.
    pub async fn reset_gallery(&self, name: &str, recipe: &str) -> Result<GalleryKey> {
        let mut transaction = self.begin_write().await?;
        sqlx::query("DELETE FROM galleries WHERE name = $1").bind(name).execute(&mut *transaction).await?;
        let key = sqlx::query_scalar("INSERT INTO galleries (name, recipe) VALUES ($1, $2) RETURNING id")
            .bind(name)
            .bind(recipe)
            .fetch_one(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(key)
    }

    pub async fn set_recipe(&self, gallery: GalleryKey, recipe: &str) -> Result<()> {
        sqlx::query("UPDATE galleries SET recipe = $2 WHERE id = $1")
            .bind(gallery)
            .bind(recipe)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn delete_gallery(&self, gallery: GalleryKey) -> Result<()> {
        sqlx::query("DELETE FROM galleries WHERE id = $1").bind(gallery).execute(&self.pool).await?;
        Ok(())
    }
}
