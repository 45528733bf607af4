//! HTTP itself, and the limits that keep one client from holding up the rest.
//!
//! One thread waits on every socket. A request goes to a worker only when it has arrived whole.

use super::message::{Handled, Problem, Reply, Request};
use super::{App, locked};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use std::io::{self, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

const MOST_CONNECTIONS: usize = 512;
/// Connections past the limit that are told so at one time. Further ones are only closed.
const MOST_REFUSALS: usize = 256;
const LARGEST_HEAD: usize = 64 << 10;
const LARGEST_BODY: usize = 16 << 20;
/// A file dropped on the review page.
const LARGEST_UPLOAD: usize = 128 << 20;
/// Of all requests together.
const BODY_BYTES: usize = 256 << 20;
/// How long a client may take over a request's head, and over each `STRIDE` of a body.
const PATIENCE: Duration = Duration::from_secs(10);
const STRIDE: usize = 64 << 10;
/// How often a connection is looked at, and the patience once most connections are taken.
const TICK: Duration = Duration::from_secs(1);
const LONGEST_QUEUEING: Duration = Duration::from_secs(10);
const PAGE_WORKERS: usize = 6;

const SAFETY_HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

struct Shared {
    app: App,
    connections: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    api_workers: Arc<Semaphore>,
    /// Apart from the API's, because reading an inbox or training takes long.
    page_workers: Arc<Semaphore>,
}

/// Since when the client has kept the server waiting. None while it is the server's turn.
type Clock = Mutex<Option<Instant>>;

/// `api_workers` requests to the API are worked on at a time.
pub fn serve(listener: std::net::TcpListener, app: App, api_workers: usize) -> io::Result<()> {
    let permits = |count| Arc::new(Semaphore::new(count));
    let shared = Arc::new(Shared {
        app,
        connections: permits(MOST_CONNECTIONS),
        body_bytes: permits(BODY_BYTES),
        api_workers: permits(api_workers),
        page_workers: permits(PAGE_WORKERS),
    });
    let refusals = permits(MOST_REFUSALS);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(api_workers + PAGE_WORKERS).build()?.block_on(async {
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, until some connection ends.
                sleep(TICK / 20).await;
                continue;
            };
            if let Ok(place) = shared.connections.clone().try_acquire_owned() {
                tokio::spawn(converse(stream, shared.clone(), place));
            } else if let Ok(place) = refusals.clone().try_acquire_owned() {
                let problem = Problem::unavailable(format!("there are over {MOST_CONNECTIONS} connections; try again"));
                tokio::spawn(close(stream, Some(problem), place));
            }
        }
    })
}

async fn converse(mut stream: TcpStream, shared: Arc<Shared>, place: OwnedSemaphorePermit) {
    _ = stream.set_nodelay(true);
    let clock = Mutex::new(Some(Instant::now()));
    let is_overdue = || {
        let is_crowded = shared.connections.available_permits() < MOST_CONNECTIONS / 8;
        locked(&clock).is_some_and(|since| since.elapsed() >= if is_crowded { TICK } else { PATIENCE })
    };
    let service = service_fn(|request| respond(request, &shared, &clock));
    let mut http = http1::Builder::new();
    http.max_header_size(LARGEST_HEAD).half_close(true);
    let mut connection = Box::pin(http.serve_connection(TokioIo::new(&mut stream), service));
    let problem = loop {
        if timeout(TICK, &mut connection).await.is_ok() {
            break None;
        } else if is_overdue() {
            break Some(Problem::new(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive"));
        }
    };
    drop(connection);
    _ = close(stream, problem, place).await;
}

/// Reads on for a moment: closing a socket with unread bytes resets it, and the client would lose the last reply.
async fn close(stream: TcpStream, problem: Option<Problem>, _place: OwnedSemaphorePermit) -> io::Result<()> {
    let mut stream = stream.into_std()?;
    if let Some(Reply { status, content_type, body, .. }) = problem.map(Reply::from) {
        let length = body.len();
        let head = format!(
            "HTTP/1.1 {status}\r\ncontent-type: {content_type}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), &body].concat())?;
    }
    _ = stream.shutdown(Shutdown::Write);
    let stream = TcpStream::from_std(stream)?;
    let (mut unread, start) = (vec![0; STRIDE], Instant::now());
    while start.elapsed() < 2 * TICK {
        timeout(TICK, stream.readable()).await??;
        match stream.try_read(&mut unread) {
            Ok(0) => break,
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => break,
            _ => tokio::task::yield_now().await,
        }
    }
    Ok(())
}

async fn respond(
    request: hyper::Request<Incoming>,
    shared: &Arc<Shared>,
    clock: &Clock,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    let reply = handle(request, shared, clock).await.unwrap_or_else(Reply::from);
    // A long reply takes longer to fetch.
    *locked(clock) = Some(Instant::now() + TICK * (reply.body.len() / STRIDE) as u32);
    let mut response = Response::builder().status(reply.status).header("content-type", reply.content_type);
    for (name, value) in SAFETY_HEADERS.into_iter().chain(reply.header.iter().map(|(name, value)| (*name, &**value))) {
        response = response.header(name, value);
    }
    response.body(Full::new(reply.body))
}

async fn handle(request: hyper::Request<Incoming>, shared: &Arc<Shared>, clock: &Clock) -> Handled {
    let (head, body) = request.into_parts();
    let path = shared.app.guard.admit(&head)?;
    let (workers, largest) = match path.first().map(String::as_str) {
        Some("review") => (&shared.page_workers, LARGEST_UPLOAD),
        _ => (&shared.api_workers, LARGEST_BODY),
    };
    let (body, room) = receive(body, largest, &shared.body_bytes, clock).await?;
    *locked(clock) = None;
    let worker = timeout(LONGEST_QUEUEING, workers.clone().acquire_owned()).await.map_err(|_| busy())?;
    let shared = shared.clone();
    let work = tokio::task::spawn_blocking(move || {
        let _held = (worker, room);
        shared.app.answer(Request { head, body }, &path)
    });
    work.await.map_err(anyhow::Error::from)?
}

/// Room is taken as the bytes arrive, so announcing a large body holds none.
async fn receive(
    mut body: Incoming,
    largest: usize,
    room: &Arc<Semaphore>,
    clock: &Clock,
) -> Result<(Vec<u8>, OwnedSemaphorePermit), Problem> {
    let take = |bytes: usize| room.clone().try_acquire_many_owned(bytes as u32).map_err(|_| busy());
    let (mut bytes, mut taken) = (Vec::new(), take(0)?);
    *locked(clock) = Some(Instant::now());
    loop {
        if body.size_hint().lower().saturating_add(bytes.len() as u64) > largest as u64 {
            let detail = format!("the request is over the limit of {} MB", largest >> 20);
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail).with("connection", "close"));
        }
        let Some(frame) = body.frame().await else { return Ok((bytes, taken)) };
        let data = frame.map_err(Problem::bad)?.into_data().unwrap_or_default();
        taken.merge(take(data.len())?);
        if bytes.len() % STRIDE + data.len() >= STRIDE {
            *locked(clock) = Some(Instant::now());
        }
        bytes.extend_from_slice(&data);
    }
}

fn busy() -> Problem {
    Problem::unavailable("the server has too many requests; try again")
}
