//! Wiping erased rows out of SQLite's files.
//!
//! The commit of an erasure records a debt, and one task pays it by a checkpoint, however many tries that takes. So
//! erasures share a wipe, and no request that fails or is dropped can leave one undone.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout_at};

use super::Store;

/// How long erasures wait for a wipe that a reader or a fault holds up, counted from the first of them.
const DEADLINE: Duration = Duration::from_secs(5);
/// How long other writes pass between two tries.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub(super) struct Debt(watch::Sender<Account>);

/// It changes only under the write lock.
#[derive(Clone, Copy, Default)]
struct Account {
    owed_since: Option<Instant>,
    wipes: u64,
}

impl Debt {
    pub fn incur(&self) {
        self.0.send_modify(|account| account.owed_since = account.owed_since.or_else(|| Some(Instant::now())));
    }
}

impl Store {
    pub async fn wipe_forever(&self) {
        let mut account = self.debt.0.subscribe();
        while account.wait_for(|account| account.owed_since.is_some()).await.is_ok() {
            if !self.wipe_or_owe().await {
                sleep(PAUSE).await;
            }
        }
    }

    /// Waits until what has been erased so far has left the files. `false` if that has to come later.
    pub async fn wiped(&self) -> bool {
        let mut account = self.debt.0.subscribe();
        let Account { owed_since: Some(since), wipes } = *account.borrow() else { return true };
        timeout_at(since + DEADLINE, account.wait_for(|account| account.wipes > wipes)).await.is_ok()
    }

    pub fn owes_wipe(&self) -> bool {
        self.debt.0.borrow().owed_since.is_some()
    }

    /// Says whether the files are clean.
    pub(super) async fn wipe_or_owe(&self) -> bool {
        let mut writer = self.writer.lock().await;
        let is_clean = match &mut *writer {
            Some(file) => file.check().await.is_ok() && matches!(file.checkpoint().await, Ok(true)),
            None => true,
        };
        match is_clean {
            true => {
                self.debt.0.send_modify(|account| *account = Account { owed_since: None, wipes: account.wipes + 1 })
            }
            false => self.debt.incur(),
        }
        is_clean
    }
}
