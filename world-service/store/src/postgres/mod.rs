//! A store in the schema `troupe` of a PostgreSQL database.

mod address;
mod connect;
mod environment;
mod fault;
mod lease;
mod link;
mod options;
mod passfile;
mod reader;
mod schema;
mod tls;
mod url;
mod verify;
mod writer;

use std::fmt;
use std::sync::Arc;

use address::Address;
pub use environment::Environment;
use link::Link;
pub(crate) use reader::Reader;
pub(crate) use writer::Writer;

use crate::StoreError;

/// A database and the way into it. It is shown without its password or options.
#[derive(Clone)]
pub struct Database {
    address: Arc<Address>,
    /// Kept between attempts to acquire, so that a standby does not log in several times a second.
    standby: Link,
}

impl Database {
    /// `url` is what follows `postgres://`.
    pub(crate) fn parse(
        url: &str,
        password: Option<String>,
        environment: &Environment,
    ) -> Result<Self, StoreError> {
        let invalid = |why| StoreError::Invalid(format!("the settings for PostgreSQL are not valid: {why}"));
        let address = Arc::new(Address::parse(url, password, environment).map_err(invalid)?);
        Ok(Self { standby: Link::new(&address), address })
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.shown.fmt(f)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.shown.fmt(f)
    }
}
