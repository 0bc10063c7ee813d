//! Creating, finding and erasing galleries.

use std::sync::Arc;

use anyhow::Context;
use serde::Serialize;
use utoipa::ToSchema;

use super::index::GalleryIndex;
use super::{Error, GalleryName, Result, Service};
use crate::eval::calibration;
use crate::store::GalleryKey;
use crate::template::{Recipe, RecipeRequest, Settings};

/// A gallery in memory. Another recipe makes another `Gallery`, which shares the index if the templates stay.
pub(super) struct Gallery {
    pub key: GalleryKey,
    pub name: GalleryName,
    pub recipe: Recipe,
    pub index: Arc<GalleryIndex>,
}

/// A gallery and the recipe that all its subjects share.
#[derive(Serialize, ToSchema)]
#[schema(as = Gallery)]
pub struct GallerySummary {
    #[schema(value_type = String, example = "lab")]
    pub name: GalleryName,
    /// How many subjects it holds.
    pub subjects: usize,
    pub recipe: Settings,
}

impl Gallery {
    fn summary(&self) -> GallerySummary {
        GallerySummary { name: self.name.clone(), subjects: self.index.len(), recipe: self.recipe.settings().clone() }
    }
}

impl Service {
    pub async fn galleries(&self) -> Vec<GallerySummary> {
        let galleries = self.galleries.read().await;
        galleries.values().map(|gallery| gallery.summary()).collect()
    }

    pub async fn gallery(&self, name: &GalleryName) -> Result<GallerySummary> {
        Ok(self.find_gallery(name).await?.summary())
    }

    /// Makes sure that the gallery exists with this recipe, and says whether it is new.
    pub async fn put_gallery(
        self: &Arc<Self>,
        name: GalleryName,
        request: RecipeRequest,
    ) -> Result<(GallerySummary, bool)> {
        let recipe = self.calibrated(request.resolve()?).await?;
        self.write(|service| async move {
            let existing = service.find_gallery(&name).await.ok();
            let created = existing.is_none();
            let gallery = match existing {
                Some(gallery) if gallery.recipe == recipe => gallery,
                Some(gallery) if recipe.settings().makes_the_templates_of(gallery.recipe.settings()) => {
                    service.store.set_recipe(gallery.key, &encode(&recipe)?).await?;
                    service.show_gallery(gallery.key, name, recipe, gallery.index.clone()).await
                }
                Some(gallery) if gallery.index.len() > 0 => {
                    return Err(Error::RecipeConflict(name));
                }
                _ => service.reset_gallery(name, recipe).await?,
            };
            Ok((gallery.summary(), created))
        })
        .await
    }

    /// Erases a gallery and its subjects. The default gallery comes back empty.
    pub async fn erase_gallery(self: &Arc<Self>, name: GalleryName) -> Result<()> {
        self.write(|service| async move {
            if name == GalleryName::default() {
                return service.reset_default_gallery().await;
            }
            let gallery = service.find_gallery(&name).await?;
            service.store.delete_gallery(gallery.key).await?;
            service.galleries.write().await.remove(&name);
            Ok(())
        })
        .await
    }

    /// Fits a calibration for a recipe that has none, which takes a second or two.
    pub(super) async fn calibrated(&self, recipe: Recipe) -> Result<Recipe> {
        self.pool.admit()?.run(move || Ok(calibration::ensure(recipe)?)).await
    }

    pub(super) async fn find_gallery(&self, name: &GalleryName) -> Result<Arc<Gallery>> {
        let found = self.galleries.read().await.get(name).cloned();
        found.ok_or_else(|| Error::GalleryNotFound(name.clone()))
    }

    /// Fails if `gallery` has been erased or replaced since it was found.
    pub(super) async fn check_current(&self, gallery: &Gallery) -> Result<()> {
        match self.find_gallery(&gallery.name).await {
            Ok(current) if current.key == gallery.key => Ok(()),
            _ => Err(Error::GalleryChanged(gallery.name.clone())),
        }
    }

    pub(super) async fn load_galleries(&self) -> Result<()> {
        for row in self.store.galleries().await? {
            let name = row.name.parse().context("a stored name is damaged")?;
            let recipe = serde_json::from_str(&row.recipe).context("a stored recipe is damaged")?;
            let index = GalleryIndex::new(&recipe);
            index.load(&self.store, row.key).await?;
            self.show_gallery(row.key, name, recipe, index.into()).await;
        }
        if self.find_gallery(&GalleryName::default()).await.is_err() {
            self.reset_default_gallery().await?;
        }
        Ok(())
    }

    async fn reset_default_gallery(&self) -> Result<()> {
        self.reset_gallery(GalleryName::default(), Recipe::default()).await?;
        Ok(())
    }

    async fn reset_gallery(&self, name: GalleryName, recipe: Recipe) -> Result<Arc<Gallery>> {
        let key = self.store.reset_gallery(name.as_str(), &encode(&recipe)?).await?;
        let index = GalleryIndex::new(&recipe);
        Ok(self.show_gallery(key, name, recipe, index.into()).await)
    }

    async fn show_gallery(
        &self,
        key: GalleryKey,
        name: GalleryName,
        recipe: Recipe,
        index: Arc<GalleryIndex>,
    ) -> Arc<Gallery> {
        let gallery = Arc::new(Gallery { key, name: name.clone(), index, recipe });
        self.galleries.write().await.insert(name, gallery.clone());
        gallery
    }
}

fn encode(recipe: &Recipe) -> Result<String> {
    Ok(serde_json::to_string(recipe).context("cannot encode a recipe")?)
}
