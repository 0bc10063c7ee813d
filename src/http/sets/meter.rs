//! Charging an upload to the memory budget as it arrives, so that a slow client holds only what it has sent.

use std::sync::{Arc, Mutex};

use axum::BoxError;
use axum::body::Body;
use axum::extract::Request;
use futures_util::StreamExt;

use crate::http::problem::Result;
use crate::service::{self, Hold, Service, Upload};

/// The memory taken so far, or why there was no more.
pub struct Meter(Arc<Mutex<service::Result<Hold>>>);

impl Meter {
    /// `copies` is how many times over parsing holds the body at its worst.
    pub fn attach(request: Request, service: &Service, copies: usize) -> Result<(Self, Request)> {
        let state = Arc::new(Mutex::new(Ok(service.hold_upload()?)));
        let meter = Self(state.clone());
        let charge = move |bytes: usize| {
            let mut state = state.lock().expect("nothing panics under this lock");
            if let Ok(Err(refusal)) = state.as_mut().map(|hold| hold.grow(copies * bytes)) {
                *state = Err(refusal);
            }
            state.is_ok()
        };
        let request = request.map(|body| {
            Body::from_stream(body.into_data_stream().map(move |chunk| match chunk {
                Ok(chunk) if charge(chunk.len()) => Ok(chunk),
                Ok(_) => Err(BoxError::from("there is no memory for the body")),
                // Unwrapped, or axum would not find the error of the size limit in it.
                Err(error) => Err(error.into_inner()),
            }))
        });
        Ok((meter, request))
    }

    /// What parsing came to, with the memory for its files. A refusal here comes before the parser's error.
    pub fn finish<T>(self, parsed: Result<T>) -> Result<(T, Hold)> {
        let mut state = self.0.lock().expect("nothing panics under this lock");
        let hold = std::mem::replace(&mut *state, Err(service::Error::Overloaded))?;
        Ok((parsed?, hold))
    }
}

/// Each file carries its own share from here on, even into a job whose client has gone.
pub fn share_out<'a>(mut hold: Hold, uploads: impl IntoIterator<Item = &'a mut Upload>) {
    for upload in uploads {
        upload.memory = Some(hold.split(upload.bytes.as_ref().map_or(0, Vec::capacity)));
    }
}
