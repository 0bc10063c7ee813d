//! Events on their way to a receiver. They go in order, each until it is taken, and none is dropped in silence.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until};

use super::event::Event;
use super::outage::Outage;

/// The most events that wait. Beyond it the oldest is given up.
const CAPACITY: usize = 1_000;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How long the last events may take once the watch has ended.
const LAST_CHANCE: Duration = Duration::from_secs(15);

pub trait Receiver: Send + 'static {
    const NAME: &'static str;

    /// The inner error is a refusal that trying again would not change.
    fn deliver(&mut self, event: &Event) -> impl Future<Output = Result<Result<()>>> + Send;

    /// What it does between events. It is dropped when one comes.
    fn idle(&mut self, _outage: &mut Outage) -> impl Future<Output = ()> + Send {
        std::future::pending()
    }

    fn close(self) -> impl Future<Output = ()> + Send;
}

pub struct Outbox {
    events: UnboundedSender<Event>,
    /// It says how many events were never delivered.
    task: JoinHandle<usize>,
}

/// The events that wait, and the count of those that were given up.
struct Queue {
    incoming: UnboundedReceiver<Event>,
    waiting: VecDeque<Event>,
    /// Set once the watch has ended.
    deadline: Option<Instant>,
    receiver: &'static str,
    lost: usize,
}

impl Outbox {
    pub fn to<R: Receiver>(receiver: R) -> Self {
        let (events, incoming) = unbounded_channel();
        let queue = Queue { incoming, waiting: VecDeque::new(), deadline: None, receiver: R::NAME, lost: 0 };
        Self { events, task: tokio::spawn(queue.serve(receiver)) }
    }

    pub fn send(&self, event: &Event) {
        // This fails only if the task has panicked, which `close` reports.
        let _ = self.events.send(event.clone());
    }

    /// Says how many events were never delivered.
    pub async fn close(self) -> Result<usize> {
        drop(self.events);
        Ok(self.task.await?)
    }
}

impl Queue {
    async fn serve<R: Receiver>(mut self, mut receiver: R) -> usize {
        let mut outage = Outage::of(R::NAME);
        loop {
            let Some(event) = self.waiting.pop_front() else {
                if self.deadline.is_some() {
                    break;
                }
                tokio::select! {
                    () = self.receive() => {}
                    () = receiver.idle(&mut outage) => {}
                }
                continue;
            };
            let outcome = tokio::select! {
                outcome = persist(&mut receiver, &event, &mut outage) => outcome.map_err(|cause| format!("{cause:#}")),
                () = self.receive_until_deadline() => Err("the watch ended first".to_owned()),
            };
            outcome.unwrap_or_else(|cause| self.give_up(&event, &cause));
        }
        receiver.close().await;
        self.lost
    }

    async fn receive(&mut self) {
        match self.incoming.recv().await {
            Some(event) => self.waiting.push_back(event),
            None => self.deadline = Some(Instant::now() + LAST_CHANCE),
        }
        if self.waiting.len() > CAPACITY
            && let Some(oldest) = self.waiting.pop_front()
        {
            self.give_up(&oldest, "too many events are waiting");
        }
    }

    async fn receive_until_deadline(&mut self) {
        loop {
            match self.deadline {
                Some(deadline) => return sleep_until(deadline).await,
                None => self.receive().await,
            }
        }
    }

    fn give_up(&mut self, event: &Event, cause: &str) {
        self.lost += 1;
        eprintln!("Not delivered to the {} ({cause}): {}", self.receiver, event.json());
    }
}

async fn persist(receiver: &mut impl Receiver, event: &Event, outage: &mut Outage) -> Result<()> {
    let mut pause = FIRST_PAUSE;
    loop {
        match receiver.deliver(event).await {
            Ok(taken) => {
                outage.end();
                return taken;
            }
            Err(cause) => outage.begin(&cause),
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}
