//! Says why a request to PostgreSQL failed, and what follows from that.

use std::error::Error;
use std::time::Duration;
use std::{io, iter};

use tokio_postgres::error::{Severity, SqlState};

use crate::{Piece, StoreError};

pub(super) struct Fault {
    pub why: String,
    pub is_passing: bool,
    /// The request may have taken effect, or may yet.
    pub is_in_doubt: bool,
    pub is_tls: bool,
    pub code: Option<SqlState>,
}

impl Fault {
    pub fn lasting(why: impl Into<String>) -> Self {
        Self { why: why.into(), is_passing: false, is_in_doubt: false, is_tls: false, code: None }
    }

    pub fn silence(patience: Duration) -> Self {
        let why = format!("the database did not answer within {:.1} s", patience.as_secs_f64());
        Self { is_passing: true, is_in_doubt: true, ..Self::lasting(why) }
    }

    pub fn at(self, place: &str) -> StoreError {
        match self.code {
            Some(SqlState::DATA_CORRUPTED | SqlState::INDEX_CORRUPTED) => {
                StoreError::damaged(place, Piece::Store, self.why)
            }
            _ => StoreError::Postgres { place: place.into(), why: self.why, is_passing: self.is_passing },
        }
    }
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(refusal) = error.as_db_error() {
            let code = refusal.code();
            // Connection, rollback, resources, not ready or locked, operator, system; see PostgreSQL's
            // appendix of error codes.
            let is_passing = matches!(code.code().get(..2), Some("08" | "40" | "53" | "55" | "57" | "58"))
                || matches!(code.code(), "25006" | "25P03" | "25P04");
            // An ERROR rolls back. Anything worse ends the session, perhaps just after its commit.
            let is_in_doubt = refusal.parsed_severity() != Some(Severity::Error);
            // Its detail is left out, because that can quote a whole row.
            return Self {
                is_passing,
                is_in_doubt,
                code: Some(code.clone()),
                ..Self::lasting(refusal.message())
            };
        }
        let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let why = match Vec::from_iter(causes.map(ToString::to_string)).join(": ") {
            why if why.ends_with("password missing") => {
                "the server wants a password; set world.store_password_file or PGPASSWORD".into()
            }
            why => why,
        };
        let io = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        let is_tls = matches!(
            io.and_then(|io| io.get_ref()?.downcast_ref()),
            Some(
                rustls::Error::InvalidCertificate(_)
                    | rustls::Error::PeerIncompatible(_)
                    | rustls::Error::AlertReceived(_)
            )
        );
        let is_passing = error.is_closed() || (io.is_some() && !is_tls);
        Self { why, is_passing, is_in_doubt: true, is_tls, code: None }
    }
}
