//! Who is calling, and whether their key allows the route. The service checks the gallery.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::origins::Origins;
use super::problem::{Problem, Result};
use crate::service::{Caller, Rights, Role, Service};

/// Who may use the API.
#[derive(Clone)]
pub enum Access {
    /// Any program on this machine.
    Anyone,
    /// Holders of a stored key, or of the owner's key with this hash. Hashes compare in constant time.
    Key(blake3::Hash),
}

/// Marks the reply to a request that had a valid key.
#[derive(Clone)]
pub struct Keyed;

#[derive(Clone)]
pub struct Gate {
    pub service: Arc<Service>,
    pub access: Access,
    pub origins: Origins,
}

impl Access {
    pub fn key(key: &str) -> Self {
        Self::Key(blake3::hash(key.as_bytes()))
    }
}

/// The least role that may use a route. A route that is not named here is for admins.
pub fn least_role(method: &Method, route: &str) -> Role {
    let below = route.strip_prefix("/v1/galleries/{gallery}");
    let reads = matches!(*method, Method::GET | Method::HEAD);
    match (route, below) {
        ("/v1/compare" | "/v1/detect", _) | (_, Some("/identify" | "/recognize" | "/subjects/{subject}/verify")) => {
            Role::Match
        }
        ("/v1/caller" | "/v1/galleries", _) | (_, Some("")) if reads => Role::Match,
        (_, Some("/subjects" | "/subjects/{subject}" | "/subjects/{subject}/images")) => Role::Enrol,
        (_, Some("/duplicates" | "/subjects/{subject}/rename")) => Role::Enrol,
        (_, Some("/subjects/{subject}/images/{image}")) if !reads => Role::Enrol,
        _ => Role::Admin,
    }
}

/// Runs before any of the body is read, and leaves the [`Caller`] for the handler.
pub async fn admit(
    State(gate): State<Gate>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response> {
    let (key, role) = (bearer(request.headers()).map(<[u8]>::to_vec), least_role(request.method(), route.as_str()));
    gate.pass(key.as_deref(), client, role, request, next).await
}

impl Gate {
    /// Runs a request whose `key` has at least this `role`.
    pub async fn pass(
        &self,
        key: Option<&[u8]>,
        client: SocketAddr,
        role: Role,
        mut request: Request,
        next: Next,
    ) -> Result<Response> {
        // A replica that is behind might know a key that has been revoked.
        self.service.ready().await?;
        let caller = self.caller(key, request.headers(), client).await?;
        caller.spend_request()?;
        caller.require_role(role)?;
        request.extensions_mut().insert(caller);
        let mut response = next.run(request).await;
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response.extensions_mut().insert(Keyed);
        Ok(response)
    }

    async fn caller(&self, key: Option<&[u8]>, headers: &HeaderMap, client: SocketAddr) -> Result<Caller> {
        let Access::Key(owner) = &self.access else {
            return self.origins.refuse_other_sites(headers).map(|()| Rights::anonymous());
        };
        let caller = match key.map(blake3::hash) {
            Some(hash) if hash == *owner => Some(Rights::owner()),
            Some(hash) => self.service.caller(&hash).await,
            None => None,
        };
        if caller.is_none() {
            tracing::warn!(client = %client.ip().to_canonical(), "a request had no valid key");
        }
        let detail = "send a valid API key as `Authorization: Bearer KEY`";
        caller.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let value = headers.get(header::AUTHORIZATION)?.as_bytes();
    let (scheme, key) = value.split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then(|| key.trim_ascii())
}
