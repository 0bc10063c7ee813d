//! The limit on open connections. A new one always gets in, and the one that will be missed least makes room.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: usize = 2_048;
/// The descriptors that are kept for the database, the models and the log.
const OTHER_FILES: usize = 128;

pub struct OpenConnections {
    places: Arc<Semaphore>,
    activity: Mutex<HashMap<SocketAddr, Activity>>,
}

struct Activity {
    is_in_request: bool,
    has_shown_key: bool,
    since: Instant,
    eviction: CancellationToken,
}

/// One connection's place, until this is dropped.
pub struct Place {
    pub client: SocketAddr,
    open: Arc<OpenConnections>,
    eviction: CancellationToken,
    _permit: OwnedSemaphorePermit,
}

impl OpenConnections {
    pub fn new() -> Self {
        let descriptors = raise_descriptor_limit();
        let limit = descriptors.saturating_sub(OTHER_FILES).max(descriptors / 2).min(MAX_CONNECTIONS);
        Self { places: Arc::new(Semaphore::new(limit)), activity: Mutex::default() }
    }

    pub async fn admit(self: &Arc<Self>, client: SocketAddr) -> Place {
        if self.places.available_permits() == 0 {
            self.evict_one();
        }
        let permit = self.places.clone().acquire_owned().await.expect("the semaphore is never closed");
        let eviction = CancellationToken::new();
        let activity =
            Activity { is_in_request: false, has_shown_key: false, since: Instant::now(), eviction: eviction.clone() };
        self.lock().insert(client, activity);
        Place { client, open: self.clone(), eviction, _permit: permit }
    }

    /// Of the address with the most connections, an idle one goes before a busy one, and one without a key first.
    fn evict_one(&self) {
        let (all, mut counts) = (self.lock(), HashMap::<IpAddr, usize>::new());
        all.keys().for_each(|client| *counts.entry(client.ip()).or_default() += 1);
        let least_missed = all.iter().min_by_key(|(client, one)| {
            (Reverse(counts[&client.ip()]), one.is_in_request, one.has_shown_key, one.since)
        });
        least_missed.into_iter().for_each(|(_, one)| one.eviction.cancel());
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<SocketAddr, Activity>> {
        self.activity.lock().expect("nothing panics under this lock")
    }
}

impl Place {
    pub async fn unless_evicted<T>(&self, connection: impl Future<Output = T>) -> Option<T> {
        self.eviction.run_until_cancelled(connection).await
    }

    pub fn begin_request(&self) {
        self.note(true, false);
    }

    pub fn end_request(&self, had_key: bool) {
        self.note(false, had_key);
    }

    fn note(&self, is_in_request: bool, had_key: bool) {
        if let Some(own) = self.open.lock().get_mut(&self.client) {
            (own.is_in_request, own.since) = (is_in_request, Instant::now());
            own.has_shown_key |= had_key;
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.open.lock().remove(&self.client);
    }
}

/// Many systems start a process with 1,024 or fewer, and let it ask for more. Returns how many it has then.
#[cfg(unix)]
fn raise_descriptor_limit() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (current, wanted) = (current.unwrap_or(u64::MAX), maximum.unwrap_or(u64::MAX).min(4 * MAX_CONNECTIONS as u64));
    let is_raised = wanted > current && setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok();
    usize::try_from(if is_raised { wanted } else { current }).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn raise_descriptor_limit() -> usize {
    usize::MAX
}
