//! Reads on after an early refusal. Closing on a client that is still uploading would give it a
//! broken pipe in place of the reply that says what was wrong.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use futures_util::{StreamExt, stream};

const LINGER: Duration = Duration::from_secs(10);

/// Discards what is left of a body when its reader lets go.
struct Lingering(BodyDataStream);

impl Lingering {
    fn chunks(&mut self) -> &mut BodyDataStream {
        &mut self.0
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if !self.0.is_end_stream() {
            let mut rest = std::mem::replace(&mut self.0, Body::empty().into_data_stream());
            tokio::spawn(tokio::time::timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
        }
    }
}

pub async fn discard_unread_body(request: Request) -> Request {
    request.map(|body| {
        let mut body = Lingering(body.into_data_stream());
        Body::from_stream(stream::poll_fn(move |context| body.chunks().poll_next_unpin(context)))
    })
}
