//! Says why a request to PostgreSQL failed, and what follows from that.

use std::error::Error;
use std::time::Duration;
use std::{io, iter};

use rustls::{AlertDescription, CertificateError};
use tokio_postgres::error::{Severity, SqlState};

use crate::{Piece, StoreError};

pub(super) struct Fault {
    pub why: String,
    pub is_passing: bool,
    /// The request may have taken effect, or may yet.
    pub is_in_doubt: bool,
    pub cause: Cause,
    pub code: Option<SqlState>,
}

/// What logging in tells apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The server offers no TLS.
    NoTls,
    /// It does, but the handshake or a certificate is not acceptable.
    Handshake,
    Other,
}

impl Fault {
    pub fn lasting(why: impl Into<String>) -> Self {
        Self { why: why.into(), is_passing: false, is_in_doubt: false, cause: Cause::Other, code: None }
    }

    pub fn passing(why: impl Into<String>) -> Self {
        Self { is_passing: true, ..Self::lasting(why) }
    }

    /// Says which of several hosts or addresses failed.
    pub fn of(self, host: String) -> Self {
        Self { why: format!("{host}: {}", self.why), ..self }
    }

    /// The fault of a second attempt, with this one's reason too.
    pub fn and_then(self, how: &str, second: Self) -> Self {
        match self.why == second.why {
            true => second,
            false => Self { why: format!("{}; {how}: {}", self.why, second.why), ..second },
        }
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
        let why = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
        let io = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        // tokio-postgres keeps the kind of its own errors private, so two are known by their text.
        let (cause, why) = match io.and_then(|io| io.get_ref()?.downcast_ref()).and_then(explain_handshake) {
            Some(why) => (Cause::Handshake, why),
            None if why.ends_with("server does not support TLS") => {
                (Cause::NoTls, "the server has no TLS".into())
            }
            None if why.ends_with("password missing") => {
                let advice = "set world.store_password_file or PGPASSWORD, or add it to ~/.pgpass";
                (Cause::Other, format!("the server wants a password; {advice}"))
            }
            None => (Cause::Other, why),
        };
        let is_passing = error.is_closed() || (io.is_some() && cause == Cause::Other);
        Self { why, is_passing, is_in_doubt: true, cause, code: None }
    }
}

/// Nothing, if the error is one that a broken connection could cause.
fn explain_handshake(error: &rustls::Error) -> Option<String> {
    Some(match error {
        rustls::Error::InvalidCertificate(CertificateError::Other(why)) => {
            format!("the server's certificate is refused: {why}")
        }
        rustls::Error::InvalidCertificate(why) => format!("the server's certificate is refused: {why}"),
        rustls::Error::PeerIncompatible(_)
        | rustls::Error::AlertReceived(
            AlertDescription::HandshakeFailure | AlertDescription::ProtocolVersion,
        ) => {
            format!(
                "the TLS handshake failed ({error}); the server needs TLS 1.2 or 1.3, \
                 and a key of RSA 2048 or more, P-256, P-384 or Ed25519"
            )
        }
        rustls::Error::AlertReceived(alert) => {
            format!("the server ended TLS with the alert {alert:?}; check sslcert and sslkey")
        }
        _ => return None,
    })
}
