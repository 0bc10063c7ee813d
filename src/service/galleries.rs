//! Creating, finding and erasing galleries.

use std::collections::BTreeMap;
use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::Context;
use serde::Serialize;
use utoipa::ToSchema;

use super::audit::Action;
use super::index::GalleryIndex;
use super::{Caller, Error, GalleryName, Result, Service};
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
        let mut recipe = request.resolve()?;
        // Only the transaction knows whether a fit is needed, and it must not wait for one.
        loop {
            let (caller, wanted, attempt) = (caller.clone(), name.clone(), recipe.clone());
            match self.write(move |write| put(write, caller, wanted, attempt, keeps_calibration)).await? {
                Put::Done { created } => return Ok((self.gallery(&name).await?, created)),
                Put::NeedsCalibration => recipe = self.calibrated(recipe, &self.pool.admit()?.in_background()).await?,
            }
        }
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

enum Put {
    Done { created: bool },
    NeedsCalibration,
}

async fn put(
    mut write: Write,
    caller: Caller,
    name: GalleryName,
    mut recipe: Recipe,
    keeps_calibration: bool,
) -> Result<Put> {
    let existing = write.gallery_named(name.as_str()).await?;
    let existing = existing.map(|row| decode(&row).map(|recipe| (row.key, recipe))).transpose()?;
    let alike = existing.as_ref().filter(|(_, old)| recipe.settings().makes_the_templates_of(old.settings()));
    if let (Some((key, _)), None) = (&existing, alike)
        && write.has_subjects(*key).await?
    {
        return Err(Error::RecipeConflict(name));
    }
    // A change of rate or metric must not undo a site's own calibration.
    if keeps_calibration && let Some(calibration) = alike.and_then(|(_, old)| old.settings().calibration.clone()) {
        recipe = recipe.with_calibration(calibration)?;
    }
    if recipe.settings().calibration.is_none() {
        return Ok(Put::NeedsCalibration);
    }
    let key = match alike {
        Some((_, old)) if *old == recipe => return Ok(Put::Done { created: false }),
        Some((key, _)) => write.set_recipe(*key, &encode(&recipe)?).await.map(|()| *key)?,
        None => write.reset_gallery(name.as_str(), &encode(&recipe)?).await?,
    };
    write.audit(&[Action::PutGallery.on(&caller, key, None)]).await?;
    write.commit().await?;
    Ok(Put::Done { created: existing.is_none() })
}

pub(super) fn encode(recipe: &Recipe) -> Result<String> {
    Ok(serde_json::to_string(recipe).context("cannot encode a recipe")?)
}

fn decode(row: &GalleryRow) -> Result<Recipe> {
    Ok(serde_json::from_str(&row.recipe).context("a stored recipe is damaged")?)
}
