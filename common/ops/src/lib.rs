//! What every Troupe process needs in order to be operated. It knows nothing of worlds or minds.

pub mod access;
mod address;
pub mod health;
pub mod monitor;
pub mod net;
pub mod settings;
pub mod shutdown;
pub mod supervision;
pub mod telemetry;

pub use address::{host_name, process_name};
