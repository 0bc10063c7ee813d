//! Who is asking, and what their key allows.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Error, GalleryName, Result};

const MINUTE: Duration = Duration::from_secs(60);

/// The key that a request came with.
pub type Caller = Arc<Rights>;

/// Each role may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Identify, verify and compare, learning of no subject but the match
    Match,
    /// Also enrol, read, list and erase subjects
    #[value(alias = "enroll")]
    #[serde(alias = "enroll")]
    Enrol,
    /// Also galleries, pictures, exports, keys and the audit trail
    Admin,
}

/// Whose key a request came with, and what it allows.
#[derive(Serialize, ToSchema)]
#[schema(as = Caller)]
pub struct Rights {
    /// A key's name, `owner`, or `anonymous` under `--no-auth`.
    #[schema(example = "front-door")]
    pub(super) name: String,
    pub(super) role: Role,
    /// The only galleries that it reaches, or null for all.
    #[schema(value_type = Option<Vec<String>>, required)]
    galleries: Option<Vec<GalleryName>>,
    #[serde(skip)]
    rate: Option<Rate>,
}

/// A bucket that holds a minute's requests and refills evenly.
struct Rate {
    per_minute: NonZeroU32,
    /// When the bucket will be full again.
    full_at: Mutex<Instant>,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Enrol => "enrol",
            Self::Admin => "admin",
        }
    }
}

impl Rights {
    pub(super) const OWNER: &str = "owner";
    pub(super) const ANONYMOUS: &str = "anonymous";

    /// The holder of the key that the server was started with.
    pub fn owner() -> Caller {
        Self::unlimited(Self::OWNER)
    }

    /// Anyone, where no key is asked for.
    pub fn anonymous() -> Caller {
        Self::unlimited(Self::ANONYMOUS)
    }

    fn unlimited(name: &str) -> Caller {
        Arc::new(Self { name: name.to_owned(), role: Role::Admin, galleries: None, rate: None })
    }

    pub(super) fn new(name: String, role: Role, galleries: Option<Vec<GalleryName>>, per_minute: NonZeroU32) -> Caller {
        Arc::new(Self { name, role, galleries, rate: Some(Rate { per_minute, full_at: Mutex::new(Instant::now()) }) })
    }

    pub fn require_role(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "this needs the role `{}`, and the key has `{}`",
            role.as_str(),
            self.role.as_str()
        )))
    }

    pub(super) fn reaches(&self, gallery: &GalleryName) -> bool {
        self.galleries.as_ref().is_none_or(|galleries| galleries.contains(gallery))
    }

    /// The gallery of a request that names none: the key's only one, or else the default.
    pub fn own_gallery(&self) -> GalleryName {
        match self.galleries.as_deref() {
            Some([only]) => only.clone(),
            _ => GalleryName::default(),
        }
    }

    pub(super) fn require_gallery(&self, gallery: &GalleryName) -> Result<()> {
        if self.reaches(gallery) {
            return Ok(());
        }
        Err(Error::Forbidden(format!("the key is not for gallery `{gallery}`")))
    }

    /// A key for some galleries could otherwise make itself one for all.
    pub(super) fn require_all_galleries(&self) -> Result<()> {
        match self.galleries {
            None => Ok(()),
            Some(_) => Err(Error::Forbidden("this needs a key for all galleries".to_owned())),
        }
    }

    /// Counts one request against the key's rate.
    pub fn spend_request(&self) -> Result<()> {
        let Some(Rate { per_minute, full_at }) = &self.rate else { return Ok(()) };
        let mut full_at = full_at.lock().expect("nothing panics under this lock");
        let now = Instant::now();
        let owed = full_at.saturating_duration_since(now) + MINUTE / per_minute.get();
        if owed > MINUTE {
            return Err(Error::RateLimited { per_minute: per_minute.get(), wait: owed - MINUTE });
        }
        *full_at = now + owed;
        Ok(())
    }
}
