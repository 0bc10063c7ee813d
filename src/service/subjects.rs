//! Reading, listing, annotating and erasing subjects.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Context;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::galleries::Gallery;
use super::{Error, GalleryName, Result, Service, SubjectId};
use crate::search::Quality;
use crate::store::SubjectRow;
use crate::template::Report;

const MAX_METADATA_BYTES: usize = 16 * 1024;

pub type Metadata = serde_json::Map<String, serde_json::Value>;

/// An enrolled person.
#[derive(Serialize, ToSchema)]
pub struct Subject {
    #[serde(rename = "subject")]
    #[schema(example = "alice")]
    pub id: String,
    /// How many distinct images the template was made from.
    pub image_count: u64,
    pub template: Report,
    pub quality: Quality,
    #[schema(value_type = Object, example = json!({"badge": 1042}))]
    pub metadata: Metadata,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub updated_at: String,
}

#[derive(Serialize, ToSchema)]
pub struct SubjectPage {
    pub subjects: Vec<Subject>,
    /// The `cursor` of the next page, or null on the last.
    #[schema(value_type = Option<String>, required)]
    pub next_cursor: Option<Cursor>,
}

/// A place in a listing: the last id seen, in a form that any URL can carry unescaped.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Cursor(String);

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        BASE64_URL_SAFE_NO_PAD.encode(cursor.0)
    }
}

impl TryFrom<String> for Cursor {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok();
        let id = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        id.map(Self).ok_or("this is not the `next_cursor` of a page")
    }
}

impl TryFrom<SubjectRow> for Subject {
    type Error = Error;

    fn try_from(row: SubjectRow) -> Result<Self> {
        Ok(Self {
            id: row.name,
            image_count: row.image_count.unsigned_abs(),
            template: serde_json::from_str(&row.report).context("a stored report is damaged")?,
            quality: serde_json::from_str(&row.quality).context("a stored quality is damaged")?,
            metadata: serde_json::from_str(&row.metadata).context("stored metadata is damaged")?,
            created_at: timestamp(row.created_at),
            updated_at: timestamp(row.updated_at),
        })
    }
}

impl Service {
    pub async fn subject(&self, gallery: &GalleryName, id: &SubjectId) -> Result<Subject> {
        let gallery = self.find_gallery(gallery).await?;
        self.find_subject(&gallery, id).await?.try_into()
    }

    pub async fn subjects(&self, gallery: &GalleryName, after: &Cursor, limit: u32) -> Result<SubjectPage> {
        let gallery = self.find_gallery(gallery).await?;
        let store = &self.store;
        let mut rows = store.subjects_after(gallery.key, &after.0, limit + 1).await?;
        let more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let last = rows.last().filter(|_| more);
        Ok(SubjectPage {
            next_cursor: last.map(|row| Cursor(row.name.clone())),
            subjects: rows.into_iter().map(Subject::try_from).collect::<Result<_>>()?,
        })
    }

    pub async fn set_metadata(
        self: &Arc<Self>,
        gallery: &GalleryName,
        id: SubjectId,
        metadata: Metadata,
    ) -> Result<Subject> {
        let gallery = self.find_gallery(gallery).await?;
        let metadata = serde_json::Value::Object(metadata).to_string();
        if metadata.len() > MAX_METADATA_BYTES {
            return Err(Error::MetadataTooLarge { size: metadata.len(), limit: MAX_METADATA_BYTES });
        }
        self.write(|service| async move {
            let store = &service.store;
            let row = store.set_metadata(gallery.key, id.as_str(), &metadata, now());
            row.await?.ok_or(Error::SubjectNotFound(id))?.try_into()
        })
        .await
    }

    pub async fn erase_subject(self: &Arc<Self>, gallery: &GalleryName, id: SubjectId) -> Result<()> {
        let gallery = self.find_gallery(gallery).await?;
        self.write(|service| async move {
            let key = service.store.delete_subject(gallery.key, id.as_str()).await?;
            gallery.index.remove(key.ok_or(Error::SubjectNotFound(id))?).await;
            Ok(())
        })
        .await
    }

    pub(super) async fn find_subject(&self, gallery: &Gallery, id: &SubjectId) -> Result<SubjectRow> {
        let row = self.store.subject(gallery.key, id.as_str()).await?;
        row.ok_or_else(|| Error::SubjectNotFound(id.clone()))
    }
}

/// Unix seconds.
pub(super) fn now() -> i64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
    elapsed.unwrap_or_default().as_secs() as i64
}

fn timestamp(seconds: i64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(seconds.unsigned_abs());
    humantime::format_rfc3339_seconds(time).to_string()
}
