//! A connection that is made again when needed, and on which every wait is bounded.

use std::io;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_postgres::SimpleQueryMessage;
use tokio_postgres::types::{ToSql, Type};

use super::address::Address;
use super::connect::{Session, connect};
use super::fault::Fault;

/// A large request gets more time, as if the network and the disk were this slow.
const BYTES_PER_SECOND: f64 = (4 << 20) as f64;

/// How long a session that is let go has to say goodbye.
const FAREWELL: Duration = Duration::from_millis(250);

/// It is never dropped, which would panic inside another runtime. With two threads, a large commit does not
/// hold up a renewal.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(2)
        .max_blocking_threads(16)
        .thread_name("store")
        .enable_all()
        .build()
});

pub(super) type Parameters = Vec<(Box<dyn ToSql + Send + Sync>, Type)>;

/// Clones share the connection.
#[derive(Clone)]
pub(super) struct Link {
    address: Arc<Address>,
    connection: Arc<Mutex<Connection>>,
}

#[derive(Default)]
struct Connection {
    session: Option<Arc<Session>>,
    /// A transaction is open, and a new connection would silently be outside it.
    is_pinned: bool,
}

impl Link {
    pub fn new(address: &Arc<Address>) -> Self {
        Self { address: address.clone(), connection: Arc::default() }
    }

    /// A link to the same database, with a connection of its own.
    pub fn another(&self) -> Self {
        Self::new(&self.address)
    }

    /// Another, which takes over this one's connection if it can.
    pub fn take(&self) -> Self {
        let session = self.connection.try_lock().ok().and_then(|mut connection| connection.session.take());
        Self { connection: Arc::new(Mutex::new(Connection { session, is_pinned: false })), ..self.clone() }
    }

    /// Another, for one transaction. It fails rather than connect twice.
    pub fn pinned(&self) -> Result<Self, Fault> {
        let link = self.another();
        block_on(async move {
            link.session().await?;
            link.connection.lock().await.is_pinned = true;
            Ok(link)
        })
    }

    pub fn place(&self) -> &str {
        &self.address.shown
    }

    /// Blocks for the rows of a query that writes nothing.
    pub fn read(
        &self,
        query: impl Into<String>,
        parameters: Parameters,
        patience: Duration,
    ) -> Result<Vec<tokio_postgres::Row>, Fault> {
        let (link, query) = (self.clone(), query.into());
        block_on(async move {
            let session = link.session().await?;
            link.query(&session, &query, &parameters, patience).await
        })
    }

    /// Blocks for [`Self::send`].
    pub fn write(&self, statements: String, patience: Duration) -> Result<Option<Vec<String>>, Fault> {
        self.write_values(statements, Vec::new(), patience)
    }

    /// The same, for statements that read `values` through [`Self::value`].
    ///
    /// The values go ahead, as the parameters of a request that takes no lock and keeps them in the
    /// session's settings. So they are in the text of no statement.
    pub fn write_values(
        &self,
        statements: String,
        values: Parameters,
        patience: Duration,
    ) -> Result<Option<Vec<String>>, Fault> {
        let link = self.clone();
        block_on(async move {
            let session = link.session().await?;
            if !values.is_empty() {
                let keep =
                    |number| format!("set_config('troupe.value{number}', ${number}::text, false) IS NULL");
                let query = format!("SELECT {}", Vec::from_iter((1..=values.len()).map(keep)).join(", "));
                link.query(&session, &query, &values, patience).await?;
            }
            link.send_on(&session, statements, patience).await
        })
    }

    /// An expression for the text of one of those values. They are numbered from 1.
    pub fn value(number: usize) -> String {
        format!("current_setting('troupe.value{number}')")
    }

    /// Runs statements as one transaction, and returns the last row that they gave.
    ///
    /// They go as one message, which the server reads whole before it takes a lock, and commits without
    /// asking. A statement with parameters is several messages, and a client cut off before the last
    /// would keep its locks, out of reach of any timeout.
    pub async fn send(&self, statements: String, patience: Duration) -> Result<Option<Vec<String>>, Fault> {
        self.send_on(&self.session().await?, statements, patience).await
    }

    async fn query(
        &self,
        session: &Arc<Session>,
        query: &str,
        parameters: &Parameters,
        patience: Duration,
    ) -> Result<Vec<tokio_postgres::Row>, Fault> {
        let parameters = Vec::from_iter(parameters.iter().map(|(value, kind)| (&**value as _, kind.clone())));
        self.answer(session, patience, session.client.query_typed(query, &parameters)).await
    }

    async fn send_on(
        &self,
        session: &Arc<Session>,
        mut statements: String,
        patience: Duration,
    ) -> Result<Option<Vec<String>>, Fault> {
        // The server gives up first if it can, which leaves no doubt of the outcome.
        let (idle_ms, busy_ms) = (patience.as_millis().max(1), (patience.as_millis() * 9 / 10).max(1));
        let limits = format!(
            "SET LOCAL statement_timeout = {busy_ms}; SET LOCAL idle_in_transaction_session_timeout = {idle_ms};"
        );
        statements.insert_str(0, &limits);
        let messages = self.answer(session, patience, session.client.simple_query(&statements)).await?;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => {
                Some((0..row.len()).map(|column| row.get(column).unwrap_or_default().into()).collect())
            }
            _ => None,
        }))
    }

    /// Connects, unless it is connected.
    pub async fn session(&self) -> Result<Arc<Session>, Fault> {
        // Callers queue while one connects, and must not each wait for all of those ahead to fail.
        let patience = self.address.patience();
        let unsent = |fault| Fault { is_in_doubt: false, ..fault };
        let mut connection =
            timeout(patience, self.connection.lock()).await.map_err(|_| unsent(Fault::silence(patience)))?;
        match &connection.session {
            Some(session) if !session.client.is_closed() => Ok(session.clone()),
            _ if connection.is_pinned => {
                Err(Fault { is_passing: true, ..Fault::lasting("the connection closed in mid-transaction") })
            }
            _ => Ok(connection.session.insert(Arc::new(connect(&self.address).await?)).clone()),
        }
    }

    async fn answer<T>(
        &self,
        session: &Arc<Session>,
        patience: Duration,
        request: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, Fault> {
        let fault = match timeout(patience, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => error.into(),
            Err(_) => Fault::silence(patience),
        };
        // Even a host that answered may no longer be the primary. If the lock is busy, another task
        // is reconnecting.
        if let Ok(mut connection) = timeout(FAREWELL, self.connection.lock()).await {
            connection.session.take_if(|current| Arc::ptr_eq(current, session));
        }
        Err(fault)
    }
}

/// The time that `bytes` add to a request.
pub(super) fn allowance(bytes: usize) -> Duration {
    Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND)
}

/// Waits on a plain channel, which is allowed on any thread, even one of another runtime.
pub(super) fn block_on<T: Send + 'static>(
    work: impl Future<Output = Result<T, Fault>> + Send + 'static,
) -> Result<T, Fault> {
    let (sender, receiver) = mpsc::channel();
    runtime()?.spawn(async move { sender.send(work.await).is_ok() });
    receiver
        .recv()
        .map_err(|_| Fault { is_in_doubt: true, ..Fault::lasting("the database client failed") })?
}

pub(super) fn runtime() -> Result<&'static Runtime, Fault> {
    RUNTIME.as_ref().map_err(|cause| Fault::lasting(format!("cannot start the database client: {cause}")))
}

/// Calls `end` once a session has had time to say goodbye.
pub(super) fn after_farewell(end: impl FnOnce() + Send + 'static) {
    if let Ok(runtime) = runtime() {
        runtime.spawn(async {
            tokio::time::sleep(FAREWELL).await;
            end();
        });
    }
}

/// Text as an SQL literal. It means the same whatever `standard_conforming_strings` is.
pub(super) fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"))
}
