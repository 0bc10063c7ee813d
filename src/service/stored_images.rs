//! Listing and finding the images that subjects have.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Caller, Enrolment, Error, GalleryName, ImageId, ImageUuid, Result, Service, SubjectId};

/// One image of a subject.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct StoredImage {
    /// It never changes.
    #[schema(value_type = String, example = "5d41402abc4b2a76b9719d911017c592")]
    pub id: ImageId,
    /// Its place in the order of enrolment, from 0.
    pub index: usize,
}

impl Enrolment {
    /// The first of the images that the subject now has.
    pub fn first_image(&self) -> Option<ImageUuid> {
        let image = self.images.iter().filter(|image| image.reason.is_none()).find_map(|image| image.id)?;
        Some(ImageUuid::new(self.subject.key, image))
    }
}

impl Service {
    pub async fn images(&self, caller: &Caller, gallery: &GalleryName, id: &SubjectId) -> Result<Vec<StoredImage>> {
        let gallery = self.find_gallery(caller, gallery).await?;
        let digests = self.store.digests(self.find_subject(&gallery, id).await?.key).await?;
        Ok(digests.iter().enumerate().map(|(index, digest)| StoredImage { id: ImageId::of(digest), index }).collect())
    }

    /// One page of the images of a gallery or of a subject, each with its subject's id, and the count of them all.
    pub async fn image_page(
        &self,
        caller: &Caller,
        gallery: &GalleryName,
        subject: Option<&SubjectId>,
        page: u32,
        size: u32,
    ) -> Result<(Vec<(ImageUuid, String)>, u64)> {
        let gallery = self.find_gallery(caller, gallery).await?;
        let (name, offset) = (subject.map(SubjectId::as_str), i64::from(page).saturating_mul(size.into()));
        let (rows, total) = self.store.list_images(gallery.key, name, offset, size.into()).await?;
        let images = rows.into_iter().map(|(key, name, digest)| (ImageUuid::new(key, ImageId::of(&digest)), name));
        Ok((images.collect(), total.unsigned_abs()))
    }

    pub async fn find_image(
        &self,
        caller: &Caller,
        gallery: &GalleryName,
        uuid: ImageUuid,
    ) -> Result<(SubjectId, ImageId)> {
        let gallery = self.find_gallery(caller, gallery).await?;
        let name = self.store.subjects(&[uuid.subject()]).await?.pop().ok_or(Error::ImageNotFound)?.name;
        // The key may be that of a subject in another gallery.
        let subject = self.store.subject(gallery.key, &name).await?.ok_or(Error::ImageNotFound)?.key;
        let mut images = self.store.digests(subject).await?.into_iter().map(|digest| ImageId::of(&digest));
        let image = images.find(|&image| ImageUuid::new(subject, image) == uuid).ok_or(Error::ImageNotFound)?;
        Ok((name.parse()?, image))
    }
}
