//! A store in the schema `troupe` of a PostgreSQL database.

mod connect;
mod fault;
mod lease;
mod link;
mod reader;
mod schema;
mod tls;
mod url;
mod writer;

use std::fmt;
use std::sync::Arc;

use link::Link;
pub(crate) use reader::Reader;
use url::Address;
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
    pub(crate) fn parse(url: &str, password: Option<String>) -> Result<Self, StoreError> {
        let invalid = |why| StoreError::Invalid(format!("the PostgreSQL URL is not valid: {why}"));
        let address = Arc::new(Address::parse(url, password).map_err(invalid)?);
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
