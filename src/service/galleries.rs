//! Creating, finding and erasing galleries.

use std::collections::BTreeMap;
use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::Context;
use serde::Serialize;
use utoipa::ToSchema;

use super::audit::Action;
use super::images::working_memory;
use super::index::GalleryIndex;
use super::{Caller, Error, GalleryName, Result, Service};
use crate::eval::calibration;
use crate::store::{GalleryKey, GalleryRow, Write};
use crate::template::{Recipe, RecipeRequest, Settings};

type ByName = BTreeMap<GalleryName, Arc<Gallery>>;

/// The galleries in memory.
#[derive(Default)]
pub(super) struct Galleries(RwLock<ByName>);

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

impl Galleries {
    pub fn read(&self) -> RwLockReadGuard<'_, ByName> {
        self.0.read().expect("nothing panics under this lock")
    }

    fn write(&self) -> RwLockWriteGuard<'_, ByName> {
        self.0.write().expect("nothing panics under this lock")
    }
}

impl Service {
    /// Those that the caller's key reaches.
    pub fn galleries(&self, caller: &Caller) -> Vec<GallerySummary> {
        let galleries = self.galleries.read();
        galleries.values().filter(|gallery| caller.reaches(&gallery.name)).map(|gallery| gallery.summary()).collect()
    }

    pub async fn gallery(&self, name: &GalleryName) -> Result<GallerySummary> {
        Ok(self.find_gallery(name).await?.summary())
    }

    /// Makes sure that the gallery exists with this recipe, and says whether it is new.
    pub async fn put_gallery(
        self: &Arc<Self>,
        caller: &Caller,
        name: GalleryName,
        request: RecipeRequest,
    ) -> Result<(GallerySummary, bool)> {
        let keeps_calibration = request.calibration.is_none();
        let mut recipe = self.calibrated(request.resolve()?).await?;
        let (caller, wanted) = (caller.clone(), name.clone());
        let put = move |mut write: Write| async move {
            let existing = write.gallery_named(name.as_str()).await?;
            let existing = existing.map(|row| decode(&row).map(|recipe| (row.key, recipe))).transpose()?;
            let created = existing.is_none();
            // A change of rate or metric must not undo a site's own calibration.
            if let Some((_, old)) = &existing
                && let Some(calibration) = &old.settings().calibration
                && keeps_calibration
                && recipe.settings().makes_the_templates_of(old.settings())
            {
                recipe = recipe.with_calibration(calibration.clone())?;
            }
            let key = match existing {
                Some((_, old)) if old == recipe => return Ok(false),
                Some((key, old)) if recipe.settings().makes_the_templates_of(old.settings()) => {
                    write.set_recipe(key, &encode(&recipe)?).await?;
                    key
                }
                Some((key, _)) if write.has_subjects(key).await? => return Err(Error::RecipeConflict(name)),
                _ => write.reset_gallery(name.as_str(), &encode(&recipe)?).await?,
            };
            write.audit(&[Action::PutGallery.on(&caller, key, None)]).await?;
            write.commit().await?;
            Ok(created)
        };
        let created = self.write(put).await?;
        Ok((self.gallery(&wanted).await?, created))
    }

    /// Erases a gallery and its subjects. The default gallery comes back empty.
    pub async fn erase_gallery(self: &Arc<Self>, caller: &Caller, name: GalleryName) -> Result<()> {
        self.flush_audit().await;
        let (service, caller) = (self.clone(), caller.clone());
        let hide = move |mut write: Write| async move {
            let Some(gallery) = write.gallery_named(name.as_str()).await? else {
                return Err(Error::GalleryNotFound(name));
            };
            if name == GalleryName::default() {
                write.reset_gallery(name.as_str(), &encode(&Recipe::default())?).await?;
            } else {
                write.hide_gallery(gallery.key).await?;
            }
            write.audit(&[Action::EraseGallery.on(&caller, gallery.key, None)]).await?;
            write.commit().await?;
            Ok(gallery.key)
        };
        super::detached(async move { service.purge(service.write(hide).await?).await }).await
    }

    /// Fits a calibration for a recipe that has none, which takes a second or two.
    pub(super) async fn calibrated(&self, recipe: Recipe) -> Result<Recipe> {
        if recipe.settings().calibration.is_some() {
            return Ok(recipe);
        }
        let memory = self.memory.hold(calibration::FRAMES_AT_ONCE * working_memory(&recipe))?;
        let fit = move || {
            let _memory = memory;
            Ok(calibration::ensure(recipe)?)
        };
        self.pool.admit()?.in_background().run(fit).await
    }

    pub(super) async fn find_gallery(&self, name: &GalleryName) -> Result<Arc<Gallery>> {
        let found = self.look_up(|| self.loaded_gallery(name)).await;
        found.ok_or_else(|| Error::GalleryNotFound(name.clone()))
    }

    pub(super) fn loaded_gallery(&self, name: &GalleryName) -> Option<Arc<Gallery>> {
        self.galleries.read().get(name).cloned()
    }

    pub(super) async fn ensure_default_gallery(self: &Arc<Self>) -> Result<()> {
        let name = GalleryName::default();
        let ensure = move |mut write: Write| async move {
            if write.gallery_named(name.as_str()).await?.is_none() {
                write.reset_gallery(name.as_str(), &encode(&Recipe::default())?).await?;
            }
            Ok(write.commit().await?)
        };
        self.write(ensure).await
    }

    pub(super) async fn load_galleries(&self) -> Result<()> {
        self.galleries.write().clear();
        for row in self.store.galleries().await? {
            self.show_gallery(row).await?;
        }
        Ok(())
    }

    pub(super) async fn reload_gallery(&self, key: GalleryKey) -> Result<()> {
        match self.store.gallery(key).await? {
            Some(row) => self.show_gallery(row).await?,
            None => self.galleries.write().retain(|_, gallery| gallery.key != key),
        }
        Ok(())
    }

    async fn show_gallery(&self, row: GalleryRow) -> Result<()> {
        let (name, recipe) = (row.name.parse().context("a stored name is damaged")?, decode(&row)?);
        let index = match self.loaded_gallery(&name) {
            Some(loaded) if loaded.key == row.key => loaded.index.clone(),
            _ => {
                let index = GalleryIndex::new(&recipe);
                index.load(&self.store, row.key).await?;
                index.into()
            }
        };
        self.galleries.write().insert(name.clone(), Arc::new(Gallery { key: row.key, name, index, recipe }));
        Ok(())
    }
}

pub(super) fn encode(recipe: &Recipe) -> Result<String> {
    Ok(serde_json::to_string(recipe).context("cannot encode a recipe")?)
}

fn decode(row: &GalleryRow) -> Result<Recipe> {
    Ok(serde_json::from_str(&row.recipe).context("a stored recipe is damaged")?)
}
