//! An empty store of either kind, and a story to put in it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_postgres::{Client, NoTls, SimpleQueryMessage};
use troupe_store::{Claim, Commit, Location, Part, Reader, Row, Saved, Snapshot, StoreError, Writer};

/// For a test that waits for it to run out.
pub const SHORT: Duration = Duration::from_millis(1500);
/// For one that must never see it run out.
pub const LONG: Duration = Duration::from_secs(120);
/// What a busy machine may add to a promised time.
pub const SLACK: Duration = Duration::from_secs(2);

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub struct Store {
    pub at: Location,
    pub scratch: TempDir,
    /// On PostgreSQL.
    pub database: Option<String>,
}

impl Store {
    pub fn sqlite() -> Self {
        let scratch = TempDir::new().unwrap();
        Self { at: Location::Folder(scratch.path().join("data")), scratch, database: None }
    }

    pub fn postgres() -> Self {
        Self::postgres_with("")
    }

    pub fn postgres_with(options: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let unique = scratch.path().file_name().unwrap().to_str().unwrap();
        let name = format!("troupe_{}", unique.trim_start_matches('.').to_lowercase());
        Sql::connect(&server_url()).run(&format!("CREATE DATABASE {name} {options}"));
        let (login, server) = login_and_server();
        Self { at: parse(&format!("postgres://{login}@{server}/{name}")), scratch, database: Some(name) }
    }

    pub fn name(&self) -> &str {
        self.database.as_ref().unwrap()
    }

    /// The database's URL, if it were on `servers`.
    pub fn url(&self, servers: &str) -> String {
        format!("postgres://{}@{servers}/{}", login_and_server().0, self.name())
    }

    pub fn with_options(&self, options: &str) -> Location {
        parse(&format!("{}?{options}", self.url(&login_and_server().1)))
    }

    pub fn session(&self) -> Sql {
        let session = Sql::connect(&self.url(&login_and_server().1));
        session.run("SET search_path = troupe; SET default_transaction_read_only = off");
        session
    }

    pub fn file(&self) -> PathBuf {
        self.scratch.path().join("data/journal.sqlite")
    }

    pub fn writer(&self) -> Writer {
        acquire(&self.at, "first", LONG).unwrap()
    }

    pub fn reader(&self) -> Reader {
        Reader::open(&self.at).unwrap()
    }

    /// Changes the store behind its back.
    pub fn edit(&self, sql: &str) {
        match self.database {
            Some(_) => drop(self.session().run(sql)),
            None => rusqlite::Connection::open(self.file()).unwrap().execute_batch(sql).unwrap(),
        }
    }

    /// Something that any write would change.
    pub fn fingerprint(&self) -> Vec<u8> {
        if self.database.is_none() {
            return fs::read(self.file()).unwrap();
        }
        let everything = "SELECT string_agg(tablename || query_to_xml('SELECT xmin::text AS written, * FROM troupe.'
            || tablename, true, false, ''), '' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'troupe'";
        self.session().run(everything).unwrap().into()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(name) = self.database.as_ref().filter(|_| !thread::panicking()) {
            Sql::connect(&server_url()).run(&format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// A superuser's session.
pub struct Sql(Client);

impl Sql {
    pub fn connect(url: &str) -> Self {
        let (client, connection) = RUNTIME.block_on(tokio_postgres::connect(url, NoTls)).unwrap();
        RUNTIME.spawn(connection);
        Self(client)
    }

    /// The first value that it gives.
    pub fn run(&self, sql: &str) -> Option<String> {
        RUNTIME.block_on(self.0.simple_query(sql)).unwrap().iter().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        })
    }

    /// Until another session of this database matches a condition on `pg_stat_activity`.
    pub fn await_session(&self, condition: &str) {
        let query = format!(
            "SELECT pid FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND {condition}"
        );
        until(condition, || self.run(&query));
    }
}

pub fn server_url() -> String {
    env::var("POSTGRES_UNDER_TEST").expect("POSTGRES_UNDER_TEST is not set; use .ci/with-postgres")
}

/// `USER:PASSWORD` and `HOST:PORT`.
pub fn login_and_server() -> (String, String) {
    let url = server_url();
    let (login, server) = url.split('/').nth(2).unwrap().split_once('@').unwrap();
    (login.into(), server.into())
}

pub fn parse(text: &str) -> Location {
    Location::parse(text, None).unwrap()
}

pub fn acquire(at: &Location, name: &str, lease: Duration) -> Result<Writer, StoreError> {
    Writer::acquire(at, &Claim { name: name.into(), lease })
}

/// What a standby does.
pub fn take_over(at: &Location) -> Writer {
    until("a takeover", || {
        acquire(at, "standby", LONG).inspect_err(|error| assert!(error.is_passing(), "{error}")).ok()
    })
}

/// Those at odd positions are events.
pub fn row(position: u64) -> Row {
    Row { position, is_event: position % 2 == 1, json: format!(r#"{{"at":{position}}}"#) }
}

pub fn rows(positions: RangeInclusive<u64>) -> Commit {
    Commit { rows: positions.map(row).collect(), ..Commit::default() }
}

pub fn snapshot(position: u64) -> Commit {
    Commit { snapshot: Some(Snapshot { position, json: format!("[{position}]") }), ..Commit::default() }
}

pub fn checkpoint(name: &str, position: u64) -> Commit {
    let saved = Saved { position, data: position.to_be_bytes().into() };
    Commit { checkpoints: vec![(name.into(), saved)], ..Commit::default() }
}

/// The rows, with a snapshot and a checkpoint at the last.
pub fn chapter(positions: RangeInclusive<u64>) -> Commit {
    let last = *positions.end();
    Commit {
        snapshot: snapshot(last).snapshot,
        checkpoints: checkpoint("ada", last).checkpoints,
        ..rows(positions)
    }
}

pub fn parts(commit: Commit) -> Vec<Part> {
    commit.snapshot.map(Part::Snapshot).into_iter().chain(commit.rows.into_iter().map(Part::Row)).collect()
}

pub fn replay(reader: &Reader, from_snapshot: bool) -> Result<Vec<Part>, StoreError> {
    let mut parts = Vec::new();
    reader.replay(from_snapshot, &mut |part| {
        parts.push(part);
        Ok(())
    })?;
    Ok(parts)
}

#[track_caller]
pub fn until<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn within<T>(limit: Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    assert!(began.elapsed() < limit + SLACK, "it took {:?}", began.elapsed());
    result
}

#[track_caller]
pub fn assert_says(error: impl Display, words: &str) {
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
}
