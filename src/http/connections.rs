//! Accepting connections: TLS, and the limits that keep slow or idle clients from holding the server.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;

use super::auth::Keyed;
use super::eviction::{OpenConnections, Place};

/// The most that a connection buffers, and so the largest head of a request.
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Transport {
    pub tls: Option<Arc<rustls::ServerConfig>>,
    /// How long a client may take over a handshake or a request's head, stay idle, or stop reading.
    pub client_timeout: Duration,
}

/// Serves until `stop`, and then until the requests in flight are answered.
pub async fn serve(mut listener: TcpListener, router: Router, transport: Transport, stop: impl Future<Output = ()>) {
    let open = Arc::new(OpenConnections::new());
    let stopping = watch::Sender::new(false);
    let accepting = async {
        loop {
            // axum's `accept` waits out errors such as too many open files.
            let (stream, client) = axum::serve::Listener::accept(&mut listener).await;
            let place = Arc::new(open.admit(client).await);
            let connection = transport.clone().converse(stream, router.clone(), place.clone(), stopping.subscribe());
            tokio::spawn(async move {
                if let Some(Err(error)) = place.unless_evicted(connection).await {
                    tracing::debug!("a connection ended: {error:#}");
                }
            });
        }
    };
    tokio::select! {
        () = accepting => {}
        () = stop => {}
    }
    drop(listener);
    stopping.send_replace(true);
    stopping.closed().await;
}

impl Transport {
    async fn converse(
        self,
        stream: TcpStream,
        router: Router,
        place: Arc<Place>,
        mut stopping: watch::Receiver<bool>,
    ) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.client_timeout));
        let stream = pin!(stream);
        let stream = match self.tls.map(TlsAcceptor::from) {
            Some(tls) => Either::Left(timeout(self.client_timeout, tls.accept(stream)).await??),
            None => Either::Right(stream),
        };

        let router = TowerToHyperService::new(router);
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(place.client));
            let (place, reply) = (place.clone(), router.call(request));
            async move {
                place.begin_request();
                let reply = reply.await;
                place.end_request(reply.as_ref().is_ok_and(|reply| reply.extensions().get::<Keyed>().is_some()));
                reply
            }
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.client_timeout).max_buf_size(BUFFER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            ended = connection.as_mut() => return Ok(ended?),
            _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
        }
        Ok(connection.await?)
    }
}
