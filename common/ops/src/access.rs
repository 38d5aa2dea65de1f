//! Who may come in: a lab's keys, its tokens and their scopes, and the guard that checks them.

mod allowance;
mod authority;
mod constraints;
mod discretion;
mod expiry;
mod guard;
mod keys;
mod scope;
mod token;

pub(crate) use allowance::Allowances;
pub use authority::{Authority, CERTIFICATE_DAYS, Equipped, Order, Root};
pub use discretion::without_secrets;
pub use guard::{Bearer, Guard, Refusal, bearer_token};
pub use keys::{Gate, KeysError, Security, read_password, token_id};
pub use scope::{Right, Scope};
pub use token::Claims;

fn unix_time() -> std::time::Duration {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
