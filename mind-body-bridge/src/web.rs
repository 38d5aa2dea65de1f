//! The bridge's web address: the stage, its socket, and the pack's pictures.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use include_dir::{Dir, include_dir};
use tokio::sync::oneshot;
use troupe_ops::access::{Guard, Right};
use troupe_ops::net::Caller;

use crate::link::RelayHandle;
use crate::relay::Input;
use crate::{connection, websocket};

static STAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

const STAGE_POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'";

/// An SVG can hold a script, which must not run as the stage if it is opened by itself.
const PICTURE_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Which pages may open the socket. A program that is not a browser sends no origin, and always may.
#[derive(Clone)]
pub(crate) struct Origins {
    allowed: Arc<[String]>,
    /// What this machine calls itself, in small letters.
    machine: String,
    /// Behind TLS and tokens, the stage may be served under any name.
    takes_any_name: bool,
}

impl Origins {
    pub fn new(allowed: Vec<String>, served_at: SocketAddr, guard: &Guard) -> Self {
        Self {
            allowed: allowed.into(),
            machine: troupe_ops::host_name().to_lowercase(),
            takes_any_name: guard.wants_tokens() && !served_at.ip().is_loopback(),
        }
    }

    /// Any site can point a name of its own at this machine, and its page then has the stage's origin. So
    /// only the names that no other site can have count.
    fn is_our_name(&self, name: &str) -> bool {
        self.takes_any_name
            || name == "localhost"
            || name.parse::<IpAddr>().is_ok()
            || [Some(name), name.strip_suffix(".local")].contains(&Some(&self.machine))
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default().to_lowercase());
        let (Some(origin), host) = (text(header::ORIGIN), text(header::HOST).unwrap_or_default()) else {
            return Ok(());
        };
        let name = host
            .rsplit_once(':')
            .filter(|_| !host.ends_with(']'))
            .map_or(&*host, |(name, _)| name)
            .trim_matches(['[', ']']);
        match (self.is_our_name(name) && origin.split_once("://").is_some_and(|(_, rest)| rest == host))
            || self.allowed.contains(&origin)
        {
            true => Ok(()),
            false => Err((
                StatusCode::FORBIDDEN,
                "A page from another origin, or under a name that is not this machine's, may not use this socket \
                 unless the setting bridge.origins lists it.\n",
            )),
        }
    }
}

/// The stage's own files.
pub(crate) fn stage<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let serve = |name: &str| {
        file(name, STAGE.get_file(name).map(|file| file.contents().to_vec()), STAGE_POLICY, "no-cache")
    };
    Router::new()
        .route("/", get(move || async move { serve("index.html") }))
        .route("/{name}", get(move |Path(name): Path<String>| async move { serve(&name) }))
}

pub(crate) fn router(relay: RelayHandle, origins: Origins) -> Router {
    stage()
        .route("/ws", get(socket))
        .route("/ready", get(ready))
        .route("/pictures/{name}", get(picture))
        .with_state((relay, origins))
}

async fn socket(
    State((relay, origins)): State<(RelayHandle, Origins)>,
    ConnectInfo(Caller(from)): ConnectInfo<Caller>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgraded = origins.check(&headers).map(|()| {
        // A page cannot set a header on a WebSocket, and a URL is logged, so the token is in the hello.
        let guard = relay.guard.clone();
        let admit = move |token: &str| guard.admit(Some(token), Some(from), Right::Look);
        websocket::limited(upgrade)
            .on_upgrade(|socket| connection::run(relay, websocket::JsonSocket::new(socket), admit))
    });
    upgraded.into_response()
}

async fn ready(State((relay, _)): State<(RelayHandle, Origins)>) -> (StatusCode, &'static str) {
    match relay.condition.borrow().is_ready() {
        true => (StatusCode::OK, "This Troupe bridge is connected to its world.\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "This Troupe bridge is waiting for its world.\n"),
    }
}

async fn picture(State((relay, _)): State<(RelayHandle, Origins)>, Path(name): Path<String>) -> Response {
    let (reply, found) = oneshot::channel();
    relay.send(Input::Picture(name.clone(), reply)).await;
    let bytes = found.await.ok().flatten().and_then(|data| BASE64_STANDARD.decode(data).ok());
    // Its name is a digest of its bytes.
    file(&name, bytes, PICTURE_POLICY, "max-age=31536000, immutable")
}

fn file(name: &str, bytes: Option<Vec<u8>>, policy: &'static str, caching: &'static str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("jpg" | "jpeg") => "image/jpeg",
        Some("gif") => "image/gif",
        Some("webp") => "image/webp",
        _ => "application/octet-stream",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, caching),
    ];
    bytes
        .map(|bytes| (headers, bytes))
        .ok_or((StatusCode::NOT_FOUND, "There is no such file. The stage is at /.\n"))
        .into_response()
}
